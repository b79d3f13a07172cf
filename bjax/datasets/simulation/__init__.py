"""Simulated machines, built from sources of vibration on a turning shaft."""

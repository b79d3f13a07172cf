"""Histories: real runs to failure, simulated upsets, and a large plant."""

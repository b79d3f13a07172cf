"""Verdicts and speed errors when the speed changes."""

"""Writes that are whole or absent, and the archive that models and checkpoints use."""

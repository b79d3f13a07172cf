"""Leak-free splits, scores, and the baselines that a method must beat."""

SPLITS = ("auto", "bearing", "condition", "recording", "time", "random")

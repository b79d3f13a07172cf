"""Leak-free splits, metrics, and cross-validation of any function that fits."""

SPLITS = ("auto", "bearing", "condition", "recording", "time", "random")

"""Leak-free splits, metrics, and cross-validation of any function that fits."""

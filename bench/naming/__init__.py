"""Verdicts on whole recordings, with no training on them."""

"""The scikit-learn estimators, which fit what the rest of the package predicts with."""

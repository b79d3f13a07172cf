"""How much each row of a table counts."""

import numpy as np


def balancing_weights(labels: np.ndarray) -> np.ndarray:
    """Row weights with mean 1 under which every class weighs the same."""
    counts = np.bincount(labels)
    return len(labels) / (np.count_nonzero(counts) * counts[labels])

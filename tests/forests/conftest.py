import numpy as np
import pytest


@pytest.fixture(scope="session")
def make_table():
    """Classes that overlap, in the first few of otherwise useless features."""

    def make(rows=300, features=6, classes=3, seed=0, spread=1.0):
        rng = np.random.default_rng(seed)
        y = rng.permutation(rows) % classes
        X = rng.normal(scale=spread, size=(rows, features))
        X[:, :2] += 2 * np.c_[np.cos(y * 2.4), np.sin(y * 2.4)][:, :features]
        return X.astype(np.float32), y

    return make


@pytest.fixture(scope="session")
def naive_shares():
    """Each tree's class shares (trees, rows, classes), by walking one node at a time."""

    def walk(forest, X):
        nodes, table = forest.nodes.tolist(), forest.leaf_table()
        shares = np.empty((len(forest.sizes), len(X), forest.n_classes))
        for tree, root in enumerate(forest.roots.tolist()):
            for row, values in enumerate(X.tolist()):
                at = root
                while nodes[at][2] > 0:
                    feature, threshold, step = nodes[at]
                    at += step + (values[feature] > threshold)
                shares[tree, row] = table[-nodes[at][2]]
        return shares

    return walk

"""Forests as a few flat arrays, and back. Nothing that is read is trusted."""

from collections.abc import Mapping, Sequence

import numpy as np

from forest_numba.forest import NODE, Forest, copy_nodes
from forest_numba.jit import kernel

Arrays = Mapping[str, np.ndarray]


def require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(f"invalid model arrays: {fault}")


def _read(arrays: Arrays, name: str, kind: str, ndim: int) -> np.ndarray:
    require(name in arrays, f"{name} is missing")
    array = np.asarray(arrays[name])
    require(array.dtype.kind == kind, f"{name} has the wrong type, {array.dtype}")
    require(array.ndim == ndim, f"{name} has the wrong shape, {array.shape}")
    return array


def read_integers(arrays: Arrays, name: str, ndim: int, lowest: int) -> np.ndarray:
    array = _read(arrays, name, "i", ndim)
    require(array.size and lowest <= array.min() <= array.max() < 2**31, f"{name} is out of range")
    return array.astype(np.intp)


def read_floats(arrays: Arrays, name: str, ndim: int, dtype: type) -> np.ndarray:
    with np.errstate(over="ignore"):
        array: np.ndarray = _read(arrays, name, "f", ndim).astype(dtype, order="C")
    require(np.isfinite(array).all(), f"{name} is not finite")
    return array


def _require_shares(shares: np.ndarray, name: str) -> None:
    in_range = ((shares >= 0) & (shares <= 1.001)).all()
    require(in_range and np.allclose(shares.sum(axis=-1), 1, atol=1e-4), f"{name} must sum to 1")


def pack_forests(forests: Sequence[Forest]) -> dict[str, np.ndarray]:
    """The format that docs/forests.md describes."""
    nodes = copy_nodes([forest.nodes for forest in forests])
    splits = nodes["step"] > 0
    codes = np.where(splits, nodes["feature"].astype(np.int32), nodes["step"] - 1)
    return {
        "forest_trees": np.array([len(forest.sizes) for forest in forests], np.int32),
        "forest_mixed_leaves": np.array([len(forest.mixed_leaves) for forest in forests], np.int32),
        "tree_nodes": np.concatenate([forest.sizes for forest in forests]).astype(np.int32),
        "tree_weights": np.concatenate([forest.weights for forest in forests]),
        "nodes": codes.astype(np.int16 if np.abs(codes).max() < 2**15 else np.int32),
        "thresholds": nodes["threshold"][splits],
        "mixed_leaves": np.concatenate([forest.mixed_leaves for forest in forests]),
    }


@kernel
def _link(codes: np.ndarray, thresholds: np.ndarray, sizes: np.ndarray, nodes: np.ndarray) -> bool:
    """Fill `nodes`; return whether each tree is whole, with every child after its parent.

    `thresholds` has one for each split, and a spare.
    """
    root = n_splits = np.uintp(0)
    for size in sizes:
        reached = 1
        for index in range(size):
            if index >= reached:
                return False
            code, node = codes[root + np.uintp(index)], nodes[root + np.uintp(index)]
            split = code >= 0
            node.feature, node.threshold = code * split, (thresholds[n_splits] if split else np.inf)
            node.step = (reached - index) * split + (code + 1) * (1 - split)
            reached, n_splits = reached + 2 * split, n_splits + np.uintp(split)
        if reached != size:
            return False
        root += np.uintp(size)
    return True


def _cut(array: np.ndarray, lengths: Sequence[int] | np.ndarray, name: str) -> list[np.ndarray]:
    require(np.sum(lengths) == len(array), f"{name} has the wrong length, {len(array)}")
    return np.split(array, np.cumsum(lengths)[:-1])


def unpack_forests(arrays: Arrays) -> list[Forest]:
    """Undo `pack_forests`. The caller must still check the features, with `require_features`."""
    n_trees = read_integers(arrays, "forest_trees", 1, 1)
    n_mixed = read_integers(arrays, "forest_mixed_leaves", 1, 0)
    require(len(n_mixed) == len(n_trees), "forest_mixed_leaves has the wrong length")
    sizes = read_integers(arrays, "tree_nodes", 1, 1)
    codes = read_integers(arrays, "nodes", 1, 1 - 2**31)
    thresholds = read_floats(arrays, "thresholds", 1, np.float32)
    mixed_leaves = read_floats(arrays, "mixed_leaves", 2, np.float32)
    require(0 < mixed_leaves.shape[1] < 2**16, "mixed_leaves has the wrong number of classes")
    _require_shares(mixed_leaves, "mixed_leaves")
    require(sizes.sum() == len(codes), "nodes has the wrong length")
    require(np.count_nonzero(codes >= 0) == len(thresholds), "thresholds has the wrong length")
    nodes = np.empty(len(codes), NODE)
    require(_link(codes, np.pad(thresholds, (0, 1)), sizes, nodes), "nodes do not form trees")
    forest_sizes = _cut(sizes, n_trees, "tree_nodes")
    forests = list(
        map(
            Forest,
            _cut(nodes, [part.sum() for part in forest_sizes], "nodes"),
            forest_sizes,
            _cut(read_floats(arrays, "tree_weights", 1, np.float64), n_trees, "tree_weights"),
            _cut(mixed_leaves, n_mixed, "mixed_leaves"),
        )
    )
    for forest in forests:
        _require_shares(forest.weights, "tree_weights")
        n_leaves = forest.n_classes + len(forest.mixed_leaves)
        require(forest.nodes["step"].min() > -n_leaves, "nodes names a leaf that does not exist")
    return forests


def require_features(forests: Sequence[Forest], n_features: int) -> None:
    for forest in forests:
        require(forest.nodes["feature"].max() < n_features, "nodes names a feature out of range")

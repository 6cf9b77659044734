"""Hierarchical clustering. One tree is built for a linkage, and cut at every k."""

from functools import partial

import numpy as np
from scipy.cluster.hierarchy import linkage

from kvote.arrays import Floats, Ints, Settings
from kvote.geometry.space import Geometry


def build_tree(condensed: Floats, method: str) -> Floats:
    """SciPy's linkage matrix: one row a merge, lowest first."""
    return linkage(condensed, method)


def cut_tree(tree: Floats, k: int) -> Ints:
    """Undo the last k - 1 merges, as R's `cutree` does, so tied heights still give k clusters."""
    n = len(tree) + 1
    root = np.arange(2 * n - k)
    root[tree[: n - k, :2].astype(int)] = np.arange(n, 2 * n - k)[:, None]
    for _ in range(n.bit_length()):
        root = root[root]
    return root[:n]


def _cut(
    method: str, geometry: Geometry, k: int, rng: np.random.Generator, settings: Settings
) -> Ints:
    tree = geometry.once(("tree", method), lambda: build_tree(geometry.distances, method))
    return cut_tree(tree, k)


single = partial(_cut, "single")
complete = partial(_cut, "complete")
average = partial(_cut, "average")
ward = partial(_cut, "ward")

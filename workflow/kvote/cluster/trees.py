"""Algorithms built on a tree, which is grown once and cut at every k."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import DBSCAN

from kvote.arrays import Floats, Ints
from kvote.geometry.space import Geometry
from kvote.settings.protocol import Clustering


class NoPartition(Exception):
    """The algorithm cannot divide this data into k clusters; the message says why."""


def cut_tree(tree: Floats, k: int) -> Ints:
    """Undo the last k - 1 merges, as R's `cutree` does, so tied heights still give k clusters."""
    n = len(tree) + 1
    root = np.arange(2 * n - k)
    root[tree[: n - k, :2].astype(int)] = np.arange(n, 2 * n - k)[:, None]
    for _ in range(n.bit_length()):
        root = root[root]
    return root[:n]


def cut(
    method: str, geometry: Geometry, k: int, rng: np.random.Generator, settings: Clustering
) -> Ints:
    """Cut the tree that SciPy's linkage `method` grows."""
    tree = geometry.once(("tree", method), lambda: linkage(geometry.distances, method))
    return cut_tree(tree, k)


def dbscan(geometry: Geometry, k: int, rng: np.random.Generator, settings: Clustering) -> Ints:
    """Use the largest radius that gives k clusters, which leaves the least noise.

    Each noise sample then joins the cluster of its nearest clustered sample.
    """
    square, min_samples = geometry.square, min(settings.dbscan_min_samples, geometry.n_samples)
    radii, counts = geometry.once(("radii", min_samples), lambda: _radii(square, min_samples))
    if k not in counts:
        raise NoPartition(f"no radius gives {k} clusters; the most is {counts.max()}")

    radius = max(radii[counts == k][-1], np.finfo(float).tiny)
    labels = DBSCAN(radius, min_samples=min_samples, metric="precomputed").fit_predict(square)
    noise = labels < 0
    labels[noise] = labels[~noise][square[np.ix_(noise, ~noise)].argmin(axis=1)]
    return labels


def _radii(square: Floats, min_samples: int) -> tuple[Floats, Ints]:
    """Every radius at which the number of clusters can change, and that number.

    A sample adds a cluster when it becomes a core sample, and a link between two core samples
    removes one, so a single tree stands in for a search.
    """
    core = np.partition(square, min_samples - 1, axis=1)[:, min_samples - 1]
    reach = np.maximum(square, np.maximum.outer(core, core))
    links = linkage(squareform(reach, checks=False), "single")[:, 2]
    radii = np.union1d(core, links)
    return radii, np.sort(core).searchsorted(radii, "right") - links.searchsorted(radii, "right")

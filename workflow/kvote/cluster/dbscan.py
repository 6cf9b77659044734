"""DBSCAN, with its radius searched to give k clusters."""

import numpy as np
from scipy.spatial.distance import squareform

from kvote.arrays import Floats, Ints, Settings
from kvote.cluster.registry import NoPartition
from kvote.cluster.trees import build_tree
from kvote.geometry.space import Geometry


def dbscan(geometry: Geometry, k: int, rng: np.random.Generator, settings: Settings) -> Ints:
    """Use the largest radius that gives k clusters, which leaves the least noise.

    Each noise sample then joins the cluster of its nearest clustered sample.
    """
    square, min_samples = geometry.square, min(settings["dbscan_min_samples"], geometry.n_samples)
    radii, counts = geometry.once(("radii", min_samples), lambda: _radii(square, min_samples))
    if k not in counts:
        raise NoPartition(f"no radius gives {k} clusters; the most is {counts.max()}")

    from sklearn.cluster import DBSCAN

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
    links = build_tree(squareform(reach, checks=False), "single")[:, 2]
    radii = np.union1d(core, links)
    return radii, np.sort(core).searchsorted(radii, "right") - links.searchsorted(radii, "right")

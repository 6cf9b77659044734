"""Large cohorts: a subsample for the work that needs every pair, and a check on its memory."""

import os
import resource

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from kvote.arrays import Floats, Ints
from kvote.errors import InputError

MICROCLUSTERS = 200  # twice the largest k, so that every group that can be reported gets one
BYTES_PER_PAIR = 48  # measured at the peak of scoring, for each of the n x n pairs


def density_weighted_sample(points: Floats, size: int) -> Ints:
    """Draw `size` rows, so that a group's share follows the square root of its size.

    A sample's group size is estimated as the total size of the k-means microclusters near its own.
    Taking the smallest exponential keys is weighted sampling without replacement.
    """
    kmeans = KMeans(min(MICROCLUSTERS, size // 5), n_init=1, max_iter=5, random_state=0)
    labels = kmeans.fit_predict(points.astype(np.float32))
    centres, sizes = kmeans.cluster_centers_, np.bincount(labels, minlength=kmeans.n_clusters)
    squared_radius = 2 * kmeans.inertia_ / len(points)
    group_sizes = (cdist(centres, centres, "sqeuclidean") <= squared_radius) @ sizes
    keys = np.random.default_rng(0).exponential(size=len(points)) * np.sqrt(group_sizes[labels])
    return np.sort(np.argsort(keys, kind="stable")[:size])


def require_memory_for_pairs(n_samples: int, remedy: str) -> None:
    """Raise `InputError` now if the pairwise distances would not fit in memory."""
    needed = BYTES_PER_PAIR * n_samples**2
    available = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA):
        if (cap := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            available = min(available, cap)
    if needed > available:
        raise InputError(
            f"comparing every pair of {n_samples:,} samples needs about {needed / 1e9:.0f} GB, and "
            f"there are {available / 1e9:.0f}. {remedy}"
        )

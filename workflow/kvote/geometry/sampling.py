"""Large cohorts: a subsample for the work that needs every pair, and a check on its memory."""

import os
import resource

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from kvote.arrays import Floats, Ints
from kvote.errors import InputError

PATCHES = 200  # twice the largest k, so that every group that can be reported gets one
BYTES_A_PAIR = 48  # measured at the peak of scoring, for each of the n x n pairs


def keeping_small_groups(points: Floats, size: int) -> Ints:
    """Draw `size` rows, so that a group's share follows the square root of its size.

    K-means cuts the cohort into patches. Those within a patch's own radius of it are its group.
    """
    patches = KMeans(min(PATCHES, size // 5), n_init=1, max_iter=5, random_state=0)
    labels = patches.fit_predict(points.astype(np.float32))
    centres, sizes = patches.cluster_centers_, np.bincount(labels, minlength=patches.n_clusters)
    reach = 2 * patches.inertia_ / len(points)
    crowds = (cdist(centres, centres, "sqeuclidean") <= reach) @ sizes
    waits = np.random.default_rng(0).exponential(size=len(points)) * np.sqrt(crowds[labels])
    return np.sort(np.argsort(waits, kind="stable")[:size])


def require_memory_for_pairs(n_samples: int, remedy: str) -> None:
    """Refuse at once what would run out of memory later."""
    needed = BYTES_A_PAIR * n_samples**2
    available = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA):
        if (cap := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            available = min(available, cap)
    if needed > available:
        raise InputError(
            f"comparing every pair of {n_samples:,} samples needs about {needed / 1e9:.0f} GB, and "
            f"there are {available / 1e9:.0f}. {remedy}"
        )

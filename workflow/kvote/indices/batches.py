"""Agreement and silhouettes of hundreds of partitions at once. Clusters are numbered from 0."""

import numpy as np
from scipy.sparse import csr_array

from kvote.arrays import Floats, Ints


def memberships(partitions: Ints) -> tuple[csr_array, Ints]:
    """A clusters x samples indicator matrix of all the partitions, and the first row of each."""
    counts = partitions.max(axis=1) + 1
    starts = counts.cumsum() - counts
    rows = (partitions + starts[:, None]).ravel()
    columns = np.tile(np.arange(partitions.shape[1]), len(partitions))
    return csr_array((np.ones(len(rows)), (rows, columns))), starts


def adjusted_rand_matrix(partitions: Ints, others: Ints) -> Floats:
    """The adjusted Rand index (ARI) of each of the `partitions` with each of the `others`."""
    (left, left_starts), (right, right_starts) = memberships(partitions), memberships(others)
    shared = _pairs(right @ left.T.toarray()).T
    in_both = np.add.reduceat(np.add.reduceat(shared, left_starts), right_starts, axis=1)
    in_left = np.add.reduceat(_pairs(left.sum(axis=1)), left_starts)[:, None]
    in_right = np.add.reduceat(_pairs(right.sum(axis=1)), right_starts)
    by_chance = in_left * in_right / _pairs(np.array(partitions.shape[1]))
    attainable = (in_left + in_right) / 2 - by_chance
    ones = np.ones_like(attainable)
    return np.divide(in_both - by_chance, attainable, out=ones, where=attainable > 0)


def mean_silhouettes(partitions: Ints, distances: Floats) -> Floats:
    """Each partition's mean silhouette width, with 0 for a sample alone in its cluster."""
    members, starts = memberships(partitions)
    sizes = members.sum(axis=1)
    own = partitions + starts[:, None], np.arange(partitions.shape[1])
    own_sizes = sizes[own[0]]
    to_clusters = members @ distances / sizes[:, None]
    within = to_clusters[own] * own_sizes / (own_sizes - 1).clip(1)
    to_clusters[own] = np.inf
    between = np.minimum.reduceat(to_clusters, starts)
    widths = (between - within) / np.maximum(within, between).clip(1e-300)
    return (widths * (own_sizes > 1)).mean(axis=1)


def _pairs(counts: Floats) -> Floats:
    return counts * (counts - 1) / 2

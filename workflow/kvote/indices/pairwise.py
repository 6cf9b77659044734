"""Indices that need only the distances between samples, and so suit every metric."""

import math

import numpy as np
from numpy.typing import ArrayLike

from kvote.arrays import Floats, Ints, one_hot, row_blocks
from kvote.indices.partition import Partition
from kvote.indices.ranked import ALL_EQUAL
from kvote.indices.registry import Undefined, ratio

NEIGHBOURS = 10


def sample_silhouettes(distances: Floats, labels: ArrayLike) -> Floats:
    """Each sample's (b - a) / max(a, b), from condensed or square distances; a singleton's is 0.

    a is the mean distance to the rest of its cluster, and b to the nearest other cluster.
    """
    if distances.ndim == 1:
        from scipy.spatial.distance import squareform

        distances = squareform(distances)
    members = one_hot(labels)
    is_own, sizes = members > 0, members.sum(axis=0)
    sums = distances @ members
    companions = members @ sizes - 1
    a = sums[is_own] / companions.clip(1)
    b = np.where(is_own, np.inf, sums / sizes).min(axis=1)
    scale = np.maximum(a, b)
    return np.divide(b - a, scale, out=np.zeros(len(a)), where=(companions > 0) & (scale > 0))


def silhouette(partition: Partition) -> float:
    """The mean of the samples' silhouettes."""
    return float(sample_silhouettes(partition.geometry.square, partition.labels).mean())


def dunn(partition: Partition) -> float:
    """The smallest between-cluster distance over the largest within-cluster distance."""
    tally = partition.tally
    return ratio(tally.smallest_between, tally.largest_within, "no cluster has any spread")


def connectivity(partition: Partition) -> float:
    """The sum of 1 / rank over each sample's ten nearest neighbours in other clusters."""
    geometry, labels = partition.geometry, partition.labels
    neighbours = geometry.once("neighbours", lambda: _nearest(geometry.square))
    strangers = (labels[neighbours] != labels[:, None]).sum(axis=0)
    return float(strangers @ (1 / np.arange(1, len(strangers) + 1)))


def point_biserial(partition: Partition) -> float:
    """The correlation, over pairs, of distance with being in different clusters."""
    tally, geometry = partition.tally, partition.geometry
    if not tally.concordant and not tally.discordant:
        raise Undefined(ALL_EQUAL)
    within, between = _mean_distances(partition)
    balance = math.sqrt(tally.within * tally.between) / (tally.within + tally.between)
    return (between - within) * balance / float(geometry.once("spread", geometry.distances.std))


def mcclain_rao(partition: Partition) -> float:
    """The mean within-cluster distance over the mean between-cluster distance."""
    return ratio(*_mean_distances(partition), "all samples are identical")


def _mean_distances(partition: Partition) -> tuple[float, float]:
    tally = partition.tally
    total = partition.batch.prefix_sums[tally.within + tally.between]
    return tally.within_sum / tally.within, (total - tally.within_sum) / tally.between


def _nearest(square: Floats) -> Ints:
    """Each sample's neighbours, nearest first; tied neighbours go in row order."""
    n = len(square)
    count = min(NEIGHBOURS, n - 1)
    nearest = np.empty((n, count), dtype=int)
    for rows in row_blocks(n, n):
        reach = np.partition(square[rows], count, axis=1)[:, count]
        for row, radius in enumerate(reach, rows.start):
            close = np.flatnonzero(square[row] <= radius)
            close = close[close != row]
            nearest[row] = close[square[row, close].argsort(kind="stable")[:count]]
    return nearest

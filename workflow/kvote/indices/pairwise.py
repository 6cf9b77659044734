"""Indices that need only the distances between samples, and so suit every metric.

Nw, Nb and Nt count the within-cluster, between-cluster and all pairs; s+ and s- count the
concordant and discordant comparisons. Tied comparisons count for neither.
"""

import math

import numpy as np

from kvote.arrays import Floats, Ints, row_blocks
from kvote.indices.partition import Partition, Undefined, ratio

ALL_EQUAL = "all distances are equal"
NEIGHBOURS = 10


def c_index(partition: Partition) -> float:
    """(S - Smin) / (Smax - Smin), where Smin and Smax sum the Nw smallest and largest distances."""
    counts, sums = partition.pair_counts, partition.batch.prefix_sums
    if not counts.discordant:  # exactly 0, however the sums were rounded
        if not counts.concordant:
            raise Undefined(ALL_EQUAL)
        return 0.0
    smallest = sums[counts.within]
    largest = sums[counts.within + counts.between] - sums[counts.between]
    return min(1.0, max(0.0, ratio(counts.within_sum - smallest, largest - smallest, ALL_EQUAL)))


def goodman_kruskal(partition: Partition) -> float:
    """(s+ - s-) / (s+ + s-)."""
    plus, minus = partition.pair_counts.concordant, partition.pair_counts.discordant
    return ratio(plus - minus, plus + minus, ALL_EQUAL)


def g_plus(partition: Partition) -> float:
    """2 s- / (Nt (Nt - 1))."""
    counts = partition.pair_counts
    return counts.discordant / math.comb(counts.within + counts.between, 2)


def tau(partition: Partition) -> float:
    """(s+ - s-) / sqrt(Nw Nb Nt (Nt - 1) / 2)."""
    counts = partition.pair_counts
    comparisons = counts.within * counts.between * math.comb(counts.within + counts.between, 2)
    return (counts.concordant - counts.discordant) / math.sqrt(comparisons)


def silhouette(partition: Partition) -> float:
    """The mean of the samples' silhouettes."""
    return float(partition.geometry.silhouettes(partition.labels).mean())


def eigengap(view: int, partition: Partition) -> float:
    """The gap between the k-th and the next eigenvalue of a view's neighbour graph."""
    by_view = partition.geometry.eigenvalues
    values = by_view[min(view, len(by_view) - 1)]  # other metrics than Euclidean have one view
    if partition.k == len(values):
        raise Undefined("each distinct sample is a cluster")
    return float(values[partition.k - 1] - values[partition.k])


def dunn(partition: Partition) -> float:
    """The smallest between-cluster distance over the largest within-cluster distance."""
    counts = partition.pair_counts
    return ratio(counts.smallest_between, counts.largest_within, "no cluster has any spread")


def connectivity(partition: Partition) -> float:
    """The sum of 1 / rank over each sample's ten nearest neighbours in other clusters."""
    geometry, labels = partition.geometry, partition.labels
    neighbours = geometry.cached("neighbours", lambda: _nearest(geometry.square))
    n_mismatched = (labels[neighbours] != labels[:, None]).sum(axis=0)
    return float(n_mismatched @ (1 / np.arange(1, len(n_mismatched) + 1)))


def point_biserial(partition: Partition) -> float:
    """The correlation, over pairs, of distance with being in different clusters."""
    counts, geometry = partition.pair_counts, partition.geometry
    if not counts.concordant and not counts.discordant:
        raise Undefined(ALL_EQUAL)
    within, between = _mean_distances(partition)
    balance = math.sqrt(counts.within * counts.between) / (counts.within + counts.between)
    return (between - within) * balance / float(geometry.cached("spread", geometry.distances.std))


def mcclain_rao(partition: Partition) -> float:
    """The mean within-cluster distance over the mean between-cluster distance."""
    return ratio(*_mean_distances(partition), "all samples are identical")


def _mean_distances(partition: Partition) -> tuple[float, float]:
    counts = partition.pair_counts
    total = partition.batch.prefix_sums[counts.within + counts.between]
    return counts.within_sum / counts.within, (total - counts.within_sum) / counts.between


def _nearest(square: Floats) -> Ints:
    """Each sample's neighbours, nearest first; tied neighbours go in row order."""
    n = len(square)
    count = min(NEIGHBOURS, n - 1)
    nearest = np.empty((n, count), dtype=int)
    for rows in row_blocks(n, n):
        radii = np.partition(square[rows], count, axis=1)[:, count]
        for row, radius in enumerate(radii, rows.start):
            close = np.flatnonzero(square[row] <= radius)
            close = close[close != row]
            nearest[row] = close[square[row, close].argsort(kind="stable")[:count]]
    return nearest

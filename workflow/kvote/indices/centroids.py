"""Indices built on Euclidean distances to the clusters' centroids."""

import numpy as np
from scipy.spatial.distance import cdist, pdist, squareform

from kvote.arrays import Floats
from kvote.indices.partition import Partition, Undefined, ratio

NO_SPREAD = "no cluster has any spread"


def davies_bouldin(partition: Partition) -> float:
    """The mean, over clusters, of the worst (scatter + scatter) / centroid distance.

    A cluster's scatter is its samples' mean distance to the centroid.
    """
    labels = partition.labels
    scatter = np.bincount(labels, partition.to_own_centroid) / np.bincount(labels)
    similarity = np.add.outer(scatter, scatter) * squareform(1 / _separations(partition))
    return float(similarity.max(axis=1).mean())


def calinski_harabasz(partition: Partition) -> float:
    """(BSS / (k - 1)) / (WSS / (n - k)), from the between and within sums of squares."""
    labels, k = partition.labels, partition.k
    sizes = np.bincount(labels)
    offsets = partition.centroids - np.average(partition.centroids, axis=0, weights=sizes)
    between = float(sizes @ (offsets**2).sum(axis=1))
    return ratio(between / (k - 1), within_squares(partition) / (len(labels) - k), NO_SPREAD)


def pbm(partition: Partition) -> float:
    """((ET / EW) x largest centroid distance / k)^2; ET and EW sum distances to centroids."""
    values = partition.geometry.values
    total = partition.geometry.cached(
        "to_centre", lambda: float(cdist(values, values.mean(axis=0, keepdims=True)).sum())
    )
    gain = ratio(total, float(partition.to_own_centroid.sum()), NO_SPREAD)
    return float(gain * pdist(partition.centroids).max() / partition.k) ** 2


def ray_turi(partition: Partition) -> float:
    """(WSS / n) / the smallest squared centroid distance."""
    closest = float(_separations(partition).min())
    return within_squares(partition) / len(partition.labels) / closest**2


def wemmert_gancarski(partition: Partition) -> float:
    """The sum over clusters of max(0, size - sum of own / nearest other centroid distance) / n."""
    labels = partition.labels
    to_others = cdist(partition.geometry.values, partition.centroids)
    to_others[np.arange(len(labels)), labels] = np.inf
    nearest_other = to_others.min(axis=1)
    if not nearest_other.all():
        raise Undefined("a sample lies on another cluster's centroid")
    credit = np.bincount(labels, 1 - partition.to_own_centroid / nearest_other)
    return float(credit.clip(0).sum() / len(labels))


def within_squares(partition: Partition) -> float:
    return float(partition.to_own_centroid @ partition.to_own_centroid)


def _separations(partition: Partition) -> Floats:
    separations = pdist(partition.centroids)
    if not separations.all():
        raise Undefined("two clusters have the same centroid")
    return separations

"""How far apart the clusters of a partition lie. Clusters are numbered from 0 without a break."""

import numpy as np
from scipy.spatial.distance import pdist

from kvote.arrays import Floats, Ints, group_means
from kvote.settings.parameters import Parameters


def separations(scores: Floats, labels: Ints, parameters: Parameters) -> Floats:
    """For each two clusters, their distance over their deviation along the line between them.

    Cutting a Gaussian in two gives 2.7, and an even gradient 3.5. Each sample is left out of its
    own centroid, or many genes of noise would make any two sets look apart.

    Returns:
        k x k values of at least 1, with an infinite diagonal.
    """
    k = int(labels.max()) + 1
    points, member = scores[:, : parameters.components(k)], np.eye(k)[labels]
    sizes = member.sum(axis=0)[:, None]
    centroids = member.T @ points / sizes
    offsets = points - centroids[labels]
    toward = offsets @ centroids.T
    toward -= (toward * member).sum(axis=1, keepdims=True)
    squared_lines = ((centroids[:, None] - centroids) ** 2).sum(axis=2)[labels]
    squared_offsets = (offsets**2).sum(axis=1, keepdims=True)
    margins = left_out_margins(squared_lines, toward, squared_offsets, sizes[labels])

    means = member.T @ margins / sizes
    squares = (member.T @ margins**2 - sizes * means**2).clip(0)
    # The pair's pooled variance counts as one more sample, which steadies a small cluster.
    pooled = (squares + squares.T) / (sizes + sizes.T - 2).clip(1)
    variances = (squares + pooled) / sizes
    distances = (means + means.T).clip(1e-12)
    deviations = np.maximum(np.sqrt((variances + variances.T) / 2), 1e-3 * distances + 1e-9)
    return np.where(np.eye(k, dtype=bool), np.inf, (distances / deviations).clip(1))


def left_out_margins(
    squared_line: Floats | float, toward: Floats, squared_offset: Floats, size: Ints
) -> Floats:
    """A sample's distance from half way to another centroid, had it no part in its own.

    Args:
        squared_line: the squared distance between the two centroids.
        toward: the product of that line with the sample's offset from its own centroid.
        squared_offset: the squared length of the offset.
        size: the number of samples in its cluster.
    """
    shift = 1 / (size - 1).clip(1)  # its centroid moves away by this share of the offset
    lengths = np.sqrt((squared_line + 2 * shift * toward + shift**2 * squared_offset).clip(1e-24))
    return lengths / 2 - (1 + shift) * (toward + shift * squared_offset) / lengths


def nearest_separations(scores: Floats, labels: Ints, parameters: Parameters) -> Floats:
    """Each cluster's separation from its nearest."""
    return separations(scores, labels, parameters).min(axis=1)


def lumps_groups(scores: Floats, labels: Ints, groups: Ints, parameters: Parameters) -> bool:
    """Whether a partition joins some of the `groups` without widening the closest gap by much."""
    k = labels.max() + 1
    shared = np.bincount(groups * k + labels, minlength=(groups.max() + 1) * k).reshape(-1, k)
    homes = shared.argmax(axis=1)  # the cluster that holds most of each group
    if len(np.unique(homes)) == len(homes):
        return False
    gaps = pdist(group_means(scores[:, : parameters.components(len(homes))], groups))
    kept = gaps[pdist(homes[:, None]) > 0]  # those between groups that stay apart
    return not len(kept) or bool(kept.min() < parameters.wider_gap * gaps.min())

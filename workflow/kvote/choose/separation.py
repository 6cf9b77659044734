"""How far apart the clusters of a partition lie. Labels here run from 0 without a break."""

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score

from kvote.arrays import Floats, Ints, group_means, number_by_size

SMALLEST_CLUSTER = 3  # setting fewer apart is no evidence of a group
COMPONENTS = 15  # as in the graph's views; k groups need k - 1, so more are kept above k = 10
CLEAR = 8  # a separation that leaves an empty gap, even between thousands of Gaussian samples
WIDER = 1.25  # random markers make the distances of equidistant groups differ by less than this
GAP_POWER = 0.5  # in `clarity`; docs/accuracy.md
MOST_SCORED = 1000  # samples


def leading(points: Floats, k: int) -> Floats:
    """The principal coordinates in which a partition into k is judged."""
    return points[:, : max(COMPONENTS, k + 5)]


def separations(points: Floats, labels: Ints, k: int) -> Floats:
    """For each two clusters, their distance over their deviation along the line between them.

    Cutting a Gaussian in two gives 2.7, and an even gradient 3.5. Each sample is left out of its
    own centroid, or many genes of noise would make any two sets look apart.

    Args:
        points: samples x components, or a stack of such matrices.
        labels: each sample's cluster, stacked alike.
        k: the number of clusters.

    Returns:
        k x k values of at least 1, stacked alike, with an infinite diagonal.
    """
    member = np.eye(k)[labels]
    sizes = member.sum(axis=-2)[..., None].clip(1)
    centroids = member.mT @ points / sizes
    offsets = points - member @ centroids
    own = (offsets**2).sum(axis=-1, keepdims=True)
    toward = offsets @ centroids.mT
    toward -= (toward * member).sum(axis=-1, keepdims=True)
    inner = centroids @ centroids.mT
    norms = np.diagonal(inner, axis1=-2, axis2=-1)[..., None]
    apart = member @ (norms + norms.mT - 2 * inner)
    # Without the sample, its centroid moves away from it by this share of its offset.
    shift = member @ (1 / (sizes - 1).clip(1))
    lengths = np.sqrt((apart + 2 * shift * toward + shift**2 * own).clip(1e-24))
    leads = lengths / 2 - (1 + shift) * (toward + shift * own) / lengths  # from half way

    means = member.mT @ leads / sizes
    squares = (member.mT @ leads**2 - sizes * means**2).clip(0)
    # The pair's pooled variance counts as one more sample, which steadies a small cluster.
    pooled = (squares + squares.mT) / (sizes + sizes.mT - 2).clip(1)
    variances = (squares + pooled) / sizes
    distances = (means + means.mT).clip(1e-12)
    ratios = distances / np.maximum(
        np.sqrt((variances + variances.mT) / 2), 1e-3 * distances + 1e-9
    )
    return np.where(np.eye(k, dtype=bool), np.inf, ratios.clip(1))


def distinctness(points: Floats, labels: Ints, k: int, smallest: int) -> Floats:
    """The mean, over samples, of the log separation of their cluster from its nearest.

    Clusters under the `smallest` size, which any heavy tail makes, neither count nor serve as the
    nearest.
    """
    sizes = np.eye(k)[labels].sum(axis=-2)
    counts = sizes >= smallest
    both = counts[..., None] & counts[..., None, :]
    nearest = separations(points, labels, k).min(axis=-1, where=both, initial=np.inf)
    return np.average(np.log(np.where(np.isinf(nearest), 1, nearest)), axis=-1, weights=sizes)


def is_clear(points: Floats, labels: Ints) -> bool:
    """Whether a wide gap parts the typical cluster from its nearest."""
    k = count(labels)
    return k > 1 and np.median(separations(leading(points, k), labels, k).min(axis=1)) >= CLEAR


def widens(points: Floats, coarse: Ints, fine: Ints) -> bool:
    """Whether the closest two clusters of `coarse` lie plainly farther apart than `fine`'s."""
    coarse_gap, fine_gap = (pdist(group_means(points, it)).min() for it in (coarse, fine))
    return coarse_gap >= WIDER * fine_gap


def is_arbitrary(points: Floats, coarse: Ints, fine: Ints) -> bool:
    """Whether `coarse` only lumps clear groups that are about equally far apart."""
    return not widens(points, coarse, fine) and is_clear(points, fine)


def clarity(points: Floats, labels: Ints) -> float:
    """The silhouette, times the root of the closest centroids' distance over the clusters' radius.

    The first rewards wide gaps, and the second counts against a single needless cut.
    """
    rows = fair_subset(labels, MOST_SCORED)
    points, labels = leading(points, count(labels))[rows], labels[rows]
    centroids = group_means(points, labels)
    radius = np.sqrt(((points - centroids[labels]) ** 2).sum() / (len(points) - len(centroids)))
    width = silhouette_score(squareform(pdist(points)), labels, metric="precomputed")
    return round(float(width * (pdist(centroids).min() / max(radius, 1e-9)) ** GAP_POWER), 9)


def mergers(points: Floats, labels: Ints, within: Ints | None = None) -> list[Ints]:
    """Ever coarser partitions, down to two clusters or to the partition `within`.

    Each step joins the two clusters with the least product of distance and separation.
    """
    found, fewest = [], 2 if within is None else within.max() + 1
    for k in range(count(labels), fewest, -1):
        some = leading(points, k)
        distances = squareform(pdist(group_means(some, labels))) + np.eye(k)
        costs = separations(some, labels, k) * distances
        if within is not None:
            parents = within[np.unique(labels, return_index=True)[1]]
            costs[parents[:, None] != parents] = np.inf
        kept, joined = np.unravel_index(costs.argmin(), costs.shape)
        labels = codes(np.where(labels == joined, kept, labels))
        found.append(labels)
    return found


def codes(labels: Ints) -> Ints:
    """The same partition, numbered from 0 by size."""
    return number_by_size(labels) - 1


def count(labels: Ints) -> int:
    """The number of clusters."""
    return int(labels.max()) + 1


def members(labels: Ints) -> list[Ints]:
    """The rows of each cluster."""
    return [np.flatnonzero(labels == cluster) for cluster in np.unique(labels)]


def fair_subset(labels: Ints, most: int) -> Ints:
    """About `most` rows: the first of each cluster, in proportion, but up to 20 of a small one.

    Samples are in canonical order, so the first are as good as a random draw.
    """
    sizes = np.bincount(labels)
    quotas = np.maximum(sizes * most // len(labels), np.clip(most // len(sizes), 5, 20))
    kept = [rows[:quota] for rows, quota in zip(members(labels), quotas, strict=True)]
    return np.sort(np.concatenate(kept))

"""Quick searches for groups: inside a cluster, in the test's replicates, and beyond the grid."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.cluster.vq import vq
from scipy.spatial.distance import pdist

from kvote.arrays import Floats, Ints, group_means
from kvote.choose.separation import (
    SMALLEST_CLUSTER,
    WIDER,
    clarity,
    codes,
    is_clear,
    leading,
)
from kvote.cluster.centroids import settle
from kvote.cluster.trees import cut_tree

STEPS = 3  # of k-means after Ward's cut; the separation changes little after them
MOST_LINKED = 2000  # samples in one Ward tree
MOST_INSIDE = 8  # clusters of one search inside a group; any more are found by searching again
MOST_GROUPS = 100  # the largest k that the settings allow
WHITENED = 30  # components in which a small group is sought
STARTS = 10  # farthest samples from which it is sought


def cut_replicates(stack: Floats, ks: Sequence[int]) -> list[Ints]:
    """For each k, a partition of each matrix in a stack: Ward's, and then steps of k-means."""
    trees, found = [linkage(pdist(points), "ward") for points in stack], []
    for k in ks:
        labels = np.array([np.unique(cut_tree(tree, k), return_inverse=True)[1] for tree in trees])
        for _ in range(STEPS):
            members = np.eye(k)[labels]
            centroids = members.mT @ stack / members.sum(axis=1)[..., None].clip(1)
            labels = (stack @ centroids.mT - (centroids**2).sum(axis=2)[:, None] / 2).argmax(axis=2)
        found.append(labels)
    return found


def best_split(points: Floats) -> Ints | None:
    """The clearest of Ward's partitions of a group's principal coordinates."""
    some = np.ascontiguousarray(leading(points, MOST_INSIDE))
    tree = linkage(some[:MOST_LINKED], "ward")
    ks = range(2, min(MOST_INSIDE, len(some) // SMALLEST_CLUSTER) + 1)
    splits = [it for k in ks if (it := _spread(some, cut_tree(tree, k))).any()]
    return max(splits, key=lambda labels: clarity(some, labels), default=None)


def many_groups(points: Floats, above: int) -> Ints | None:
    """Groups, more than `above` of them, where the heights of Ward's tree jump."""
    most = min(MOST_GROUPS, len(points) // SMALLEST_CLUSTER)
    if most <= above:
        return None
    some = np.ascontiguousarray(leading(points, most))
    tree = linkage(some[:MOST_LINKED], "ward")
    heights = tree[::-1, 2].clip(1e-9)
    jumps = heights[above - 1 : most - 1] / heights[above:most]
    if jumps.max() < WIDER:
        return None
    labels = _spread(some, cut_tree(tree, above + 1 + int(jumps.argmax())))
    return labels if labels.max() >= above else None


def small_groups(points: Floats) -> list[Ints]:
    """Clear groups too small to sway k-means, each as a split from the rest, clearest first.

    Once each component has the same variance, their samples are the farthest from the centre. From
    each of those, all samples are projected on its direction and cut at the widest gap.
    """
    if len(points) < 2 * SMALLEST_CLUSTER:
        return []
    whitened = points[:, : min(WHITENED, len(points) // 4)]
    whitened = whitened / whitened.std(axis=0).clip(1e-12)
    tried, found = set(), []
    for start in np.argsort(-(whitened**2).sum(axis=1), kind="stable")[:STARTS]:
        rows = np.array([start])
        for _ in range(STEPS):
            along = whitened @ whitened[rows].mean(axis=0)
            order = np.argsort(-along, kind="stable")[: max(len(points) // 4, SMALLEST_CLUSTER) + 1]
            gaps = -np.diff(along[order])[SMALLEST_CLUSTER - 1 :]
            rows = np.sort(order[: SMALLEST_CLUSTER + gaps.argmax()])
        labels = codes(np.isin(np.arange(len(points)), rows))
        if rows.tobytes() not in tried and is_clear(points, labels):
            found.append(labels)
        tried.add(rows.tobytes())
    return sorted(found, key=lambda labels: -clarity(points, labels))


def _spread(points: Floats, first: Ints) -> Ints:
    """From the clusters of the `first` samples to those of all. Tiny clusters are dissolved."""
    labels = codes(settle(points, vq(points, group_means(points[: len(first)], first))[0]))
    is_large = np.bincount(labels) >= SMALLEST_CLUSTER
    if is_large.all():
        return labels
    nearest = vq(points, group_means(points, labels)[is_large])[0]
    return codes(nearest)

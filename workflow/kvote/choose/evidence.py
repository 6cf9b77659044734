"""The evidence for one split: does a gap part its clusters, and if not, is there any structure?

A random rotation of the samples keeps the genes' covariance exactly and destroys any groups. Here
it also spreads them evenly along the main axis and skews them along the others: a gradient and a
long tail cut more cleanly than a Gaussian does, but are no groups either.
"""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform
from scipy.special import bdtr, bdtrc, gammainc, stdtr

from kvote.arrays import Floats, Ints, random_stream, row_blocks
from kvote.choose.search import cut_replicates
from kvote.choose.separation import SMALLEST_CLUSTER, codes, distinctness, fair_subset, leading
from kvote.geometry.graph import principal_coordinates

Verdict = Literal["distinct", "continuous", "none"]

LEVEL = 0.05
DOUBT = 0.01  # the chance, accepted, that more replicates would change a verdict
PATIENCE = 20  # at most this many times the replicates that the settings ask for
GLANCE = 24  # replicates, which are enough to dismiss most splits inside a group
MOST_TESTED = 200
FEWEST_TESTED = 2 * SMALLEST_CLUSTER
SEARCHED = (2, 3, 4, 6, 9)  # values of k in each replicate; those between give much the same
MOST_REPEATS = 5  # samples in a set of tight replicates
TIGHT = 1.25  # how much farther any other sample is than their own
REPEATED = 2 / 3  # sets a sample, at most, where replicates are the design and not chance
NO_GAP = 2  # the separation up to which two equal Gaussians make a single peak
SHAPE = 4  # of the gamma distribution along the lesser axes, which gives a skewness of 1


@dataclass(frozen=True)
class Group:
    """Some samples, as they are clustered.

    Attributes:
        points: their principal coordinates.
        varies: whether they differ in a way that is more than noise.
        norm: the squared length to which each sample was scaled, or infinity.
        subjects: a code for each sample's subject, if known.
    """

    points: Floats
    varies: bool
    norm: float = np.inf
    subjects: Ints | None = None


@dataclass(frozen=True)
class Evidence:
    """`statistics` holds the data's and then each replicate's; none if samples were too few."""

    verdict: Verdict
    p_value: float
    threshold: float
    statistics: Floats = field(default_factory=lambda: np.zeros(0))

    @property
    def replicates(self) -> int:
        return max(0, len(self.statistics) - 1)


def weigh_split(group: Group, labels: Ints, threshold: float, replicates: int) -> Evidence:
    """Test a partition of a group against the best that a search finds in one without gaps.

    Replicates are doubled until the verdict is settled (after Besag and Clifford 1991). They come
    from a fixed stream, so the p-value depends on the partition alone, and not on how it was found.

    Args:
        group: the samples.
        labels: their clusters, from 0.
        threshold: the p-value that makes the split distinct.
        replicates: the fewest to draw, unless a split inside a group plainly fails.
    """
    otherwise: Verdict = "continuous" if group.varies else "none"
    rows = independent_samples(group, labels)
    is_repeated = len(rows) <= REPEATED * min(len(labels), MOST_TESTED)
    labels = codes(labels[rows])
    # Two samples may lie together by a fluke, but not two that their own repeats confirm.
    smallest = 2 if is_repeated else SMALLEST_CLUSTER
    if len(rows) < FEWEST_TESTED or (np.bincount(labels) >= smallest).sum() < 2:
        return Evidence(otherwise, 1.0, threshold)
    k = int(labels.max()) + 1
    points = leading(principal_coordinates(group.points[rows]), k)
    ks = [k, *(it for it in SEARCHED if it != k and it * smallest <= len(rows))]
    observed, drawn = distinctness(points, labels, k, smallest), np.zeros((0, len(ks)))
    rng, most = random_stream(0, "null"), PATIENCE * (replicates + 1) - 1
    total = replicates if threshold >= LEVEL else min(GLANCE, replicates)
    while True:
        for block in row_blocks(total - len(drawn), points.size):
            stack = _rotations(points, group.norm, block.stop - block.start, rng)
            found = zip(cut_replicates(stack, ks), ks, strict=True)
            drawn = np.vstack(
                [drawn, np.transpose([distinctness(stack, *it, smallest) for it in found])]
            )
        means, deviations = drawn.mean(axis=0), drawn.std(axis=0).clip(1e-6)
        best = ((drawn - means) / deviations).max(axis=1)
        # In a few samples of noise, a tiny separation can be unusual; it is still no gap.
        own = (observed - means[0]) / deviations[0] if observed > np.log(NO_GAP) else best.min()
        statistics = np.append(own, best).round(6)
        if total == most or _is_settled(statistics, threshold):
            p = p_value(statistics)
            return Evidence("distinct" if p <= threshold else otherwise, p, threshold, statistics)
        total = min(max(2 * total + 1, replicates), most)


def p_value(statistics: Floats) -> float:
    """(1 + b) / (B + 1), where b of the B replicates reach the data's statistic, the first."""
    return float((statistics >= statistics[0]).mean())


def independent_samples(group: Group, labels: Ints) -> Ints:
    """The rows to test: in each cluster, one for each subject and each set of tight replicates.

    Replicates do count for a split that parts their own sets, and in an experiment of so few sets
    that these must be its conditions. Copies, far closer than most samples are, never do.
    """
    rows = np.arange(len(labels))
    if group.subjects is not None:
        rows = _first_of_each(group.subjects, labels)
    rows = rows[fair_subset(labels[rows], MOST_TESTED)]
    square = squareform(pdist(group.points[rows])).round(5)
    typical = np.median(np.sort(square, axis=1)[:, 1])
    copies = connected_components(square <= typical / 3)[1]
    kept = _first_of_each(copies, labels[rows])
    rows, square = rows[kept], square[np.ix_(kept, kept)]
    if len(rows) <= MOST_REPEATS:
        return rows

    nearest = np.sort(square, axis=1)[:, 1 : MOST_REPEATS + 1]
    reach = np.where(nearest[:, 1:] > TIGHT * nearest[:, :-1], nearest[:, :-1], 0).max(axis=1)
    is_near = square <= reach[:, None]
    count, sets = connected_components(is_near & is_near.T)
    kept = _first_of_each(sets, labels[rows])
    if count < FEWEST_TESTED or count > REPEATED * len(rows):
        return rows
    is_one_set = np.bincount(labels[rows[kept]])[labels[rows]] == 1
    return np.union1d(rows[kept], rows[is_one_set])


def has_structure(values: Floats) -> bool:
    """Whether samples that are alike in one half of the genes are also alike in the other.

    The samples' similarities are correlated between the halves, once each sample's own mean
    similarity is taken out, as in the distance correlation t-test of Szekely and Rizzo 2013.
    """
    values = values[:MOST_TESTED]
    n, genes = values.shape
    if n < 4 or genes < 2:
        return False
    centred = values - np.median(values, axis=0)
    halves = []
    for half in (centred[:, ::2], centred[:, 1::2]):
        unit = half / np.linalg.norm(half, axis=1, keepdims=True).clip(1e-12)
        alike = (unit @ unit.T) * (1 - np.eye(n))
        sums = alike.sum(axis=1) / (n - 2)
        halves.append(squareform(alike - sums - sums[:, None] + sums.sum() / (n - 1), checks=False))
    r = halves[0] @ halves[1] / max(np.prod(np.linalg.norm(halves, axis=1)), 1e-12)
    freedom = n * (n - 3) / 2 - 1
    return bool(stdtr(freedom, -r * np.sqrt(freedom / max(1 - r**2, 1e-12))) < DOUBT)


def _rotations(points: Floats, norm: float, count: int, rng: np.random.Generator) -> Floats:
    """A stack of single groups with the covariance of `points`, which are principal coordinates."""
    noise = rng.gamma(SHAPE, size=(count, *points.shape))
    noise[..., 0] = gammainc(SHAPE, noise[..., 0])  # even, between 0 and 1
    frames = np.linalg.qr(noise - noise.mean(axis=1, keepdims=True))[0]
    stack = frames * np.linalg.norm(points, axis=0)
    # Scaling the samples drew the far ones inward, which flattens a group: do the same here.
    squares = (stack**2).sum(axis=2, keepdims=True)
    return stack / np.sqrt((1 + (squares - squares.mean()) / norm).clip(0.1))


def _is_settled(statistics: Floats, threshold: float) -> bool:
    """Whether the p-value is surely on one side, or the data is far beyond every replicate."""
    drawn, reached = len(statistics) - 1, int((statistics[1:] >= statistics[0]).sum())
    if p_value(statistics) > threshold:
        return bool(bdtrc(reached - 1, drawn, threshold) < DOUBT)
    return bool(bdtr(reached, drawn, threshold) < DOUBT or statistics[0] > 2 * statistics[1:].max())


def _first_of_each(sets: Ints, labels: Ints) -> Ints:
    return np.sort(np.unique(np.column_stack([sets, labels]), axis=0, return_index=True)[1])

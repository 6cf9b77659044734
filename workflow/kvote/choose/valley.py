"""How deep the density falls between neighbouring clusters.

Labels here run from 0 without a break, and every cluster has at least two samples.
"""

import numpy as np
from scipy.special import xlogy

from kvote.arrays import Floats, Ints, group_means
from kvote.indices.separation import left_out_margins
from kvote.settings.parameters import Parameters

VALLEY_EDGES = np.arange(1, 12) / 12  # as shares of the way from one median to the other
VALLEY_STARTS, VALLEY_ENDS = np.triu_indices(len(VALLEY_EDGES), 3)  # a quarter of it, or more
MIN_BEND_SAMPLES = 6  # samples in each cluster


def neighbouring_pairs(centroids: Floats) -> Ints:
    """The pairs to which no third centroid is closer than they are to each other.

    This is the relative neighbourhood graph (Toussaint 1980), which is always connected.
    """
    squares = ((centroids[:, None] - centroids) ** 2).sum(axis=2)
    detours = np.maximum(squares[:, None], squares).min(axis=2)
    return np.argwhere(np.triu(squares <= detours, 1))


def valley_depths(
    points: Floats, labels: Ints, parameters: Parameters
) -> dict[tuple[int, int], float]:
    """For each two neighbouring clusters, a z-score for the valley on the line between them."""
    centroids = group_means(points, labels)
    inner = centroids @ centroids.T
    closeness = points @ centroids.T - np.diag(inner) / 2  # largest for the nearest centroid
    offsets = points - centroids[labels]
    squared_offsets = np.einsum("ij,ij->i", offsets, offsets)
    sizes = np.bincount(labels)[labels]

    depths = {}
    for first, second in neighbouring_pairs(centroids).tolist():
        line = centroids[second] - centroids[first]
        square = max(line @ line, 1e-24)
        along = (closeness[:, second] - closeness[:, first]) / square  # the centroids are at ±1/2

        # Count the samples of any cluster in the prism whose base is the pair's shared boundary.
        # The two clusters themselves narrow toward that boundary, which would look like a valley.
        at_boundary = closeness - along[:, None] * (inner[second] - inner[first])
        rows = np.flatnonzero(at_boundary[:, first] >= at_boundary.max(axis=1) - 1e-9 * square)
        sides = (labels[rows] == second).astype(int) - (labels[rows] == first)
        members = rows[sides < 0], rows[sides > 0]
        fewest = min(map(len, members))
        if fewest < 2:
            depths[first, second] = 0.0
            continue

        # Leave each sample out of its own centroid, or noise would part any two sets.
        toward = square * (0.5 - sides * along[rows])
        margins = left_out_margins(square, toward, squared_offsets[rows], sizes[rows])
        positions = np.where(sides == 0, along[rows] * np.sqrt(square), sides * margins)

        stretch = 1.0
        if parameters.max_stretch > 1 and fewest >= MIN_BEND_SAMPLES:
            stretch = bend_stretch(offsets[members[0]], offsets[members[1]], line)
        allowed = parameters.density_ratio / min(stretch, parameters.max_stretch)
        depths[first, second] = valley_score(
            positions, sides, allowed, (parameters.core_start, parameters.core_end)
        )
    return depths


def bend_stretch(first: Floats, second: Floats, line: Floats) -> float:
    """How many times more densely a bend packs two clusters' samples on the `line` between them.

    On an arc, both clusters veer to the same side as they leave their boundary; on a ring, both
    close in on the line. The product of their two slopes measures that, free of noise on average.

    Args:
        first: one cluster's samples, less their centroid.
        second: the other's.
        line: from the first centroid to the second.
    """
    direction = line / np.linalg.norm(line).clip(1e-12)
    slopes = []
    for offsets, outward in ((first, -direction), (second, direction)):
        along = offsets @ outward
        across = offsets - np.outer(along, outward)
        along -= along.mean()
        slopes.append(np.array([along @ across, along @ np.abs(across)]) / (along @ along + 1e-24))
    shared_slope = np.sqrt((slopes[0] * slopes[1]).sum(axis=1).max().clip(0))
    # A circular arc turns by twice its chord's angle; its length over its shadow is turn / sine.
    return float(1 / np.sinc(2 * np.arctan(shared_slope) / np.pi))


def valley_score(
    positions: Floats, sides: Ints, density_ratio: float, core: tuple[float, float]
) -> float:
    """A z-score for a window between two clusters being emptier than the cores of both.

    It is the signed root of a Poisson likelihood ratio, against the lesser core, at the best
    window. It grows with the number of samples and, in an empty gap, with the gap's width.

    Args:
        positions: the samples' places on a line.
        sides: -1 for the lower cluster, 1 for the upper, and 0 for samples of neither.
        density_ratio: the density of a valley over that of a core, at which the score is 0.
        core: the quantiles between which a cluster's density is taken, counted from the valley.
    """
    lower, upper = -_landmarks(-positions[sides < 0], core), _landmarks(positions[sides > 0], core)
    distance = upper[0] - lower[0]
    if distance <= 0:
        return 0.0
    edges = lower[0] + distance * VALLEY_EDGES
    cores = np.sort([lower[1:], upper[1:]])  # cluster x (start, end)

    # Interpolated ranks change smoothly as a sample crosses an edge. They count the spaces
    # between samples: one fewer than a core holds, and one more than a valley does.
    ordered, ranks = np.sort(positions), np.arange(len(positions))
    edge_ranks = np.interp(edges, ordered, ranks)
    in_valley = (edge_ranks[VALLEY_ENDS] - edge_ranks[VALLEY_STARTS] - 1).clip(0)
    in_core = np.diff(np.interp(cores, ordered, ranks)) + 1
    valley_widths = density_ratio * (edges[VALLEY_ENDS] - edges[VALLEY_STARTS])
    core_widths = np.diff(cores).clip(1e-3 * distance)

    density = (in_core + in_valley) / (core_widths + valley_widths)
    core_ratio, valley_ratio = in_core / core_widths / density, in_valley / valley_widths / density
    deviance = 2 * (xlogy(in_core, core_ratio) + xlogy(in_valley, valley_ratio))
    scores = np.sign(core_ratio - 1) * np.sqrt(deviance.clip(0))  # cluster x window
    return float(scores.min(axis=0).max())


def _landmarks(positions: Floats, core: tuple[float, float]) -> Floats:
    """A cluster's median, and the two ends of its core."""
    ranks = np.arange(len(positions))
    return np.interp(ranks[-1] * np.array([0.5, *core]), ranks, np.sort(positions))

"""K-means: SciPy's Lloyd iterations, from starts chosen on the shared distances."""

from collections.abc import Callable

import numpy as np
from scipy.cluster import vq

from kvote.arrays import Floats, Ints, Settings
from kvote.geometry.space import Geometry


def kmeans(geometry: Geometry, k: int, rng: np.random.Generator, settings: Settings) -> Ints:
    points = geometry.coordinates
    if settings["kmeans_seeding"] == "random":
        starts = [
            rng.choice(len(points), k, replace=False) for _ in range(settings["kmeans_starts"])
        ]
    else:
        square = geometry.square
        starts = [
            spread_start(lambda rows: square[rows] ** 2, len(points), k, rng)
            for _ in range(settings["kmeans_starts"])
        ]
    return best_fit(points, starts)


def spread_start(
    squared_distances: Callable[[Ints], Floats], n: int, k: int, rng: np.random.Generator
) -> Ints:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007): k samples that lie far apart."""
    chosen = np.full(k, rng.integers(n))
    nearest = squared_distances(chosen[:1])[0]
    for place, draws in enumerate(rng.random((k - 1, 4 + int(2 * np.log(k)))), 1):
        weight = nearest.cumsum()
        candidates = weight.searchsorted(draws * weight[-1])
        after = np.minimum(squared_distances(candidates), nearest)
        best = after.sum(axis=1).argmin()
        chosen[place], nearest = candidates[best], after[best]
    return chosen


def best_fit(points: Floats, starts: list[Ints]) -> Ints:
    """Run each start to convergence; keep the smallest within-cluster sum of squares."""
    fits = []
    for start in starts:
        centres, _ = vq.kmeans(points, points[start], thresh=0, check_finite=False)
        labels, distances = vq.vq(points, centres, check_finite=False)
        # A start that lost a cluster counts only if all of them did.
        fits.append((-len(centres), distances @ distances, labels))
    return min(fits, key=lambda fit: fit[:2])[2]

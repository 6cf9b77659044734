"""K-means: SciPy's Lloyd iterations, from starts chosen on the shared distances."""

import numpy as np
from scipy.cluster import vq

from kvote.arrays import Floats, Ints, Settings, group_means
from kvote.geometry.space import Geometry


def kmeans(geometry: Geometry, k: int, rng: np.random.Generator, settings: Settings) -> Ints:
    """Of several starts, keep the smallest within-cluster sum of squares."""
    points, fits = geometry.coordinates, []
    if settings["kmeans_components"] != "all":
        points = np.ascontiguousarray(points[:, : settings["kmeans_components"]])
    for _ in range(settings["kmeans_starts"]):
        if settings["kmeans_seeding"] == "random":
            start = rng.choice(len(points), k, replace=False)
        else:
            start = _spread_start(geometry.square, k, rng)
        labels, distances, found = _lloyd(points, points[start])
        fits.append((-found, distances @ distances, labels))  # losing a cluster is a last resort
    return min(fits, key=lambda fit: fit[:2])[2]


def settle(points: Floats, labels: Ints) -> Ints:
    """Run k-means from a partition, which stays as it is if a cluster would empty."""
    centroids = group_means(points, labels)
    moved, _, found = _lloyd(points, centroids)
    return moved if found == len(centroids) else labels


def _lloyd(points: Floats, centroids: Floats) -> tuple[Ints, Floats, int]:
    """Labels, distances to the centroids, and how many of those are left at convergence."""
    centroids, _ = vq.kmeans(points, centroids, thresh=0, check_finite=False)
    labels, distances = vq.vq(points, centroids, check_finite=False)
    return labels, distances, len(centroids)


def _spread_start(square: Floats, k: int, rng: np.random.Generator) -> Ints:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007): k samples that lie far apart."""
    chosen = np.full(k, rng.integers(len(square)))
    nearest = square[chosen[0]] ** 2
    for place, draws in enumerate(rng.random((k - 1, 4 + int(2 * np.log(k)))), 1):
        weight = nearest.cumsum()
        candidates = weight.searchsorted(draws * weight[-1])
        after = np.minimum(square[candidates] ** 2, nearest)
        best = after.sum(axis=1).argmin()
        chosen[place], nearest = candidates[best], after[best]
    return chosen

"""Algorithms built on centroids: k-means, spectral clustering and the self-organising map."""

import numpy as np
from minisom import MiniSom
from scipy.cluster import vq
from scipy.linalg import qr

from kvote.arrays import Floats, Ints, group_means
from kvote.geometry.space import Geometry
from kvote.settings.protocol import Clustering

PASSES = 10  # of the SOM over the samples
FEWEST_STEPS = 400


def kmeans(geometry: Geometry, k: int, rng: np.random.Generator, settings: Clustering) -> Ints:
    """Of several starts, keep the smallest within-cluster sum of squares.

    The iterations are SciPy's: a fit by scikit-learn costs about 1 ms in checks and threads, which
    is several times the work on a typical cohort, and consensus makes thousands of fits.
    """
    points, fits = geometry.coordinates, []
    if settings.kmeans_components != "all":
        points = np.ascontiguousarray(points[:, : settings.kmeans_components])
    for _ in range(settings.kmeans_starts):
        if settings.kmeans_seeding == "random":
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


def spectral(geometry: Geometry, k: int, rng: np.random.Generator, settings: Clustering) -> Ints:
    """With Euclidean distance, k-means steps on the samples finish the job.

    They move the samples that the graph left between clusters, and make each cluster the cell of
    its centroid, which is how new samples are assigned.
    """
    labels = cut_graph(geometry.embedding[:, :k])
    return settle(geometry.coordinates, labels) if geometry.metric == "euclidean" else labels


def cut_graph(vectors: Floats) -> Ints:
    """K-means on the eigenvectors' unit rows, from a pivoted-QR start (Damle et al. 2019)."""
    k = vectors.shape[1]
    pivots = qr(vectors.T, mode="r", pivoting=True, check_finite=False)[1][:k]
    left, _, right = np.linalg.svd(vectors[pivots].T)
    labels = np.abs(vectors @ (left @ right)).argmax(axis=1)
    return settle(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12), labels)


def som(geometry: Geometry, k: int, rng: np.random.Generator, settings: Clustering) -> Ints:
    """A self-organising map with k nodes in a line; each node's samples are a cluster."""
    points = geometry.coordinates
    n, dimensions = points.shape
    # The neighbourhood shrinks from one node to a third of one, and learning slows to a stop.
    grid = MiniSom(
        1,
        k,
        dimensions,
        sigma=1.0,
        learning_rate=0.5,
        decay_function="linear_decay_to_zero",
        random_seed=int(rng.integers(2**32)),
    )
    nodes = grid.get_weights()[0]
    nodes[:] = points[rng.choice(n, k, replace=False)]
    grid.train(points, max(FEWEST_STEPS, PASSES * n), random_order=True)
    return np.array([grid.winner(point)[1] for point in points])

"""Algorithms built on centroids: k-means and its variants, spectral clustering and the SOM."""

import numpy as np
from minisom import MiniSom
from scipy.cluster import vq
from scipy.linalg import qr

from kvote.arrays import Floats, Ints, group_means
from kvote.cluster.prototypes import Prototypes
from kvote.geometry.distances import directions
from kvote.geometry.space import Geometry
from kvote.settings.protocol import Clustering, MetricName

SOM_EPOCHS = 10
SOM_MIN_STEPS = 400
PAM_BUILD_SIZE = 10  # BUILD runs once for every k up to this
MAX_MEDOID_SAMPLES = 2000  # the first samples in canonical order are an unbiased subset


def kmeans(geometry: Geometry, k: int, rng: np.random.Generator, settings: Clustering) -> Ints:
    """Of several starts, keep the smallest within-cluster sum of squares.

    The iterations are SciPy's: a fit by scikit-learn costs about 1 ms in checks and threads, which
    is several times the work on a typical cohort, and consensus makes thousands of fits.
    """
    points, fits = geometry.coordinates, []
    if settings.kmeans_components != "all":
        points = np.ascontiguousarray(points[:, : settings.kmeans_components])
    for _ in range(settings.kmeans_starts):
        start = _initial_centres(geometry.square, k, rng, settings)
        labels, distances, found = _lloyd(points, points[start])
        fits.append((-found, distances @ distances, labels))  # losing a cluster is a last resort
    return min(fits, key=lambda fit: fit[:2])[2]


def skmeans(geometry: Geometry, k: int, rng: np.random.Generator, settings: Clustering) -> Ints:
    """Spherical k-means: samples join the centroid with which they have the largest cosine."""
    points, fits = geometry.directions, []
    chords = geometry.cached("chords", lambda: np.sqrt((2 - 2 * points @ points.T).clip(0)))
    for _ in range(settings.kmeans_starts):
        means, best = points[_initial_centres(chords, k, rng, settings)], -np.inf
        while (fit := (cosines := points @ means.T).max(axis=1).sum()) > best + 1e-12:
            best, labels = fit, cosines.argmax(axis=1)
            means = directions(group_means(points, labels))
        fits.append((len(means), best, labels))
    return max(fits, key=lambda fit: fit[:2])[2]


def pam(geometry: Geometry, k: int, rng: np.random.Generator, settings: Clustering) -> Ints:
    """Partitioning around medoids: PAM's BUILD start, then FasterPAM's swaps."""
    import kmedoids  # under the GPL, so it is loaded only when PAM is asked for

    size = min(geometry.n_samples, max(k, PAM_BUILD_SIZE))
    # BUILD adds one medoid at a time, so a longer start serves every smaller k.
    built = geometry.cached(
        ("build", size), lambda: kmedoids.pam_build(geometry.square, size).medoids
    )
    return kmedoids.fasterpam(geometry.square, built[:k].copy(), n_cpu=1).labels


def centres(values: Floats, labels: Ints, metric: MetricName) -> Prototypes:
    """The point that is closest, by the metric, to all the samples of each cluster."""
    if metric == "manhattan":
        medians = [np.median(values[labels == label], axis=0) for label in np.unique(labels)]
        return Prototypes(metric, np.array(medians))
    points = values if metric == "euclidean" else directions(values, metric)
    return Prototypes(metric, group_means(points, labels))


def medoids(values: Floats, labels: Ints, metric: MetricName) -> Prototypes:
    """The sample of each cluster that is closest to the others."""
    clusters = (values[labels == label][:MAX_MEDOID_SAMPLES] for label in np.unique(labels))
    rows = [members[Geometry(members, metric).square.sum(axis=1).argmin()] for members in clusters]
    return Prototypes(metric, np.array(rows))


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


def _initial_centres(
    square: Floats, k: int, rng: np.random.Generator, settings: Clustering
) -> Ints:
    """Random samples, or ones that greedy k-means++ (Arthur and Vassilvitskii 2007) spreads out."""
    if settings.kmeans_seeding == "random":
        return rng.choice(len(square), k, replace=False)
    chosen = np.full(k, rng.integers(len(square)))
    nearest = square[chosen[0]] ** 2
    for step, draws in enumerate(rng.random((k - 1, 4 + int(2 * np.log(k)))), 1):
        weight = nearest.cumsum()
        candidates = weight.searchsorted(draws * weight[-1])
        after = np.minimum(square[candidates] ** 2, nearest)
        best = after.sum(axis=1).argmin()
        chosen[step], nearest = candidates[best], after[best]
    return chosen


def spectral(geometry: Geometry, k: int, rng: np.random.Generator, settings: Clustering) -> Ints:
    """With Euclidean distance, k-means steps on the samples refine the result.

    They move the samples that the graph left between clusters, and make each cluster the cell of
    its centroid, which is how new samples are assigned.
    """
    labels = cut_graph(geometry.eigenvectors[:, :k])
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
    # The neighbourhood shrinks to a third, and learning slows to a stop. Nodes that start spread
    # out need only a narrow one; a wide one would drag some into the space between groups.
    grid = MiniSom(
        1,
        k,
        dimensions,
        sigma=1.0 if settings.kmeans_seeding == "random" else 0.4,
        learning_rate=0.5,
        decay_function="linear_decay_to_zero",
        random_seed=int(rng.integers(2**32)),
    )
    nodes = grid.get_weights()[0]
    nodes[:] = points[_initial_centres(geometry.square, k, rng, settings)]
    grid.train(points, max(SOM_MIN_STEPS, SOM_EPOCHS * n), random_order=True)
    return np.array([grid.winner(point)[1] for point in points])

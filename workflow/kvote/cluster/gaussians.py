"""Weka's two methods that give each cluster a diagonal Gaussian. Both start from k-means."""

import warnings
from collections.abc import Callable

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from kvote.arrays import Floats, Ints, group_means, number_by_size
from kvote.cluster.centroids import kmeans
from kvote.geometry.space import Geometry
from kvote.settings.protocol import Clustering

SMALLEST_DEVIATION = 1e-6
EM_STARTS = 10


def density(geometry: Geometry, k: int, rng: np.random.Generator, settings: Clustering) -> Ints:
    """`MakeDensityBasedClusterer`: fit the Gaussians to k-means' clusters, and reassign once."""
    return _refine(geometry, kmeans(geometry, k, rng, settings), _reassign)


def em(geometry: Geometry, k: int, rng: np.random.Generator, settings: Clustering) -> Ints:
    """Expectation maximisation, from the best of ten k-means runs."""
    start = kmeans(geometry, k, rng, settings.model_copy(update={"kmeans_starts": EM_STARTS}))
    return _refine(geometry, start, _maximise)


def _refine(geometry: Geometry, start: Ints, method: Callable[[Floats, Ints], Ints]) -> Ints:
    """Apply a deterministic `method`, cached because different seeds often give the same start."""
    labels = number_by_size(start) - 1
    return geometry.cached((method, labels.tobytes()), lambda: method(geometry.values, labels))


def _gaussians(values: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """Means and deviations; a gene that is flat in a cluster takes its overall deviation."""
    means = group_means(values, labels)
    deviations = np.sqrt(group_means((values - means[labels]) ** 2, labels))
    overall = np.maximum(values.std(axis=0, ddof=1), SMALLEST_DEVIATION)
    return means, np.where(deviations > SMALLEST_DEVIATION, deviations, overall)


def _reassign(values: Floats, labels: Ints) -> Ints:
    log_posteriors = [
        np.log(size + 1) - np.log(spread).sum() - (((values - mean) / spread) ** 2).sum(axis=1) / 2
        for size, mean, spread in zip(np.bincount(labels), *_gaussians(values, labels), strict=True)
    ]
    return np.argmax(log_posteriors, axis=0)


def _maximise(values: Floats, labels: Ints) -> Ints:
    values = values - values.mean(axis=0)
    means, deviations = _gaussians(values, labels)
    mixture = GaussianMixture(
        len(means),
        covariance_type="diag",
        reg_covar=1e-6 * values.var(),  # scikit-learn's default, in the data's own units
        weights_init=np.bincount(labels) / len(labels),
        means_init=means,
        precisions_init=deviations**-2,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return mixture.fit_predict(values)

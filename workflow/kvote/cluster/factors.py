"""Non-negative matrix factorisation: each sample is a mixture of metagenes."""

import warnings

import numpy as np
from sklearn import config_context
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning

from kvote.arrays import Floats, Ints, group_means, one_hot
from kvote.cluster.prototypes import Prototypes
from kvote.geometry.space import Geometry
from kvote.settings.protocol import Clustering, MetricName

TOLERANCE = 1e-3  # memberships settle long before the factors do


def nmf(geometry: Geometry, k: int, rng: np.random.Generator, settings: Clustering) -> Ints:
    """A sample joins the metagene that contributes most to it (Brunet et al. 2004).

    Each gene's minimum is subtracted first, since prepared values can be negative.
    """
    shifted = geometry.cached("non-negative", lambda: _non_negative(geometry.values))
    fits = []
    # An SVD initialisation would spend one metagene on the baseline that all samples share.
    for seed in rng.integers(2**32, size=settings.kmeans_starts).tolist():
        model = NMF(k, init="random", tol=TOLERANCE, random_state=seed)
        labels = (_fit(model, shifted) * model.components_.sum(axis=1)).argmax(axis=1)
        fits.append((-len(np.unique(labels)), model.reconstruction_err_, labels))
    return min(fits, key=lambda fit: fit[:2])[2]


def metagenes(values: Floats, labels: Ints, metric: MetricName) -> Prototypes:
    """Factorise from a partition, so that each metagene belongs to the cluster of its number."""
    shifted, members = _non_negative(values), one_hot(labels).astype(np.float32)
    model = NMF(members.shape[1], init="custom", tol=TOLERANCE)
    _fit(model, shifted, W=members, H=group_means(shifted, labels).astype(np.float32))
    return Prototypes("metagenes", model.components_.astype(float), values.min(axis=0))


def _non_negative(values: Floats) -> Floats:
    return (values - values.min(axis=0)).astype(np.float32)


def _fit(model: NMF, shifted: Floats, **start: Floats) -> Floats:
    with (
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        config_context(assume_finite=True),
    ):
        return model.fit_transform(shifted, **start)

"""kvote as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from kvote.analyse import analyse
from kvote.arrays import Floats, Ints
from kvote.model.classify import classify_samples
from kvote.prepare.survey import MIN_SAMPLES
from kvote.read.dataset import Dataset
from kvote.settings.config import discovery


class KVote(ClusterMixin, BaseEstimator):
    """Find the groups of samples in a samples x genes matrix, as `kvote.discover` does.

    Args:
        k: a number of clusters to force, or `{"max": ...}`; by default the data decides.
        settings: any other keywords of `kvote.discover`.
        random_state: the seed.

    Attributes:
        labels_: each sample's cluster, from 0 as scikit-learn counts; -1 for an outlier.
        n_clusters_: the number of clusters, which is 1 unless a gap separates them.
        run_: the whole `kvote.Run`, in which clusters count from 1.

    Example:
        >>> labels = kvote.KVote().fit(training).predict(new)
    """

    def __init__(
        self,
        k: int | dict[str, int] | None = None,
        settings: dict[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.k, self.settings, self.random_state = k, settings, random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster the rows of `X`. Missing values are allowed, and `y` is ignored."""
        values = validate_data(self, X, ensure_all_finite=False, ensure_min_samples=MIN_SAMPLES)
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        settings = {"k": self.k} | (self.settings or {})
        self.run_ = analyse(self._dataset(values, X), *discovery(settings), int(seed))
        table = self.run_.assignments
        self.labels_ = np.where(table["outlier"], -1, table["cluster"] - 1)
        self.n_clusters_ = self.run_.k
        return self

    def predict(self, X: ArrayLike) -> Ints:
        """The cluster of each row of `X`; -1 for a sample that is unlike every cluster."""
        check_is_fitted(self)
        values = validate_data(self, X, reset=False, ensure_all_finite=False)
        if self.n_clusters_ == 1 or self.run_.model is None:
            return np.zeros(len(values), int)
        clusters = classify_samples(self.run_.model, self._dataset(values, X))["cluster"]
        return pd.to_numeric(clusters, errors="coerce").fillna(0).to_numpy(int) - 1

    def _dataset(self, values: Floats, given: object) -> Dataset:
        samples = given.index if isinstance(given, pd.DataFrame) and given.index.is_unique else None
        return Dataset.from_frame(
            pd.DataFrame(values, samples, getattr(self, "feature_names_in_", None))
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

"""The geometry of one prepared matrix. Each part is computed when first used, and only once."""

from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from kvote.arrays import Floats, Ints
from kvote.geometry.registry import METRICS
from kvote.lazy import function_at

T = TypeVar("T")


class Geometry:
    """`saved` holds the samples x genes `values`, and any part that is already computed."""

    def __init__(self, saved: Mapping[str, Any], metric: str = "euclidean") -> None:
        self.metric = metric
        self._saved = saved
        self._memo: dict[Hashable, Any] = {}

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Share a result, such as a tree, between all the cells that need it."""
        if key not in self._memo:
            saved = isinstance(key, str) and key in self._saved
            self._memo[key] = self._saved[str(key)] if saved else compute()
        return self._memo[key]

    @cached_property
    def values(self) -> Floats:
        return self._saved["values"]

    @property
    def n_samples(self) -> int:
        return int(self.once("n_samples", lambda: len(self.values)))

    @property
    def n_distinct(self) -> int:
        def count() -> int:
            from kvote.geometry.distances import first_twins

            return len(set(first_twins(self.values)))

        return int(self.once("n_distinct", count))

    @property
    def distances(self) -> Floats:
        """Condensed: one entry for each pair of samples."""
        return self.once("distances", lambda: function_at(METRICS[self.metric])(self.values))

    @cached_property
    def square(self) -> Floats:
        from scipy.spatial.distance import squareform

        return squareform(self.distances)

    @property
    def coordinates(self) -> Floats:
        from kvote.geometry.coordinates import principal_coordinates

        return self.once("coordinates", lambda: principal_coordinates(self.values))

    @cached_property
    def _spectrum(self) -> tuple[Floats, Floats]:
        from kvote.geometry.graph import graph_spectrum

        return graph_spectrum(self.square)

    @property
    def eigenvalues(self) -> Floats:
        """Of the neighbour graph's normalised Laplacian, smallest first."""
        return self.once("eigenvalues", lambda: self._spectrum[0])

    @property
    def embedding(self) -> Floats:
        """The eigenvectors that go with `eigenvalues`."""
        return self.once("embedding", lambda: self._spectrum[1])

    def subset(self, rows: Ints) -> "Geometry":
        return Subset(self, rows)


class Subset(Geometry):
    """Some of the samples, reusing the distances and coordinates of the whole."""

    def __init__(self, whole: Geometry, rows: Ints) -> None:
        super().__init__({"n_samples": len(rows)}, whole.metric)
        self._whole, self._rows = whole, rows

    @cached_property
    def values(self) -> Floats:
        return self._whole.values[self._rows]

    @property
    def n_distinct(self) -> int:
        no_twins = self._whole.n_distinct == self._whole.n_samples
        return self.n_samples if no_twins else super().n_distinct

    @cached_property
    def square(self) -> Floats:
        return np.take(self._whole.square[self._rows], self._rows, axis=1)

    @property
    def distances(self) -> Floats:
        from scipy.spatial.distance import squareform

        return self.once("distances", lambda: squareform(self.square, checks=False))

    @property
    def coordinates(self) -> Floats:
        return self.once("coordinates", lambda: self._whole.coordinates[self._rows])

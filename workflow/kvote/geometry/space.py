"""The geometry of one prepared matrix. Each part is computed when first used, and only once."""

from collections.abc import Callable, Hashable, Mapping
from functools import cached_property, reduce
from typing import Any, TypeVar

import numpy as np

from kvote.arrays import Floats, Ints
from kvote.geometry.registry import METRICS
from kvote.lazy import function_at
from kvote.progress import tracked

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
    def twins(self) -> Ints:
        """A number for each sample, which identical samples share."""

        def find() -> Ints:
            from kvote.geometry.distances import first_twins

            return np.array(first_twins(self.values))

        return self.once("twins", find)

    @cached_property
    def distinct(self) -> Ints:
        """One row for each set of identical samples."""
        return np.unique(self.twins, return_index=True)[1]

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

    @property
    def views(self) -> Floats:
        from kvote.geometry.views import make_views

        return self.once("views", lambda: make_views(self.values, self.coordinates))

    @cached_property
    def _graphs(self) -> list[Floats]:
        """One for each view. Views are Euclidean, so any other metric has a single graph.

        Identical samples count once, or they would fill each other's neighbourhoods.
        """
        from kvote.geometry.graph import neighbour_graph
        from kvote.geometry.views import view_distances

        rows = self.distinct
        if self.metric != "euclidean":
            return [neighbour_graph(self.square[np.ix_(rows, rows)])]
        return [neighbour_graph(view_distances(it[rows])) for it in tracked(self.views, "graphs")]

    @property
    def eigenvalues(self) -> Floats:
        """A row for each graph, largest first."""
        from kvote.geometry.graph import spectrum

        def compute() -> Floats:
            return np.array([spectrum(graph)[0] for graph in tracked(self._graphs, "spectra")])

        return self.once("eigenvalues", compute)

    @property
    def embedding(self) -> Floats:
        """The leading eigenvectors of the graphs added together."""
        return self.once("embedding", lambda: self.pooled_spectrum()[1])

    def pooled_spectrum(self, count: int | None = None) -> tuple[Floats, Floats]:
        from kvote.geometry.graph import spectrum

        values, vectors = spectrum(reduce(np.add, self._graphs), count)
        return values, vectors[np.unique(self.twins, return_inverse=True)[1]]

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
    def twins(self) -> Ints:
        return self._whole.twins[self._rows]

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

    @property
    def views(self) -> Floats:
        return self._whole.views[:, self._rows]

"""The geometry of one prepared matrix. Each part is computed when first used, and only once."""

from collections.abc import Callable, Hashable
from functools import cached_property, reduce
from typing import Any, Self, TypeVar

import numpy as np
from scipy.spatial.distance import squareform
from sklearn import config_context
from sklearn.metrics import silhouette_samples

from kvote.arrays import Floats, Ints
from kvote.geometry.distances import METRICS, first_twins
from kvote.geometry.graph import (
    make_views,
    neighbour_graph,
    principal_coordinates,
    spectrum,
    view_distances,
)
from kvote.progress import tracked
from kvote.settings.protocol import MetricName

T = TypeVar("T")


class Geometry:
    """The distances, coordinates and graphs of `values`, a samples x genes matrix."""

    def __init__(self, values: Floats, metric: MetricName = "euclidean") -> None:
        self.values, self.metric, self.n_samples = values, metric, len(values)
        self._memo: dict[Hashable, Any] = {}

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Share a result, such as a tree, between all the cells that need it."""
        if key not in self._memo:
            self._memo[key] = compute()
        return self._memo[key]

    @cached_property
    def twins(self) -> Ints:
        """A number for each sample, which identical samples share."""
        return np.array(first_twins(self.values))

    @cached_property
    def distinct(self) -> Ints:
        """One row for each set of identical samples."""
        return np.unique(self.twins, return_index=True)[1]

    @cached_property
    def distances(self) -> Floats:
        """Condensed: one entry for each pair of samples."""
        return METRICS[self.metric](self.values)

    @cached_property
    def square(self) -> Floats:
        return squareform(self.distances)

    @cached_property
    def coordinates(self) -> Floats:
        return principal_coordinates(self.values)

    @cached_property
    def views(self) -> Floats:
        return make_views(self.values, self.coordinates)

    @cached_property
    def graphs(self) -> list[Floats]:
        """One for each view. Views are Euclidean, so any other metric has a single graph.

        Identical samples count once, or they would fill each other's neighbourhoods.
        """
        rows = self.distinct
        if self.metric != "euclidean":
            return [neighbour_graph(self.square[np.ix_(rows, rows)])]
        return [neighbour_graph(view_distances(it[rows])) for it in tracked(self.views, "graphs")]

    @cached_property
    def eigenvalues(self) -> Floats:
        """A row for each graph, largest first."""
        return np.array([spectrum(graph)[0] for graph in tracked(self.graphs, "spectra")])

    @cached_property
    def embedding(self) -> Floats:
        """The leading eigenvectors of the graphs added together."""
        vectors = spectrum(reduce(np.add, self.graphs))[1]
        return vectors[np.unique(self.twins, return_inverse=True)[1]]

    def silhouettes(self, labels: Ints) -> Floats:
        """Each sample's silhouette width; 0 for a sample alone in its cluster."""
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return silhouette_samples(self.square, labels, metric="precomputed")

    def subset(self, rows: Ints) -> "Geometry":
        return Subset(self, rows)

    def for_sharing(self, graph: bool) -> Self:
        """Compute what every job of the grid would, and drop what is only a step on the way."""
        _ = self.distinct, self.distances, self.coordinates
        if graph:
            _ = self.eigenvalues, self.embedding
        for bulky in ("graphs", "square"):
            vars(self).pop(bulky, None)
        return self


class Subset(Geometry):
    """Some of the samples, reusing the distances and coordinates of the whole."""

    def __init__(self, whole: Geometry, rows: Ints) -> None:
        self._whole, self._rows = whole, rows
        self.metric, self.n_samples, self._memo = whole.metric, len(rows), {}

    @cached_property
    def values(self) -> Floats:  # type: ignore[override]
        return self._whole.values[self._rows]

    @cached_property
    def twins(self) -> Ints:
        return self._whole.twins[self._rows]

    @cached_property
    def square(self) -> Floats:
        return np.take(self._whole.square[self._rows], self._rows, axis=1)

    @cached_property
    def distances(self) -> Floats:
        return squareform(self.square, checks=False)

    @cached_property
    def coordinates(self) -> Floats:
        return self._whole.coordinates[self._rows]

    @cached_property
    def views(self) -> Floats:
        return self._whole.views[:, self._rows]

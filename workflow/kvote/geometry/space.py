"""The geometry of one prepared matrix. Each part is computed when first used, and only once."""

from collections.abc import Callable, Hashable
from functools import cached_property, reduce
from typing import Any

import numpy as np
from scipy.spatial.distance import squareform
from sklearn import config_context
from sklearn.metrics import silhouette_samples

from kvote.arrays import Floats, Ints, row_blocks
from kvote.geometry.distances import METRICS, between, directions, first_duplicates
from kvote.geometry.graph import (
    leading_coordinates,
    make_views,
    neighbour_graph,
    principal_coordinates,
    shrink,
    spectrum,
    view_distances,
)
from kvote.geometry.sampling import density_weighted_sample
from kvote.progress import with_progress
from kvote.settings.protocol import MetricName


class Geometry:
    """The distances, coordinates and graphs of `values`, a samples x genes matrix.

    With more than `most` samples, whatever needs every pair is computed on a `subsample`.
    """

    def __init__(
        self, values: Floats, metric: MetricName = "euclidean", most: int | None = None
    ) -> None:
        self.values, self.metric, self.n_samples = values, metric, len(values)
        self.subsample_size = min(len(values), most or len(values))
        self._memo: dict[Hashable, Any] = {}

    @property
    def is_sampled(self) -> bool:
        return self.subsample_size < self.n_samples

    @cached_property
    def subsample_rows(self) -> Ints | slice:
        return (
            density_weighted_sample(self.coordinates, self.subsample_size)
            if self.is_sampled
            else slice(None)
        )

    @property
    def subsample(self) -> Geometry:
        return self._subsample if self.is_sampled else self

    @cached_property
    def _subsample(self) -> Geometry:
        rows = self.subsample_rows
        subsample = Geometry(self.values[rows], self.metric)
        subsample.coordinates, subsample.views = self.coordinates[rows], self.views[:, rows]
        return subsample

    @cached_property
    def nearest_in_subsample(self) -> Ints:
        """For each sample, the row of the subsample that is nearest to it."""
        points = self.coordinates if self.metric == "euclidean" else self.values
        subsample = points[self.subsample_rows]
        blocks = row_blocks(len(points), self.subsample_size, cells=1 << 22)
        return np.concatenate(
            [
                between(points[rows], subsample, self.metric).argmin(axis=1)
                for rows in with_progress(list(blocks), "placing samples")
            ]
        )

    def cached[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Share a result, such as a tree, between all the cells that need it."""
        if key not in self._memo:
            self._memo[key] = compute()
        return self._memo[key]

    @cached_property
    def duplicates(self) -> Ints:
        """A number for each sample, which identical samples share."""
        return np.array(first_duplicates(self.values))

    @cached_property
    def distinct(self) -> Ints:
        """One row for each set of identical samples."""
        return np.unique(self.duplicates, return_index=True)[1]

    @cached_property
    def distances(self) -> Floats:
        """Condensed: one entry for each pair of samples."""
        return METRICS[self.metric](self.values)

    @cached_property
    def square(self) -> Floats:
        return squareform(self.distances)

    @cached_property
    def coordinates(self) -> Floats:
        return self._project(self.values)

    @cached_property
    def views(self) -> Floats:
        return make_views(self.values, self.coordinates, self.subsample_size, self._project)

    def _project(self, values: Floats) -> Floats:
        return leading_coordinates(values) if self.is_sampled else principal_coordinates(values)

    @cached_property
    def graphs(self) -> list[Floats]:
        """One for each view. Views are Euclidean, so any other metric has a single graph.

        Identical samples count once, or they would fill each other's neighbourhoods.
        """
        rows = self.distinct
        if self.metric != "euclidean":
            return [neighbour_graph(self.square[np.ix_(rows, rows)])]
        return [
            neighbour_graph(view_distances(view[rows]))
            for view in with_progress(self.views, "graphs")
        ]

    @cached_property
    def shrunk_views(self) -> list[Geometry]:
        """The views as the graphs see them."""
        geometries = [Geometry(shrink(view)[self.duplicates]) for view in self.views]
        for geometry in geometries:
            geometry.coordinates = geometry.values  # a view is in principal coordinates already
        return geometries

    @cached_property
    def _spectra(self) -> list[tuple[Floats, Floats]]:
        return [spectrum(graph) for graph in with_progress(self.graphs, "spectra")]

    @cached_property
    def eigenvalues(self) -> Floats:
        """A row for each graph, largest first."""
        return np.array([values for values, _ in self._spectra])

    @cached_property
    def view_eigenvectors(self) -> Floats:
        """Graphs x samples x leading eigenvectors."""
        rows = np.unique(self.duplicates, return_inverse=True)[1]
        return np.array([vectors[rows] for _, vectors in self._spectra])

    @cached_property
    def eigenvectors(self) -> Floats:
        """The leading eigenvectors of the graphs added together."""
        vectors = spectrum(reduce(np.add, self.graphs))[1]
        return vectors[np.unique(self.duplicates, return_inverse=True)[1]]

    @cached_property
    def directions(self) -> Floats:
        """Coordinates of the samples scaled to length 1, which keep every cosine."""
        return np.transpose(np.linalg.qr(directions(self.values).T, mode="r"))

    def silhouettes(self, labels: Ints) -> Floats:
        """Each sample's silhouette width; 0 for a sample alone in its cluster."""
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return silhouette_samples(self.square, labels, metric="precomputed")

    def subset(self, rows: Ints) -> Geometry:
        return Subset(self, rows)


class Subset(Geometry):
    """Some of the samples, reusing the distances and coordinates of the whole."""

    def __init__(self, whole: Geometry, rows: Ints) -> None:
        self._whole, self._rows = whole, rows
        self.metric, self._memo = whole.metric, {}
        self.n_samples = self.subsample_size = len(rows)

    @cached_property
    def values(self) -> Floats:  # type: ignore[override]
        return self._whole.values[self._rows]

    @cached_property
    def duplicates(self) -> Ints:
        return self._whole.duplicates[self._rows]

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

    @cached_property
    def directions(self) -> Floats:
        return self._whole.directions[self._rows]

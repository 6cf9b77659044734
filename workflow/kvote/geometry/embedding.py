"""The embedding of the prepared samples: all that clustering and its tests see of the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from kvote.arrays import Floats, Ints, Texts
from kvote.geometry.sampling import require_memory_for_pairs
from kvote.geometry.space import Geometry
from kvote.prepare.pipeline import Preparation
from kvote.settings.protocol import MetricName, Preparing

LEAD_LAYER = "expression"


@dataclass(frozen=True, eq=False)
class Embedding:
    """Principal component scores by sample, with each layer's loadings.

    Attributes:
        samples: the id of each row.
        layers: each layer's prepared values, samples x features.
        subjects: a code for each sample's subject, if known.
        metric: the distance between samples.
        subsample_size: the most samples of which every pair is compared; None for all.
        precomputed: parts of the `geometry` and of its subsample, by their attributes' names.
    """

    samples: Texts
    layers: dict[str, Floats]
    subjects: Ints | None = None
    metric: MetricName = "euclidean"
    subsample_size: int | None = None
    precomputed: list[dict[str, Floats]] = field(default_factory=list)

    @cached_property
    def geometry(self) -> Geometry:
        """The distances, graphs and spectra of the samples, with the layers side by side."""
        geometry = Geometry(_side_by_side(self.layers), self.metric, self.subsample_size)
        if self.precomputed:
            vars(geometry).update(self.precomputed[0])
            vars(geometry.subsample).update(self.precomputed[1])
        return geometry

    @property
    def scores(self) -> Floats:
        """Samples x components, largest variance first."""
        return self.geometry.coordinates

    @cached_property
    def loadings(self) -> dict[str, Floats]:
        """For each layer, features x components. Stacked, they are orthonormal."""
        weights = self.scores / (self.scores**2).sum(axis=0).clip(1e-300)
        return {name: values.T @ weights for name, values in self.layers.items()}

    def project(self, layers: Mapping[str, Floats]) -> Floats:
        """The scores of new samples, whose layers were prepared as these were."""
        parts = [
            (layers[name] - values.mean(axis=0)) @ self.loadings[name]
            for name, values in self.layers.items()
        ]
        return np.sum(parts, axis=0)

    def refit(self, rows: Ints, values: Sequence[Floats] = ()) -> Self:
        """The embedding of these samples alone. `values` are any layers prepared again for them."""
        values = values or [layer[rows] for layer in self.layers.values()]
        return replace(
            self,
            samples=self.samples[rows],
            layers=dict(zip(self.layers, values, strict=True)),
            subjects=None if self.subjects is None else self.subjects[rows],
            precomputed=[],
        )

    def shared(self, with_graph: bool) -> Self:
        """A copy to save, holding what every job of the grid would otherwise compute again."""
        whole = ["coordinates"]
        if self.geometry.is_sampled:
            whole += ["views", "subsample_rows", "nearest_in_subsample"]
        pairwise = ["duplicates", "distances"]
        if with_graph:
            pairwise += ["views", "eigenvalues", "view_eigenvectors", "eigenvectors"]
        parts = (self.geometry, whole), (self.geometry.subsample, pairwise)
        precomputed = [{name: getattr(owner, name) for name in names} for owner, names in parts]
        return replace(self, precomputed=precomputed)


def embed(preparation: Preparation, settings: Preparing) -> Embedding:
    """The embedding that a protocol asks for, if this machine has the memory for it."""
    samples, layers = preparation.samples, {LEAD_LAYER: preparation.layer.prepared.values}
    size = None if settings.pairwise_samples == "all" else settings.pairwise_samples
    embedding = Embedding(samples.ids, layers, samples.subjects, settings.metric, size)
    remedy = "Set `pairwise_samples`, for example to 2000."
    require_memory_for_pairs(embedding.geometry.subsample_size, remedy)
    return embedding


def _side_by_side(layers: Mapping[str, Floats]) -> Floats:
    first, *others = layers.values()
    return np.hstack([first, *others]) if others else first

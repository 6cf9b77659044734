"""Cluster prototypes (centroids, medoids or metagenes), and the distances of samples to them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import nnls

from kvote.arrays import Bools, Floats, Ints
from kvote.geometry.distances import between
from kvote.settings.protocol import MetricName

Rule = MetricName | Literal["metagenes"]


@dataclass(frozen=True)
class Prototypes:
    """Made by `kvote.cluster.grid.fit_prototypes`. A sample belongs with the nearest.

    Attributes:
        rule: a metric, or `metagenes`, of which a sample is a non-negative mixture.
        centres: clusters x genes: centroids, medoids or metagenes.
        floor: for metagenes, what is subtracted from each gene to make it non-negative.
    """

    rule: Rule
    centres: Floats
    floor: Floats | None = None

    def subset_genes(self, columns: Bools | Ints) -> Prototypes:
        """Restrict the prototypes to some genes."""
        floor = None if self.floor is None else self.floor[columns]
        return Prototypes(self.rule, self.centres[:, columns], floor)

    def distances(self, samples: Floats) -> Floats:
        """Samples x clusters: the result of `between`, or one minus each metagene's share."""
        if self.rule != "metagenes":
            return between(samples, self.centres, self.rule)
        basis, triangle = np.linalg.qr(self.centres.T)
        projected = (samples - (0 if self.floor is None else self.floor)).clip(0) @ basis
        shares = np.array([nnls(triangle, row)[0] for row in projected]) * self.centres.sum(axis=1)
        return 1 - shares / shares.sum(axis=1, keepdims=True).clip(1e-300)

    def margins(self, distances: Floats, own: Ints) -> Floats:
        """Each sample's margin: 0 half way to another prototype, and 1 at or beyond its own.

        `own` holds each sample's column of `distances`.
        """
        separations = self.distances(self.centres + (0 if self.floor is None else self.floor))
        rows = np.arange(len(own))
        margins = (distances - distances[rows, own][:, None]) / separations[own].clip(1e-300)
        margins[rows, own] = 1
        return margins.min(axis=1).clip(0)

"""What stands for each cluster, and how near a sample is to it, as suits the method."""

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
        floor: for metagenes, what is taken from each gene to make it non-negative.
    """

    rule: Rule
    centres: Floats
    floor: Floats | None = None

    def on(self, columns: Bools | Ints) -> "Prototypes":
        """The same, for samples that have only these genes."""
        floor = None if self.floor is None else self.floor[columns]
        return Prototypes(self.rule, self.centres[:, columns], floor)

    def distances(self, samples: Floats) -> Floats:
        """Samples x clusters. As `between` gives them; for metagenes, one minus their shares."""
        if self.rule != "metagenes":
            return between(samples, self.centres, self.rule)
        basis, triangle = np.linalg.qr(self.centres.T)
        projected = (samples - (0 if self.floor is None else self.floor)).clip(0) @ basis
        shares = np.array([nnls(triangle, it)[0] for it in projected]) * self.centres.sum(axis=1)
        return 1 - shares / shares.sum(axis=1, keepdims=True).clip(1e-300)

    def margins(self, distances: Floats, own: Ints) -> Floats:
        """0 half way to a rival's prototype, and 1 at or beyond the sample's own.

        `own` holds each sample's column of `distances`.
        """
        gaps = self.distances(self.centres + (0 if self.floor is None else self.floor))
        rows = np.arange(len(own))
        leads = (distances - distances[rows, own][:, None]) / gaps[own].clip(1e-300)
        leads[rows, own] = 1
        return leads.min(axis=1).clip(0)

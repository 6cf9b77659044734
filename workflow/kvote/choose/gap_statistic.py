"""The gap statistic: how much tighter the clusters are than those of structureless data."""

import numpy as np
import pandas as pd

from kvote.arrays import group_means, random_stream
from kvote.cluster.grid import fit_cell
from kvote.geometry.space import Geometry
from kvote.indices.scores import COLUMNS
from kvote.progress import with_progress
from kvote.settings.protocol import AlgorithmName, Protocol


def gap_scores(
    geometry: Geometry, algorithm: AlgorithmName, seed: int, settings: Protocol
) -> pd.DataFrame:
    """The references' mean log W minus the data's, where W sums squared distances to centroids.

    References are uniform in the box that the principal components span. `error` is the standard
    error that Tibshirani's rule allows for.
    """

    def log_within(space: Geometry, replicate: int) -> list[float]:
        points, logs = space.coordinates, []
        for k in settings.ks:
            labels = fit_cell(space, algorithm, k, seed, settings, replicate).labels
            within = (
                0
                if labels is None
                else ((points - group_means(points, labels)[labels - 1]) ** 2).sum()
            )
            logs.append(np.log(within) if within > 1e-20 * (points**2).sum() else np.nan)
        return logs

    geometry = geometry.subsample
    points = geometry.coordinates
    references = []
    for replicate in with_progress(range(1, settings.gap_references + 1), f"gap for {algorithm}"):
        uniform = random_stream(seed, "gap", 0, replicate).uniform(
            points.min(0), points.max(0), points.shape
        )
        reference = Geometry(uniform)
        reference.coordinates = uniform
        references.append(log_within(reference, replicate))
    logs = pd.DataFrame(references)
    gaps = logs.mean().to_numpy() - log_within(geometry, 0)
    errors = logs.std().fillna(0) * np.sqrt(1 + 1 / len(logs))
    undefined = "undefined: no partition with any spread"
    rows = [
        (algorithm, k, "gap", gap, undefined if np.isnan(gap) else "")
        for k, gap in zip(settings.ks, gaps, strict=True)
    ]
    return pd.DataFrame(rows, columns=COLUMNS).assign(error=errors)

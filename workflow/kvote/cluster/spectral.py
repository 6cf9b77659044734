"""Spectral clustering: k-means on the leading eigenvectors of the shared-neighbour graph."""

import numpy as np

from kvote.arrays import Ints, Settings
from kvote.cluster.kmeans import best_fit, spread_start
from kvote.geometry.space import Geometry

STARTS = 10


def spectral(geometry: Geometry, k: int, rng: np.random.Generator, settings: Settings) -> Ints:
    points = geometry.embedding[:, :k]
    points = points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-12)
    starts = [
        spread_start(lambda rows: (2 - 2 * points[rows] @ points.T).clip(0), len(points), k, rng)
        for _ in range(STARTS)
    ]
    return best_fit(points, starts)

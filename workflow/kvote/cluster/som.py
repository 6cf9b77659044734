"""A self-organising map with k nodes in a line; each node's samples are a cluster."""

import numpy as np
from minisom import MiniSom

from kvote.arrays import Ints, Settings
from kvote.geometry.space import Geometry

PASSES = 10
FEWEST_STEPS = 400


def som(geometry: Geometry, k: int, rng: np.random.Generator, settings: Settings) -> Ints:
    points = geometry.coordinates
    n, dimensions = points.shape
    # The neighbourhood shrinks from one node to a third of one, and learning slows to a stop.
    grid = MiniSom(
        1,
        k,
        dimensions,
        sigma=1.0,
        learning_rate=0.5,
        decay_function="linear_decay_to_zero",
        random_seed=int(rng.integers(2**32)),
    )
    nodes = grid.get_weights()[0]
    nodes[:] = points[rng.choice(n, k, replace=False)]
    grid.train(points, max(FEWEST_STEPS, PASSES * n), random_order=True)
    return np.array([grid.winner(point)[1] for point in points])

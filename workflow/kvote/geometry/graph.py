"""The shared-neighbour graph and its spectrum."""

import numpy as np

from kvote.arrays import Floats


def graph_spectrum(square: Floats) -> tuple[Floats, Floats]:
    n = len(square)
    m = max(2, round(n**0.5))
    near = (square <= np.partition(square, m - 1, axis=1)[:, m - 1 : m]).astype(float)
    shared = near @ near.T
    weights = shared / (near.sum(1)[:, None] + near.sum(1) - shared)
    degree = weights.sum(axis=1) ** -0.5
    values, vectors = np.linalg.eigh(weights * degree * degree[:, None])
    return 1 - values[::-1][:101], vectors[:, ::-1][:, :101]

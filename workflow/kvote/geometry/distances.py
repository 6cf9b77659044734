"""Distances between the rows of a samples x genes matrix, in SciPy's condensed form.

Indices count tied distances, so each function keeps the ties of integer data and of identical
samples exact.
"""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata

from kvote.arrays import Floats, row_blocks
from kvote.errors import InputError
from kvote.settings.protocol import MetricName


def euclidean(values: Floats) -> Floats:
    n, genes = values.shape
    if genes <= 100 or n * n * genes < 5e7:
        return pdist(values)
    # A matrix product is far faster on wide data. Shifting by a sample, not by the mean,
    # keeps integers exact.
    shifted = values - values[0]
    squared = shifted @ shifted.T
    norms = squared.diagonal().copy()
    for rows in row_blocks(n, n):
        scale = norms[rows, None] + norms
        squared[rows] = scale - 2 * squared[rows]
        # The subtraction cancels for close pairs: take those from the values themselves.
        for row, close in enumerate(squared[rows] <= 1e-4 * scale, rows.start):
            squared[row, close] = np.square(values[close] - values[row]).sum(axis=1)
    condensed = _condense(squared, values)
    return np.sqrt(condensed, out=condensed)


def manhattan(values: Floats) -> Floats:
    return pdist(values, "cityblock")


def pearson(values: Floats) -> Floats:
    """One minus the correlation of two samples across genes."""
    if (np.ptp(values, axis=1) == 0).any():
        raise InputError(
            "A sample has the same value for every gene, so it has no correlation with the "
            "others. Remove it, or use the euclidean or manhattan metric."
        )
    centred = values - values.mean(axis=1, keepdims=True)
    square = centred @ centred.T
    norms = square.diagonal().copy()
    for rows in row_blocks(len(square), len(square)):
        square[rows] = np.clip(1 - square[rows] / np.sqrt(norms[rows, None] * norms), 0, 2)
    return _condense(square, values)


def spearman(values: Floats) -> Floats:
    """One minus the correlation of two samples' gene ranks."""
    return pearson(rankdata(values, axis=1))


def first_twins(values: Floats) -> list[int]:
    """For each row, the first row that is identical to it."""
    seen: dict[bytes, int] = {}
    return [seen.setdefault((row + 0.0).tobytes(), i) for i, row in enumerate(values)]


def _condense(square: Floats, values: Floats) -> Floats:
    """Condense, first giving identical samples identical distances whatever the rounding."""
    for row, twin in enumerate(first_twins(values)):
        if twin != row:
            square[row] = square[twin]
            square[:, row] = square[:, twin]
    return squareform(square, checks=False)


METRICS: dict[MetricName, Callable[[Floats], Floats]] = {
    "euclidean": euclidean,
    "manhattan": manhattan,
    "pearson": pearson,
    "spearman": spearman,
}

"""Distances between the rows of a samples x genes matrix, in SciPy's condensed form.

Indices count tied distances, so each function keeps the ties of integer data and of identical
samples exact.
"""

from collections.abc import Callable
from functools import partial
from hashlib import sha1

import numpy as np
from scipy.spatial.distance import cdist, pdist, squareform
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


def angular(metric: MetricName, values: Floats) -> Floats:
    """One minus the cosine of two samples, or their Pearson or Spearman correlation."""
    points = _for_cosine(values, metric)
    square = points @ points.T
    norms = square.diagonal().copy()
    if not (norms > 1e-24 * np.einsum("ij,ij->i", values, values)).all():
        raise InputError(
            f"A sample has the same value for every gene, so it has no `{metric}` distance from "
            "the others. Remove it, or use the euclidean or manhattan metric."
        )
    for rows in row_blocks(len(square), len(square)):
        square[rows] = np.clip(1 - square[rows] / np.sqrt(norms[rows, None] * norms), 0, 2)
    return _condense(square, values)


def directions(values: Floats, metric: MetricName = "cosine") -> Floats:
    """Rows of length 1, whose products are the cosines or correlations of an angular metric."""
    points = _for_cosine(values, metric)
    return points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-300)


def between(rows: Floats, others: Floats, metric: MetricName) -> Floats:
    """The distance from each of `rows` to each of `others`; squared, unless it is angular."""
    if metric == "manhattan":
        return cdist(rows, others, "cityblock") ** 2
    if metric == "euclidean":
        norms = np.einsum("ij,ij->i", rows, rows)[:, None] + np.einsum("ij,ij->i", others, others)
        return (norms - 2 * (rows @ others.T)).clip(0)
    return (1 - directions(rows, metric) @ directions(others, metric).T).clip(0)


def _for_cosine(values: Floats, metric: MetricName) -> Floats:
    """Rank and centre the rows as needed, so that their cosine is the metric's correlation."""
    points = rankdata(values, axis=1) if metric == "spearman" else values
    return points if metric == "cosine" else points - points.mean(axis=1, keepdims=True)


def first_duplicates(values: Floats) -> list[int]:
    """For each row, the first row that is identical to it."""
    seen: dict[bytes, int] = {}
    return [seen.setdefault(sha1(row + 0.0).digest(), i) for i, row in enumerate(values)]


def _condense(square: Floats, values: Floats) -> Floats:
    """Condense, first giving identical samples identical distances whatever the rounding."""
    for row, original in enumerate(first_duplicates(values)):
        if original != row:
            square[row] = square[original]
            square[:, row] = square[:, original]
    return squareform(square, checks=False)


METRICS: dict[MetricName, Callable[[Floats], Floats]] = {
    "euclidean": euclidean,
    "manhattan": partial(pdist, metric="cityblock"),
    "pearson": partial(angular, "pearson"),
    "spearman": partial(angular, "spearman"),
    "cosine": partial(angular, "cosine"),
}

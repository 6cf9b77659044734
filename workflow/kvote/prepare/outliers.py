"""Samples that are failed measurements, not subtypes."""

import numpy as np

from kvote.arrays import Bools, Floats, row_blocks

REACH = 1.75


def empty_samples(raw: Floats) -> Bools:
    """Those with under a fifth as many values as the typical sample, or with only zeros."""
    is_finite = np.isfinite(raw)
    counts = is_finite.sum(axis=1)
    only_zeros = ~np.any(raw, axis=1, where=is_finite) & (raw.shape[1] >= 20)
    return (counts < np.median(counts) / 5) | (counts == 0) | only_zeros


def isolated_samples(values: Floats) -> Bools:
    """Those far from their second-nearest distinct neighbour, so a class of three is safe.

    Far is 1.75 times the upper quartile of that distance over all samples.
    """
    norms = np.einsum("ij,ij->i", values, values)
    reach = np.empty(len(values))
    for rows in row_blocks(len(values), len(values), cells=1 << 23):
        squares = norms[rows, None] + norms - 2 * (values[rows] @ values.T)
        squares[squares <= 1e-9 * norms.max()] = np.inf
        reach[rows] = np.sqrt(np.partition(squares, 1, axis=1)[:, 1])
    return np.isfinite(reach) & (reach > REACH * np.quantile(reach, 0.75, method="lower"))

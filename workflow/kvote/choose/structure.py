"""Whether samples vary in a way that is more than noise: `continuous` as against `none`."""

import numpy as np
from scipy.special import stdtr

from kvote.arrays import Floats

MAX_VALUES = 20_000_000  # a larger matrix gives up its least variable genes, never a sample
SCALED_DIRECTIONS = 2  # centring and scaling a sample tie its halves together, even in noise


def has_structure(values: Floats, alpha: float) -> bool:
    """Whether samples that are alike in one half of the genes are also alike in the other.

    The cosine similarities of all pairs of samples are correlated between the halves, as in the
    distance correlation t-test of Szekely and Rizzo 2013. `values` is samples x genes.
    """
    n, genes = values.shape
    if n < 4 or genes < 2:
        return False
    if values.size > MAX_VALUES:
        variances = np.einsum("ij,ij->j", values, values, dtype=float) / n - values.mean(0) ** 2
        values = values[:, np.sort(np.argsort(-variances)[: max(2, MAX_VALUES // n)])]
    centred = np.subtract(values, np.median(values, axis=0), dtype=float)
    first, second = (
        half / np.linalg.norm(half, axis=1, keepdims=True).clip(1e-12)
        for half in (centred[:, ::2], centred[:, 1::2])
    )
    scale = np.sqrt(max(_covariance(first, first) * _covariance(second, second), 1e-24))
    r = _covariance(first, second) / scale - SCALED_DIRECTIONS / (genes / 2)
    freedom = n * (n - 3) / 2 - 1
    return bool(stdtr(freedom, -r * np.sqrt(freedom / max(1 - r**2, 1e-12))) < alpha)


def _covariance(first: Floats, second: Floats) -> float:
    """The summed products of two sets of similarities, each less its samples' own means.

    This is U-centring, without a matrix of samples x samples unless that is the smaller one.
    """
    n, genes = first.shape
    if n < genes:
        products = ((first @ first.T) * (second @ second.T)).sum()
    else:
        products = ((first.T @ second) ** 2).sum()
    diagonals = [(half**2).sum(axis=1) for half in (first, second)]
    first_sums = first @ first.sum(axis=0) - diagonals[0]
    second_sums = second @ second.sum(axis=0) - diagonals[1]
    return float(
        products
        - diagonals[0] @ diagonals[1]
        - 2 * first_sums @ second_sums / (n - 2)
        + first_sums.sum() * second_sums.sum() / ((n - 1) * (n - 2))
    )

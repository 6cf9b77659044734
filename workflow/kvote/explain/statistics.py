"""Tests of clusters against an annotation, and the correction for making many of them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import chdtrc

SIGNIFICANT = 0.05
RANDOM_TABLES = 9_999
RANDOM_TABLES_IF_LARGE = 1_999
LARGE_TABLE = 200


class Outcome(NamedTuple):
    """A test's result. `strength` runs from 0 (unrelated) to 1 (one determines the other)."""

    test: str
    statistic: float
    strength: float
    p_value: float


def false_discovery_rates(p_values: ArrayLike) -> NDArray[np.float64]:
    """Benjamini and Hochberg's (1995) adjusted p-values. NaN stays NaN and is not counted."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))][::-1]
    rates = np.full(len(p), np.nan)
    rates[order] = np.minimum.accumulate(p[order] * len(order) / np.arange(len(order), 0, -1))
    return rates


def kruskal_wallis(values: ArrayLike, groups: ArrayLike) -> Outcome:
    """Kruskal-Wallis test, corrected for ties. The strength is the square root of H / (n - 1)."""
    ranks = pd.Series(np.asarray(values)).rank()
    centred = (ranks - ranks.mean()).groupby(np.asarray(groups))
    statistic = float((centred.sum() ** 2 / centred.size()).sum() / ranks.var())
    strength = (statistic / (len(ranks) - 1)) ** 0.5
    return Outcome("Kruskal-Wallis", statistic, strength, chdtrc(centred.ngroups - 1, statistic))


def chi_squared(counts: NDArray[np.int64]) -> Outcome:
    """Pearson's test of independence, without continuity correction. The strength is Cramér's V.

    If any expected count is below 5, the p-value comes from random tables with the same margins.
    """
    expected = expected_counts(counts)
    statistic = float(((counts - expected) ** 2 / expected).sum())
    strength = (statistic / counts.sum() / (min(counts.shape) - 1)) ** 0.5
    if expected.min() >= 5:
        freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
        return Outcome("chi-squared", statistic, strength, chdtrc(freedom, statistic))
    by_chance = _random_statistics(counts)
    p_value = (1 + np.count_nonzero(by_chance >= statistic - 1e-9)) / (1 + len(by_chance))
    return Outcome("chi-squared, simulated", statistic, strength, p_value)


def expected_counts(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """The counts that independent rows and columns would give."""
    return np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()


def _random_statistics(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Pearson's statistic for random tables, all filled together one cell at a time.

    Sorted margins and a fixed seed make the result independent of the labels' names and order.
    """
    rows, columns = np.sort(counts.sum(axis=1)), np.sort(counts.sum(axis=0))
    tables = RANDOM_TABLES if counts.size <= LARGE_TABLE else RANDOM_TABLES_IF_LARGE
    random = np.random.default_rng(0)
    unplaced = np.tile(columns[:, None], tables)
    statistics = np.zeros(tables)
    for row in rows:
        wanted, later = np.full(tables, row), unplaced.sum(axis=0)
        for available, expected in zip(unplaced, row * columns / rows.sum(), strict=True):
            later -= available
            cell = random.hypergeometric(available, later, wanted)
            available -= cell
            wanted -= cell
            statistics += (cell - expected) ** 2 / expected
    return statistics

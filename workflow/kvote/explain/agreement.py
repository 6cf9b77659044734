"""How well partitions agree with known classes."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from kvote.choose.agreement import adjusted_rand

AGREEMENT_COLUMNS = ["algorithm", "k", "sizes", "ari", "ami", "circular"]
CONTINGENCY_COLUMNS = ["k", "cluster", "class", "samples"]


def cross_counts(a: ArrayLike, b: ArrayLike) -> NDArray[np.int64]:
    """Count the samples for each pair of labels. Rows and columns are in sorted label order."""
    rows, row_labels = pd.factorize(np.asarray(a), sort=True)
    columns, column_labels = pd.factorize(np.asarray(b), sort=True)
    shape = len(row_labels), len(column_labels)
    return np.bincount(rows * shape[1] + columns, minlength=math.prod(shape)).reshape(shape)


def adjusted_mutual_information(a: ArrayLike, b: ArrayLike) -> float:
    """Mutual information corrected for chance and scaled by the mean of the two entropies.

    It is 1 for the same grouping and near 0 for unrelated ones (Vinh, Epps and Bailey 2010).
    """
    counts = cross_counts(a, b)
    if np.count_nonzero(counts) == min(counts.shape) == max(counts.shape):
        return 1.0
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)
    entropies = _entropy(rows) + _entropy(columns)
    chance = _expected_information(rows, columns)
    return (entropies - _entropy(counts) - chance) / (entropies / 2 - chance)


def _entropy(counts: NDArray[np.int64]) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log(shares))


def _expected_information(rows: NDArray[np.int64], columns: NDArray[np.int64]) -> float:
    """Mean mutual information over all tables with these margins: each cell is hypergeometric."""
    n = int(rows.sum())
    log_factorial = np.array([math.lgamma(i + 1) for i in range(n + 1)])

    def log_choose(total: ArrayLike, chosen: ArrayLike) -> NDArray[np.float64]:
        rest = np.subtract(total, chosen)
        return (
            log_factorial[np.asarray(total)]
            - log_factorial[np.asarray(chosen)]
            - log_factorial[rest]
        )

    expected = 0.0
    for row in rows:
        cell, column = np.meshgrid(np.arange(1, min(row, columns.max()) + 1), columns)
        possible = (cell <= column) & (row - cell <= n - column)
        cell, column = cell[possible], column[possible]
        chance = log_choose(column, cell) + log_choose(n - column, row - cell) - log_choose(n, row)
        expected += np.exp(chance) @ (cell / n * np.log(n * cell / (row * column)))
    return float(expected)


def compare(clusters: pd.Series, classes: pd.Series | None) -> tuple[str, float, float]:
    """A partition's sizes (as "44/18"), adjusted Rand index and adjusted mutual information.

    Both series are indexed by sample. Samples of unknown class count only towards the sizes, and
    the two scores are NaN unless at least two classes are present.
    """
    sizes = "/".join(map(str, clusters.value_counts()))
    known = pd.Series() if classes is None else classes.reindex(clusters.index).dropna()
    if known.nunique() < 2:
        return sizes, math.nan, math.nan
    a, b = clusters[known.index].to_numpy(), pd.factorize(known)[0]
    return sizes, adjusted_rand(a, b), adjusted_mutual_information(a, b)


def partition_agreement(
    partitions: pd.DataFrame, classes: pd.Series | None, circular: bool
) -> pd.DataFrame:
    """One row for each partition of a (sample, algorithm, k, cluster) table.

    `classes` is indexed by sample. `circular` says that those classes chose the genes.
    """
    cells = partitions.set_index("sample").groupby(["algorithm", "k"], sort=False)["cluster"]
    rows = [(*cell, *compare(clusters, classes), circular) for cell, clusters in cells]
    return pd.DataFrame(rows, columns=AGREEMENT_COLUMNS)


def contingency_table(splits: pd.DataFrame, classes: pd.Series | None) -> pd.DataFrame:
    """The samples of each class in each cluster of `splits` (samples x k), omitting zeros."""
    if classes is None:
        return pd.DataFrame(columns=CONTINGENCY_COLUMNS)
    long = splits.melt(var_name="k", value_name="cluster", ignore_index=False)
    long["class"] = long.index.map(classes)
    return long.groupby(["k", "cluster", "class"]).size().reset_index(name="samples")

"""Scores by which genes are chosen without known classes. A higher score is better."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from kvote.arrays import Floats, Ints, row_blocks
from kvote.progress import with_progress

ATC_SIZE = 1000  # partner genes, and as many samples: they give a mean correlation to about 0.01
MAX_PCA_SAMPLES = 2000  # their Gram matrix takes a few seconds
MAX_COMPONENTS = 20  # twice as many as the clusters of the default grid can span


@dataclass(frozen=True)
class Scaled:
    """A lazy view of some rows of a matrix, with each sample standardised."""

    values: Floats
    rows: Ints
    centre: float = 0.0
    spreads: Floats | None = None  # for every row of `values`
    offsets: Floats | None = None  # likewise; they are subtracted first

    def genes(self, columns: Ints) -> Floats:
        block = np.empty((len(self.rows), len(columns)))
        first, end = columns.min(), columns.max() + 1
        for rows in row_blocks(len(block), end - first):
            block[rows] = self.values[self.rows[rows], first:end].take(columns - first, axis=1)
        if self.offsets is not None:
            block -= self.offsets[self.rows, None]
        block -= self.centre
        if self.spreads is not None:
            block /= self.spreads[self.rows, None]
        return block

    def blocks(self, columns: Ints) -> Iterator[Floats]:
        parts = list(row_blocks(len(columns), len(self.rows), cells=1 << 21))
        return (self.genes(columns[part]) for part in with_progress(parts, "Ranking genes"))

    def first(self, count: int) -> Scaled:
        """A random subsample, since the rows are in canonical (hashed) order."""
        return replace(self, rows=self.rows[:count])


Ranking = Callable[[Scaled, Ints], Floats]


def variances(data: Scaled, columns: Ints) -> Floats:
    return np.concatenate([block.var(axis=0) for block in data.blocks(columns)])


def median_deviations(data: Scaled, columns: Ints) -> Floats:
    deviations = (np.abs(block - np.median(block, axis=0)) for block in data.blocks(columns))
    return np.concatenate([np.median(block, axis=0) for block in deviations])


def mean_correlations(data: Scaled, columns: Ints) -> Floats:
    """The ATC of cola: a gene's mean absolute correlation with other genes."""
    data = data.first(ATC_SIZE)
    partners = _unit_columns(data.genes(columns[:ATC_SIZE]))
    sums = np.concatenate(
        [
            np.abs(_unit_columns(block[:, part]).T @ partners).sum(axis=1)
            for block in data.blocks(columns)
            for part in row_blocks(block.shape[1], ATC_SIZE, cells=1 << 21)
        ]
    )
    is_partner = np.arange(len(columns)) < ATC_SIZE
    return (sums - is_partner).clip(0) / (partners.shape[1] - is_partner).clip(1)


def loadings(data: Scaled, columns: Ints) -> Floats:
    """The fraction of each gene's variance on the principal components that exceed noise.

    Including noise components would select the genes that make those components look real.
    """
    data = data.first(MAX_PCA_SAMPLES)
    axes = leading_axes(data.blocks(columns), len(data.rows) - 1)
    blocks = map(_unit_columns, data.blocks(columns))
    return np.concatenate([((axes.T @ block) ** 2).sum(axis=0) for block in blocks])


def leading_axes(blocks: Iterable[Floats], dof: int) -> Floats:
    """The principal axes (samples x components) of standardised genes that exceed noise.

    An eigenvalue must pass the Marchenko-Pastur upper edge by 10%. The edge is recomputed for each
    component from the variance that the stronger ones leave. `dof` is the degrees of freedom.
    """
    gram, n_genes = np.zeros(()), 0
    for block in map(_unit_columns, blocks):
        gram, n_genes = gram + block @ block.T, n_genes + block.shape[1]
    eigenvalues, axes = (np.flip(array, axis=-1) for array in np.linalg.eigh(gram))
    dof_left = dof - np.arange(min(MAX_COMPONENTS, dof // 2, n_genes // 2))
    noise = eigenvalues[::-1].cumsum()[::-1][: len(dof_left)] / dof_left
    edges = 1.1 * noise * (1 + np.sqrt(dof_left / n_genes)) ** 2
    return axes[:, : np.cumprod(eigenvalues[: len(dof_left)] > edges).sum()]


def _unit_columns(values: Floats) -> Floats:
    centred = values - values.mean(axis=0)
    return centred / np.linalg.norm(centred, axis=0).clip(1e-9)

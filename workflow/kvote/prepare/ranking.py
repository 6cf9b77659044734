"""Scores by which genes are chosen without known classes. A higher score is better."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from kvote.arrays import Floats, Ints, row_blocks
from kvote.progress import with_progress

PARTNERS = 1000  # genes, and as many samples: they give a mean correlation to about 0.01
DECOMPOSED = 2000  # samples; their products take a few seconds
COMPONENTS = 20  # twice what the usual grid's clusters can span


@dataclass(frozen=True)
class Scaled:
    """Some rows of a matrix with each sample standardised, read a few genes at a time."""

    values: Floats
    rows: Ints
    centre: float = 0.0
    spreads: Floats | None = None  # for every row of `values`

    def genes(self, columns: Ints) -> Floats:
        some = np.empty((len(self.rows), len(columns)))
        first, end = columns.min(), columns.max() + 1
        for rows in row_blocks(len(some), end - first):
            some[rows] = self.values[self.rows[rows], first:end].take(columns - first, axis=1)
        some -= self.centre
        if self.spreads is not None:
            some /= self.spreads[self.rows, None]
        return some

    def blocks(self, columns: Ints) -> Iterator[Floats]:
        parts = list(row_blocks(len(columns), len(self.rows), cells=1 << 21))
        return (self.genes(columns[it]) for it in with_progress(parts, "Ranking genes"))

    def first(self, count: int) -> "Scaled":
        """In canonical order, the first samples are a random draw."""
        return Scaled(self.values, self.rows[:count], self.centre, self.spreads)


Ranking = Callable[[Scaled, Ints], Floats]


def variances(data: Scaled, columns: Ints) -> Floats:
    return np.concatenate([block.var(axis=0) for block in data.blocks(columns)])


def median_deviations(data: Scaled, columns: Ints) -> Floats:
    scores = (np.median(np.abs(it - np.median(it, axis=0)), axis=0) for it in data.blocks(columns))
    return np.concatenate(list(scores))


def mean_correlations(data: Scaled, columns: Ints) -> Floats:
    """The ATC of cola: a gene's mean absolute correlation with other genes."""
    data = data.first(PARTNERS)
    partners = _unit(data.genes(columns[:PARTNERS]))
    sums = np.concatenate(
        [
            np.abs(_unit(block[:, part]).T @ partners).sum(axis=1)
            for block in data.blocks(columns)
            for part in row_blocks(block.shape[1], PARTNERS, cells=1 << 21)
        ]
    )
    is_partner = np.arange(len(columns)) < PARTNERS
    return (sums - is_partner).clip(0) / (partners.shape[1] - is_partner).clip(1)


def loadings(data: Scaled, columns: Ints) -> Floats:
    """The share of each gene's variance on the principal components that stand above noise.

    Noise's components would choose the genes that make them look real.
    """
    data = data.first(DECOMPOSED)
    axes = leading_axes(data.blocks(columns), len(data.rows) - 1)
    return np.concatenate([((axes.T @ _unit(it)) ** 2).sum(axis=0) for it in data.blocks(columns)])


def leading_axes(blocks: Iterable[Floats], freedom: int) -> Floats:
    """Samples x components: those of the standardised genes in `blocks` that stand above noise.

    Noise's eigenvalues end at the edge of Marchenko and Pastur's law; a tenth more allows for
    chance. Noise is what the stronger components leave, so the edge is lowered past each in turn.
    """
    products, genes = np.zeros(()), 0
    for block in map(_unit, blocks):
        products, genes = products + block @ block.T, genes + block.shape[1]
    sizes, axes = (np.flip(it, axis=-1) for it in np.linalg.eigh(products))
    left = freedom - np.arange(min(COMPONENTS, freedom // 2, genes // 2))
    noise = sizes[::-1].cumsum()[::-1][: len(left)] / left
    edges = 1.1 * noise * (1 + np.sqrt(left / genes)) ** 2
    return axes[:, : np.cumprod(sizes[: len(left)] > edges).sum()]


def _unit(values: Floats) -> Floats:
    centred = values - values.mean(axis=0)
    return centred / np.linalg.norm(centred, axis=0).clip(1e-9)

"""Genes that set each cluster apart: from all other samples, or from its siblings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr
from scipy.stats import fisher_exact

from kvote.arrays import Bools, Floats, Ints, Matrix, Texts, one_hot, row_blocks
from kvote.errors import InputError, listing
from kvote.explain.associations import ALPHA, false_discovery_rates
from kvote.genes.identity import resolve
from kvote.prepare.layer import Layer
from kvote.prepare.scale import CYCLES

LISTED = 100  # genes in each direction
HEATMAP_GENES = 36  # as many as can be read on a page
HEATMAP_SAMPLES = 500
# As a share of the offset added before the log. It keeps an absent gene's fold change finite.
PSEUDOCOUNT = 0.001


class Contrasts(NamedTuple):
    """Each cluster against some other samples. Every array is clusters x genes."""

    difference: Floats
    log2_fold_change: Floats
    effect_size: Floats
    t: Floats
    p_value: Floats
    fdr: Floats

    def count_higher(self) -> list[int]:
        """For each cluster, how many genes are significantly higher in it."""
        return ((self.fdr < ALPHA) & (self.t > 0)).sum(axis=1).tolist()


@dataclass(frozen=True)
class ClusterSums:
    """Sums over each cluster (clusters x genes), from which every contrast follows."""

    sizes: Floats
    values: Floats
    squares: Floats
    amounts: Floats | None  # of the values before their log, if kvote took it
    pseudocount: float
    is_log: bool  # whether differences are log2 fold changes
    mutated: Floats | None = None  # the samples with a 1, if the values are calls of 0 and 1
    has_others: bool = False  # whether the first row is of samples in no cluster

    @classmethod
    def of(cls, layer: Layer, labels: Ints) -> ClusterSums:
        members, values = one_hot(labels).T, layer.cleaned.values
        sums, squares, amounts = np.zeros((3, len(members), values.shape[1]))
        for genes in row_blocks(values.shape[1], len(values), cells=1 << 21):
            block = values[:, genes].astype(float)
            block -= block[0].copy()  # so that a constant gene becomes exactly zero
            sums[:, genes], squares[:, genes] = members @ block, members @ block**2
            if (unlogged := layer.unlogged(genes)) is not None:
                amounts[:, genes] = members @ unlogged
        transform = layer.recipe.transform
        is_binary = layer.recipe.scale == "calls" and values.min() >= 0 and values.max() <= 1
        return cls(
            members.sum(axis=1, keepdims=True),
            sums,
            squares,
            amounts if transform.log else None,
            PSEUDOCOUNT * transform.offset,
            transform.log or layer.recipe.scale in ("log", *CYCLES),
            members @ (values > 0.5) if is_binary else None,
            bool(labels.min() == 0),
        )

    def of_clusters(self) -> ClusterSums:
        """Without the samples whose label is 0."""
        sums: dict[str, Any] = {
            name: part[self.has_others :]
            for name, part in vars(self).items()
            if isinstance(part, np.ndarray)
        }
        return replace(self, **sums, has_others=False)

    def contrast(self, families: Ints) -> Contrasts:
        """Student's t-test and Cohen's d of each cluster against those with its code in `families`.

        False discovery rates are over one cluster's genes. A cluster without siblings, or a
        constant gene, gets NaN. Mutations get the p-value of Fisher's exact test.
        """
        others = (families[:, None] == families) - np.eye(len(families))
        inside, outside = self.sizes, others @ self.sizes
        with np.errstate(divide="ignore", invalid="ignore"):
            own, rest = self.values / inside, others @ self.values / outside
            total = self.squares + others @ self.squares
            within = total - inside * own**2 - outside * rest**2
            within[within < 1e-12 * total] = 0
            freedom, difference = inside + outside - 2, own - rest
            if self.is_log:  # single precision leaves this much of a sample's offset behind
                difference[np.abs(difference) < 1e-6] = 0
            effect_size = difference / np.sqrt(within / freedom)
            t = effect_size * np.sqrt(inside * outside / (inside + outside))
            if self.amounts is not None:  # the log's offset would shrink the fold change
                own, rest = self.amounts / inside, others @ self.amounts / outside
                difference = np.log2((own + self.pseudocount) / (rest + self.pseudocount))
        p_value = 2 * stdtr(freedom, -np.abs(t))
        if self.mutated is not None:
            exact = _fisher(self.mutated, inside, others @ self.mutated, outside)
            p_value = np.where(np.isnan(p_value), np.nan, exact)
        fdr = np.array([false_discovery_rates(row) for row in p_value])
        fold_change = difference if self.is_log else np.full_like(t, np.nan)
        return Contrasts(difference, fold_change, effect_size, t, p_value, fdr)


def _fisher(inside: Floats, n_inside: Floats, outside: Floats, n_outside: Floats) -> Floats:
    """Two-sided p-values. Most genes share their table with others, so each is tested once."""
    tables = np.stack([inside, n_inside - inside, outside, n_outside - outside], axis=-1)
    distinct, places = np.unique(
        tables.reshape(-1, 4).round().astype(int), axis=0, return_inverse=True
    )
    p_values = np.array([fisher_exact(table.reshape(2, 2)).pvalue for table in distinct])
    return p_values[places].reshape(inside.shape)


def regress(layer: Layer, scores: Floats) -> Contrasts:
    """Each gene's slope on each column of `scores`, which have mean 0 and deviation 1.

    The effect size is the correlation. Arrays are columns x genes.
    """
    values, n = layer.cleaned.values, len(scores)
    slopes, deviations = np.empty((scores.shape[1], values.shape[1])), np.empty(values.shape[1])
    for genes in row_blocks(values.shape[1], n, cells=1 << 21):
        block = values[:, genes].astype(float)
        slopes[:, genes], deviations[genes] = scores.T @ block / n, block.std(axis=0)
    r = (slopes / np.where(deviations > 1e-9, deviations, np.nan)).clip(-1, 1)
    t = r * np.sqrt((n - 2) / (1 - r**2).clip(1e-12))
    p_value = 2 * stdtr(n - 2, -np.abs(t))
    fdr = np.array([false_discovery_rates(row) for row in p_value])
    return Contrasts(slopes, np.full_like(t, np.nan), r, t, p_value, fdr)


def contrast_scores(scores: Floats, labels: Ints) -> Contrasts:
    """Each cluster against the rest, for samples x scores of any kind."""
    members = one_hot(labels).T
    sizes = members.sum(axis=1, keepdims=True)
    sums = ClusterSums(sizes, members @ scores, members @ scores**2, None, 0, is_log=False)
    return sums.contrast(np.zeros(len(members), int))


def dominant_genes(sums: ClusterSums, layer: Layer, family: Bools, most: int, share: float) -> Ints:
    """The few genes, if `most` are enough, that hold `share` of the variance between siblings.

    Genes count as they did in the clustering: not at all if excluded, and equally if rescaled.
    """
    if family.sum() < 2:
        return np.zeros(0, int)
    sizes, values = sums.sizes[family], sums.values[family]
    explained = (values**2 / sizes).sum(axis=0)
    between = explained - values.sum(axis=0) ** 2 / sizes.sum()
    noise = (sums.squares[family].sum(axis=0) - explained) / max(1, int(sizes.sum()) - len(sizes))
    # Only differences well beyond chance count, or thousands of noisy genes would dilute them.
    clear = between * (between > 4 * len(sizes) * noise)
    clear *= np.isin(np.arange(len(clear)), layer.eligible)
    if (layer.recipe.normalisation.spread != 1).any():
        clear /= layer.recipe.variances.clip(1e-300)
    best = _highest(clear, most)
    enough = np.flatnonzero(clear[best].cumsum() > share * clear.sum())
    return best[: enough[0] + 1] if len(enough) else best[:0]


def marker_table(matrix: Matrix, contrasts: Contrasts) -> pd.DataFrame:
    """For each cluster, the genes most raised and then those most lowered, by effect size."""
    picks = [
        (row, direction, rank, gene)
        for row, effects in enumerate(contrasts.effect_size)
        for direction, signed in (("higher", effects), ("lower", -effects))
        for rank, gene in enumerate(_highest(signed, LISTED), 1)
    ]
    table = pd.DataFrame(picks, columns=["cluster", "direction", "rank", "gene"])
    rows, genes = table["cluster"].to_numpy(int), table["gene"].to_numpy(int)
    return table.assign(
        cluster=rows + 1,
        gene=matrix.genes[genes],
        symbol=matrix.symbols[genes],
        description=matrix.descriptions[genes],
        **{name: array[rows, genes] for name, array in contrasts._asdict().items() if name != "t"},
    )


def gene_table(matrix: Matrix, rest: Contrasts, siblings: Contrasts | None) -> pd.DataFrame:
    """Every gene in every cluster, the most raised first."""
    order = np.argsort(-rest.t, axis=1, kind="stable")
    columns = {name: array for name, array in rest._asdict().items() if name != "effect_size"}
    if siblings:
        columns |= {
            "sibling_difference": siblings.difference,
            "sibling_t": siblings.t,
            "sibling_fdr": siblings.fdr,
        }
    table = {
        "cluster": np.arange(1, len(order) + 1).repeat(order.shape[1]),
        "gene": matrix.genes.astype(object)[order.ravel()],
        "symbol": matrix.symbols.astype(object)[order.ravel()],
    }
    for name, array in columns.items():
        ordered = np.take_along_axis(array, order, axis=1).ravel()
        table[name] = ordered if name.endswith(("p_value", "fdr")) else ordered.round(4)
    return pd.DataFrame(table)


def find_genes(matrix: Matrix, wanted: Sequence[str]) -> list[Ints]:
    """The columns of each wanted id or symbol."""
    if not wanted:
        return []
    found = list(map(np.array, resolve(wanted, matrix.genes.tolist(), matrix.symbols.tolist())))
    if absent := [name for name, columns in zip(wanted, found, strict=True) if not len(columns)]:
        raise InputError(
            f"the matrix has no usable gene {listing(absent)}. Use its ids or symbols."
        )
    return found


def marker_expression(
    matrix: Matrix, contrasts: Contrasts, labels: Ints, wanted: Sequence[str] = ()
) -> pd.DataFrame:
    """Z-scores for the heatmap, of the `wanted` genes or else of each cluster's best markers.

    There is a row for each gene and sample, with samples in cluster order. Of a large cohort,
    evenly spaced members of each cluster are kept.
    """
    effects = np.nan_to_num(contrasts.effect_size)
    owners = effects.argmax(axis=0)
    if wanted:
        genes = np.concatenate(find_genes(matrix, wanted))
    else:
        each = int(np.clip(HEATMAP_GENES // len(effects), 2, 12))
        genes = np.concatenate(
            [_highest(effect * (owners == row), each) for row, effect in enumerate(effects)]
        )
    rows = {"row": np.arange(1, len(genes) + 1), "cluster": owners[genes] + 1}
    table = pd.DataFrame(rows | {"gene": matrix.genes[genes], "symbol": matrix.symbols[genes]})
    return heatmap_cells(table, matrix.values[:, genes], matrix.samples, labels)


def heatmap_cells(
    genes: pd.DataFrame, values: Floats, samples: Texts, labels: Ints
) -> pd.DataFrame:
    """Each row of `genes`, which describes the columns of `values`, with each sample's z-score."""
    values = values.astype(float)
    z = (values - values.mean(axis=0)) / values.std(axis=0, ddof=1).clip(1e-12)
    kept = thinned(labels)
    cells = genes.merge(pd.DataFrame({"sample": samples[kept]}), how="cross")
    return cells.assign(z=z[kept].T.ravel().round(3))


def thinned(labels: Ints) -> Ints:
    """The rows that a heatmap shows, in cluster order."""
    step = -(-len(labels) // HEATMAP_SAMPLES)
    return np.concatenate([np.flatnonzero(labels == label)[::step] for label in np.unique(labels)])


def _highest(scores: Floats, count: int) -> Ints:
    """The places of up to `count` positive scores, highest first."""
    positive = np.flatnonzero(scores > 0)
    return positive[np.argsort(-scores[positive], kind="stable")[:count]]

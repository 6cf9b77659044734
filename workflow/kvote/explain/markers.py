"""Genes that set each cluster apart from all other samples."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr

from kvote.arrays import Floats, Ints, Matrix
from kvote.explain.associations import SIGNIFICANT, false_discovery_rates

EXPRESSION_COLUMNS = ["row", "cluster", "gene", "symbol", "sample", "z"]
LISTED = 100
GENES_AT_ONCE = 1_000
HEATMAP_GENES = 36
HEATMAP_SAMPLES = 500


class Contrasts(NamedTuple):
    """Each cluster against the rest. Every array is clusters x genes."""

    difference: Floats
    effect_size: Floats
    p_value: Floats
    fdr: Floats

    def count_higher(self) -> list[int]:
        """For each cluster, how many genes are significantly higher in it."""
        return ((self.fdr < SIGNIFICANT) & (self.difference > 0)).sum(axis=1).tolist()


def contrast(values: Floats, labels: Ints) -> Contrasts:
    """Student's t-test and Cohen's d for `values` (samples x genes) and labels from 1 to k.

    False discovery rates are over one cluster's genes. A constant gene gets NaN.
    """
    n = len(labels)
    members = (labels == np.arange(1, labels.max() + 1)[:, None]).astype(float)
    sizes = members.sum(axis=1, keepdims=True)
    sums, squares = [], []
    for start in range(0, values.shape[1], GENES_AT_ONCE):
        block = values[:, start : start + GENES_AT_ONCE].astype(float)
        block -= block[0].copy()  # so that a constant gene becomes exactly zero
        block -= block.mean(axis=0)
        sums.append(members @ block)
        squares.append(np.einsum("ij,ij->j", block, block))
    balance = sizes * (n - sizes) / n
    difference = np.hstack(sums) / balance
    total = np.concatenate(squares)
    within = total - balance * difference**2
    within[within < 1e-12 * total] = 0
    with np.errstate(divide="ignore", invalid="ignore"):
        effect_size = difference / np.sqrt(within / (n - 2))
    p_value = 2 * stdtr(n - 2, -np.abs(effect_size) * np.sqrt(balance))
    fdr = np.array([false_discovery_rates(row) for row in p_value])
    return Contrasts(difference, effect_size, p_value, fdr)


def marker_table(matrix: Matrix, contrasts: Contrasts) -> pd.DataFrame:
    """For each cluster, the genes most raised and then those most lowered, by effect size.

    The index holds each gene's position in `matrix`.
    """
    parts = []
    for row, effects in enumerate(contrasts.effect_size):
        for direction, signed in ("higher", effects), ("lower", -effects):
            best = np.argsort(-signed, kind="stable")[: min(LISTED, int((signed > 0).sum()))]
            columns = {
                "cluster": row + 1,
                "direction": direction,
                "rank": np.arange(1, len(best) + 1),
                "gene": matrix.genes[best],
                "symbol": matrix.symbols[best],
                "description": matrix.descriptions[best],
            }
            numbers = {name: array[row, best] for name, array in contrasts._asdict().items()}
            parts.append(pd.DataFrame(columns | numbers, index=best))
    return pd.concat([part for part in parts if len(part)] or parts)


def marker_expression(matrix: Matrix, markers: pd.DataFrame, labels: Ints) -> pd.DataFrame:
    """Z-scores of each cluster's best markers, one row for each gene and sample of the heatmap.

    Samples are in cluster order. Of a large cohort, evenly spaced members of each cluster are kept.
    """
    higher = markers[markers["direction"] == "higher"].sort_values(["rank", "cluster"])
    higher = higher[~higher.index.duplicated()].sort_values(["cluster", "rank"])
    shown = higher.groupby("cluster").head(int(np.clip(HEATMAP_GENES // labels.max(), 2, 12)))
    values = matrix.values[:, shown.index].astype(float)
    z = (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)
    step = -(-len(labels) // HEATMAP_SAMPLES)
    kept = np.concatenate([np.flatnonzero(labels == label)[::step] for label in np.unique(labels)])
    genes = shown.assign(row=np.arange(1, len(shown) + 1))
    cells = genes.merge(pd.DataFrame({"sample": matrix.samples[kept]}), how="cross")
    return cells.assign(z=z[kept].T.ravel().round(3))[EXPRESSION_COLUMNS]

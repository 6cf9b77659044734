"""The markers of one level's clusters, by which they are recognised on any platform."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import stdtr

from kvote.arrays import Bools, Floats, Ints, group_means, row_blocks

MARKERS = 50  # raised, and as many lowered, for each contrast; 25 to 300 do about as well
ALPHA = 0.05
MIN_RELATED = 0.25  # of a cohort's samples must resemble a cluster: five times as many as by chance
MAX_MEASURED = 10_000  # samples, which are enough to measure the scatter around the profiles


@dataclass(frozen=True)
class Signature:
    """Marker genes and their cluster means, from `Layer.cleaned` less its offsets."""

    columns: Ints  # indices into the model's genes
    profiles: Floats  # clusters x markers: mean values
    sizes: Ints
    within: float  # the standard deviation within clusters, along the axes that separate them
    noise: float  # the same, in every other direction
    likeness: float  # the median correlation of a sample with its cluster's pattern

    @classmethod
    def fit(
        cls, values: Floats, labels: Ints, offsets: Floats | float = 0, pool: Ints | None = None
    ) -> Self:
        """Take each cluster's best markers against the rest, and against its nearest cluster.

        They come from the columns in `pool`, if it is given.
        """
        blocks = list(row_blocks(values.shape[1], len(values), cells=1 << 21))
        shifts = np.reshape(offsets, (-1, 1))
        means = np.hstack([group_means(values[:, genes] - shifts, labels) for genes in blocks])
        residuals = (values[:, genes] - shifts - means[labels - 1, genes] for genes in blocks)
        variances = np.hstack([block.var(axis=0) for block in residuals])
        scaled = means / np.sqrt(variances + np.median(variances)).clip(1e-9)
        pool = np.arange(values.shape[1]) if pool is None else pool
        scaled = scaled[:, pool]
        columns = _extremes(scaled - scaled.mean(axis=0))
        profiles = scaled[:, columns]
        rivals = [((profiles - profile) ** 2).sum(axis=1).argsort()[1] for profile in profiles]
        columns = np.sort(pool[np.union1d(columns, _extremes(scaled - scaled[rivals]))])
        signature = cls(columns, means[:, columns], np.bincount(labels)[1:], 0, 0, 0)
        step = -(-len(values) // MAX_MEASURED)
        markers, labels = values[::step, columns] - shifts[::step], labels[::step]
        within, noise = signature.deviations(markers - signature.profiles[labels - 1])
        likeness = correlations(markers - signature.baseline, signature.patterns)
        typical = float(np.median(likeness[np.arange(len(labels)), labels - 1]))
        return replace(signature, within=within, noise=noise, likeness=typical)

    def subset_genes(self, present: Bools) -> Self:
        """Restrict the signature to the markers that are `present` in a cohort."""
        return replace(self, columns=self.columns[present], profiles=self.profiles[:, present])

    @cached_property
    def baseline(self) -> Floats:
        return self.profiles.mean(axis=0)

    @cached_property
    def patterns(self) -> Floats:
        """Each cluster's difference from the baseline."""
        return self.profiles - self.baseline

    @cached_property
    def axes(self) -> Floats:
        """Markers x (k - 1): an orthonormal basis of the patterns."""
        return np.linalg.svd(self.patterns, full_matrices=False)[2][: len(self.sizes) - 1].T

    def deviations(self, residuals: Floats) -> tuple[float, float]:
        """The root mean square along the axes, and across them."""
        along = residuals @ self.axes
        across = residuals - along @ self.axes.T
        return max(rms(along), 1e-9), max(rms(across), 1e-9)


def _extremes(effects: Floats) -> Ints:
    order = effects.argsort(axis=1, kind="stable")
    return np.union1d(order[:, :MARKERS], order[:, -MARKERS:])


def centred(rows: Floats) -> Floats:
    return rows - rows.mean(axis=-1, keepdims=True)


def rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))


def unit_rows(rows: Floats) -> Floats:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12)


def cosines(rows: Floats, others: Floats) -> Floats:
    return unit_rows(rows) @ unit_rows(others).T


def correlations(rows: Floats, others: Floats) -> Floats:
    return cosines(centred(rows), centred(others))


def p_values(correlation: Floats, genes: int | Ints, tests: int) -> Floats:
    """One-sided p-values of correlations over `genes`, Bonferroni-corrected for `tests`."""
    dof = np.maximum(genes - 3, 1)
    t = correlation * np.sqrt(dof / (1 - correlation**2).clip(1e-12))
    return (tests * stdtr(dof, -t)).clip(max=1)

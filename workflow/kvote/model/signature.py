"""The markers of one level's clusters, by which they are recognised on any platform."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import stdtr

from kvote.arrays import Bools, Floats, Ints, group_means, row_blocks

MARKERS = 50  # raised, and as many lowered, for each contrast; 25 to 300 do about as well
SIGNIFICANT = 0.05
RELATED = 0.25  # of a cohort's samples must resemble a cluster: five times as many as by chance


@dataclass(frozen=True)
class Signature:
    """Values are on the log scale of `Preparation.cleaned`."""

    columns: Ints  # places among the model's genes
    profiles: Floats  # clusters x markers: mean values
    sizes: Ints
    within: float  # the deviation inside clusters, along the axes that part them
    noise: float  # and in any other direction
    likeness: float  # the median correlation of a sample with its cluster's pattern

    @classmethod
    def fit(cls, values: Floats, labels: Ints) -> Self:
        """Take each cluster's best markers against the rest, and against its nearest rival."""
        blocks = list(row_blocks(values.shape[1], len(values)))
        means = np.hstack([group_means(values[:, it], labels) for it in blocks])
        variances = np.hstack([(values[:, it] - means[labels - 1, it]).var(0) for it in blocks])
        scaled = means / np.sqrt(variances + np.median(variances)).clip(1e-9)
        columns = _extremes(scaled - scaled.mean(axis=0))
        rivals = [((scaled[:, columns] - it) ** 2).sum(1).argsort()[1] for it in scaled[:, columns]]
        columns = np.union1d(columns, _extremes(scaled - scaled[rivals]))
        signature = cls(columns, means[:, columns], np.bincount(labels)[1:], 0, 0, 0)
        markers = values[:, columns]
        within, noise = signature.deviations(markers - signature.profiles[labels - 1])
        likeness = correlations(markers - signature.baseline, signature.patterns)
        typical = float(np.median(likeness[np.arange(len(labels)), labels - 1]))
        return replace(signature, within=within, noise=noise, likeness=typical)

    def on(self, present: Bools) -> Self:
        """The same, for a cohort that has only these markers."""
        return replace(self, columns=self.columns[present], profiles=self.profiles[:, present])

    @cached_property
    def baseline(self) -> Floats:
        return self.profiles.mean(axis=0)

    @cached_property
    def patterns(self) -> Floats:
        """What sets each cluster apart, with any overall rise taken out."""
        return centred(self.profiles - self.baseline)

    @cached_property
    def axes(self) -> Floats:
        """Markers x (k - 1): an orthonormal basis of the patterns."""
        return np.linalg.svd(self.patterns, full_matrices=False)[2][: len(self.sizes) - 1].T

    def deviations(self, residuals: Floats) -> tuple[float, float]:
        """The root mean square along the axes, and across them."""
        along = centred(residuals) @ self.axes
        across = centred(residuals) - along @ self.axes.T
        return max(rms(along), 1e-9), max(rms(across), 1e-9)


def _extremes(effects: Floats) -> Ints:
    order = effects.argsort(axis=1, kind="stable")
    return np.union1d(order[:, :MARKERS], order[:, -MARKERS:])


def centred(rows: Floats) -> Floats:
    return rows - rows.mean(axis=-1, keepdims=True)


def rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))


def correlations(rows: Floats, others: Floats) -> Floats:
    one, other = (
        it / np.linalg.norm(it, axis=1, keepdims=True).clip(1e-12)
        for it in (centred(rows), centred(others))
    )
    return one @ other.T


def p_values(correlation: Floats, genes: int | Ints, tests: int) -> Floats:
    """The chance of so high a correlation among `tests`, were a sample's genes shuffled."""
    freedom = np.maximum(genes - 3, 1)
    t = correlation * np.sqrt(freedom / (1 - correlation**2).clip(1e-12))
    return (tests * stdtr(freedom, -t)).clip(max=1)

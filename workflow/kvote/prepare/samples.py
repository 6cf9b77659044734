"""Which samples are clustered: those of the subset, without failed measurements."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from kvote.arrays import Bools, Floats, Ints, row_blocks
from kvote.errors import InputError
from kvote.prepare.assay import MIN_GENES
from kvote.prepare.order import memory_blocks
from kvote.progress import with_progress
from kvote.read.dataset import Dataset
from kvote.words import listed

# YAML turns these words into booleans before kvote sees them.
BOOLEAN_WORDS = {True: ("true", "yes", "on"), False: ("false", "no", "off")}
MIN_OBSERVED_FRACTION = (
    0.2  # a sample with under this share of the usual number of values cannot be placed
)
# An outlier's second neighbour is this many times as far as the upper quartile of such distances.
# Real samples of the public cohorts rarely pass that, and arrays of noise among them do.
OUTLIER_FACTOR = 1.75
AGREEMENT = 0.5  # a cosine at which what two samples share outweighs what each has alone
REPLICATE_RATIO = 3  # separate samples of one group are about equally far from each other
# Above this many samples, each is compared with a few, and only suspects with all.
ALL_PAIRS, LANDMARKS, SUSPECTS = 3000, 300, 500


def subset_rows(dataset: Dataset, subset: Mapping[str, list[Any]]) -> Ints:
    """The samples that have, in every column named, one of its values, in any letter case."""
    keep = np.ones(len(dataset.expression), dtype=bool)
    for name, wanted in subset.items():
        column = dataset.column(str(name))
        words = column.fillna("").astype(str).str.strip().str.casefold().to_numpy()
        matches = np.zeros_like(keep)
        for value in wanted:
            found = np.isin(words, _spellings(value))
            if not found.any():
                raise InputError(
                    f"`subset` asks for {value!r} in the sample sheet's column {name!r}, which "
                    f"holds only {listed(column.dropna().unique())}. Correct `subset`."
                )
            matches |= found
        keep &= matches
    return np.flatnonzero(keep)


def _spellings(value: object) -> tuple[str, ...]:
    if isinstance(value, bool):
        return BOOLEAN_WORDS[value]
    if isinstance(value, int):
        return str(value), f"{value}.0"
    return (str(value).strip().casefold(),)


@dataclass(frozen=True)
class SampleStatistics:
    """For each sample, of its values that are finite and no code for missing."""

    counts: Floats
    nonzero: Floats
    sums: Floats
    lowest: Floats
    highest: Floats

    @classmethod
    def of(cls, raw: Floats, codes: tuple[float, ...] = ()) -> SampleStatistics:
        counts, nonzero, sums = np.zeros((3, len(raw)))
        lowest, highest = np.full(len(raw), np.inf), np.full(len(raw), -np.inf)
        for rows, columns in memory_blocks(raw, "Checking samples"):
            block = raw[rows, columns]
            is_finite = np.isfinite(block)
            for code in codes:
                is_finite &= block != code
            filled = np.where(is_finite, block, 0)
            block = block if is_finite.all() else np.where(is_finite, block, np.nan)
            counts[rows] += is_finite.sum(axis=1)
            nonzero[rows] += (filled != 0).sum(axis=1)
            sums[rows] += filled.sum(axis=1)
            lowest[rows] = np.fmin(lowest[rows], np.fmin.reduce(block, axis=1))
            highest[rows] = np.fmax(highest[rows], np.fmax.reduce(block, axis=1))
        return cls(counts, nonzero, sums, lowest, highest)

    @property
    def extremes(self) -> Floats:
        return np.array([self.lowest.min(), self.highest.max()])


def empty_samples(statistics: SampleStatistics, n_genes: int, are_calls: bool) -> Bools:
    """Those with far fewer values than the typical sample, or with only zeros that are no calls."""
    counts = statistics.counts
    only_zeros = (statistics.nonzero == 0) & (n_genes >= MIN_GENES and not are_calls)
    return (counts < MIN_OBSERVED_FRACTION * np.median(counts)) | (counts == 0) | only_zeros


def screen(values: Floats, profile: Floats, is_centred: bool) -> tuple[Bools, Bools]:
    """Which samples are outliers, and which look like technical replicates.

    The rows are in canonical order, so the first are a random draw. `profile` holds the genes'
    means, and `is_centred` says that those are not abundances.
    """
    is_large = len(values) > ALL_PAIRS
    nearest = neighbour_distances(values, values[:LANDMARKS] if is_large else values)
    isolation = nearest[:, 1].copy()
    limit = OUTLIER_FACTOR * np.quantile(isolation, 0.75, method="lower")
    if is_large:  # a small group may have no landmark, but its members have each other
        suspects = np.argsort(-isolation, kind="stable")[: min(SUSPECTS, (isolation > limit).sum())]
        isolation[:] = 0
        isolation[suspects] = neighbour_distances(values[suspects], values)[:, 1]
    is_far = np.isfinite(isolation) & (isolation > limit)
    is_far &= (
        REPLICATE_RATIO * nearest[:, 0] > isolation
    )  # a close pair are replicates, not outliers
    is_far[is_far] = _alone(values[is_far] - ~is_far @ values / np.sum(~is_far), profile)
    if is_centred and not is_large:
        is_far |= _unrelated(values)
    # A few genes could make one neighbour far closer than any other by chance.
    is_paired = (REPLICATE_RATIO * nearest[:, 0] < nearest[:, 1]) & np.isfinite(nearest[:, 1])
    return is_far, is_paired & (values.shape[1] >= MIN_GENES and not is_large)


def neighbour_distances(values: Floats, others: Floats) -> Floats:
    """For each sample, the distances to the nearest two `others` that are not identical to it."""
    own, norms = (np.einsum("ij,ij->i", rows, rows) for rows in (values, others))
    nearest = np.empty((len(values), 2))
    blocks = list(row_blocks(len(values), len(others), cells=1 << 22))
    for rows in with_progress(blocks, "Looking for outliers"):
        squares = own[rows, None] + norms - 2 * (values[rows] @ others.T)
        squares[squares <= 1e-9 * norms.max()] = np.inf
        nearest[rows] = np.sqrt(np.partition(squares, 1, axis=1)[:, :2])
    return nearest


def _alone(offsets: Floats, profile: Floats) -> Bools:
    """False for far samples of which three lie the same way, or two agree closely.

    They are a class. Failed arrays share only the loss of the genes' mean `profile`, so that
    direction does not count.
    """
    shared_by_all = np.column_stack([profile, np.ones(len(profile))])
    offsets -= offsets @ np.linalg.pinv(shared_by_all).T @ shared_by_all.T
    offsets /= np.linalg.norm(offsets, axis=1, keepdims=True).clip(1e-12)
    cosines = offsets @ offsets.T
    beyond_chance = np.clip(3 / len(profile) ** 0.5, 0.1, 0.9)  # 3 standard errors
    # A sample's copy is no second opinion.
    agrees = (cosines > max(AGREEMENT, beyond_chance)) & (cosines < 1 - 1e-9)
    return ((cosines > beyond_chance).sum(axis=1) < 3) & ~agrees.any(axis=1)


def _unrelated(values: Floats) -> Bools:
    """Samples of full size that resemble no other beyond chance, where nine in ten clearly do.

    Log ratios have no profile to lose, so a failed array is hardly further away than a good one.
    """
    lengths = np.linalg.norm(values, axis=1).clip(1e-12)
    cosines = values @ values.T / lengths / lengths[:, None]
    best = cosines.max(axis=1, where=cosines < 1 - 1e-9, initial=0)
    chance = 4 / np.sqrt(values.shape[1])  # the best of many, in standard errors
    is_usual = np.quantile(best, 0.1, method="higher") > 1.5 * chance
    return is_usual & (best < chance) & (lengths > 0.9 * np.median(lengths))

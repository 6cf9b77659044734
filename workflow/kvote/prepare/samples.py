"""Which samples are clustered: those of the subset, without failed measurements."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from kvote.arrays import Bools, Floats, Ints, row_blocks
from kvote.errors import InputError
from kvote.prepare.transform import FEWEST_GENES
from kvote.read.dataset import Dataset
from kvote.words import listed

# YAML turns these words into booleans before kvote sees them.
BOOLEAN_WORDS = {True: ("true", "yes", "on"), False: ("false", "no", "off")}
REACH = 1.75
REPLICATE_RATIO = 3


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


def empty_samples(raw: Floats) -> Bools:
    """Those with under a fifth as many values as the typical sample, or with only zeros."""
    is_finite = np.isfinite(raw)
    counts = is_finite.sum(axis=1)
    only_zeros = ~np.any(raw, axis=1, where=is_finite) & (raw.shape[1] >= FEWEST_GENES)
    return (counts < np.median(counts) / 5) | (counts == 0) | only_zeros


def neighbour_distances(values: Floats) -> Floats:
    """For each sample, the distances to its nearest two that are not identical to it."""
    norms = np.einsum("ij,ij->i", values, values)
    nearest = np.empty((len(values), 2))
    for rows in row_blocks(len(values), len(values), cells=1 << 23):
        squares = norms[rows, None] + norms - 2 * (values[rows] @ values.T)
        squares[squares <= 1e-9 * norms.max()] = np.inf
        nearest[rows] = np.sqrt(np.partition(squares, 1, axis=1)[:, :2])
    return nearest


def isolated_samples(values: Floats, nearest: Floats, profile: Floats) -> Bools:
    """Those far from their second-nearest neighbour, unless three or more lie the same way.

    Such samples are a variable class. Failed arrays share only the loss of the genes' mean
    `profile`, so that direction does not count.
    """
    reach = nearest[:, 1]
    is_far = np.isfinite(reach) & (reach > REACH * np.quantile(reach, 0.75, method="lower"))
    offsets = values[is_far] - values[~is_far].mean(axis=0)
    shared_by_all = np.column_stack([profile, np.ones(len(profile))])
    offsets -= offsets @ np.linalg.pinv(shared_by_all).T @ shared_by_all.T
    offsets /= np.linalg.norm(offsets, axis=1, keepdims=True).clip(1e-12)
    beyond_chance = np.clip(3 / len(profile) ** 0.5, 0.1, 0.9)
    is_far[is_far] = (offsets @ offsets.T > beyond_chance).sum(axis=1) < 3
    return is_far


def likely_replicates(nearest: Floats, n_genes: int) -> Bools:
    """Samples with one neighbour far closer than any other, which few genes could do by chance."""
    is_paired = REPLICATE_RATIO * nearest[:, 0] < nearest[:, 1]
    return is_paired & np.isfinite(nearest[:, 1]) & (n_genes >= FEWEST_GENES)

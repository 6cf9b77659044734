"""Remove batches and other covariates from every gene, with one linear model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Texts, row_blocks
from kvote.errors import InputError, listing
from kvote.prepare.account import Account
from kvote.progress import tracked
from kvote.read.sheet import as_numbers, typed
from kvote.words import counted, joined

# Centring a batch of m makes its samples correlate by -1 / (m - 1). Below this many samples for
# each term, that rivals real structure.
SAMPLES_PER_TERM = 5


def batch_names(column: pd.Series) -> Texts:
    """Batches match in any letter case; an empty name is an unknown batch."""
    return column.fillna("").astype(str).str.strip().str.casefold().to_numpy(dtype=str)


@dataclass(frozen=True)
class Terms:
    """The terms of the model: a number, or one level of a category, less its mean."""

    columns: Texts
    levels: Texts  # empty for a number
    centres: Floats

    def design(self, sheet: pd.DataFrame) -> Floats:
        """Samples x terms. A sample whose value is unknown counts as average."""
        design = np.zeros((len(sheet), len(self.columns)))
        for name in sheet:
            terms = np.flatnonzero(np.strings.lower(self.columns) == str(name).lower())
            if len(terms) and self.levels[terms[0]]:
                members = batch_names(sheet[name])[:, None] == self.levels[terms]
                design[:, terms] = (members - self.centres[terms]) * members.any(axis=1)[:, None]
            elif len(terms):
                numbers = as_numbers(sheet[name]).to_numpy()[:, None]
                design[:, terms] = np.nan_to_num(numbers - self.centres[terms])
        return design


def is_quantity(column: pd.Series) -> bool:
    """Numbered plates are whole and shared. Ages and purities often belong to one sample alone."""
    numbers = typed(column.to_frame()).iloc[:, 0].dropna()
    if numbers.dtype.kind != "f":
        return False
    counts = numbers.value_counts()
    return bool((numbers % 1).any() or (counts == 1).sum() >= max(3, len(counts) / 10))


def find_terms(sheet: pd.DataFrame, account: Account) -> Terms | None:
    """The terms for every column of `sheet`; None if no sample can be adjusted."""
    terms, described = [], []
    for name, column in sheet.items():
        if is_quantity(column):
            numbers = as_numbers(column)
            terms.append((name, "", numbers.mean()))
            known = numbers.count()
            described.append(f"{name} (as a linear covariate)")
        else:
            names = batch_names(column)
            levels, sizes = np.unique(names[names != ""], return_counts=True)
            levels, sizes = levels[sizes > 1], sizes[sizes > 1]
            known = sizes.sum()
            terms += [(name, it, size / known) for it, size in zip(levels, sizes, strict=True)]
            described += [f"{name} ({counted(len(levels), 'group')})"] * bool(known)
        if left := len(sheet) - int(known):
            account.warnings.append(
                f"{counted(left, 'sample')} with no {name!r}, or alone in one, could not be "
                "adjusted for it."
            )
    if not terms:
        return None
    effect = "effects of" if len(described) > 1 else "effect of"
    account.steps.append(
        f"The {effect} {joined(described)} {'were' if len(described) > 1 else 'was'} removed from "
        "each gene with a linear model."
    )
    return Terms(*map(np.array, zip(*terms, strict=True)))


def remove_effects(values: Floats, terms: Terms, sheet: pd.DataFrame, account: Account) -> Floats:
    """Fit and subtract the terms, in place. Returns their effects, as terms x genes."""
    design = terms.design(sheet)
    lengths = np.linalg.norm(design, axis=0).clip(1e-300)
    basis, sizes, turn = np.linalg.svd(design / lengths, full_matrices=False)
    rank = int(np.count_nonzero(sizes > 1e-8))
    basis, freedom = basis[:, :rank], len(values) - 1 - rank
    if freedom < 2:
        raise InputError(
            f"removing {listing(sheet)} would leave nothing to cluster: {len(values)} samples are "
            f"too few for {counted(rank, 'term')}. Name fewer columns in `batch` and `adjust`."
        )
    blocks = list(row_blocks(values.shape[1], len(values), cells=1 << 21))
    fits = np.hstack([basis.T @ values[:, it] for it in tracked(blocks, "Fitting covariates")])
    if rank > 1 and len(values) < SAMPLES_PER_TERM * (rank + 1):
        between = (fits**2).sum(axis=0)
        total = np.concatenate([values[:, it].var(axis=0, dtype=float) for it in blocks])
        within = (len(values) * total - between).clip(0)
        fits *= 1 - _share_to_leave(between / rank, within / freedom)
        account.steps.append(
            "With so few samples for each term, as much of the effect was left as chance gives, "
            "since removing all of it would make samples mirror each other."
        )
    for genes in tracked(blocks, "Removing covariates"):
        values[:, genes] -= basis @ fits[:, genes]
    return (turn[:rank] / sizes[:rank, None] / lengths).T @ fits


def _share_to_leave(between: Floats, within: Floats) -> Floats:
    """For each gene, given its two mean squares, the share of its fitted effect that stays.

    Their ratio is capped so that, over all genes, the two are equal. Samples of one batch are then
    as alike as any others.
    """
    caps = np.geomspace(1, 100, 200)
    sums = np.array([np.minimum(between, cap * within).sum() for cap in caps])
    cap = caps[min(np.searchsorted(sums, within.sum()), len(caps) - 1)]
    return np.sqrt(np.minimum(1, cap * within / between.clip(1e-300)))

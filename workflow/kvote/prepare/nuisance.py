"""Remove batches and other covariates from every gene, with one linear model.

Subtracting the whole fit would create groups in two ways. The samples of a small batch would mirror
each other, and where batches hold different mixes of real groups, each group would be split by
batch. So two parts of the fit stay: what chance alone gives, and what the mix explains.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Texts, row_blocks
from kvote.errors import InputError, listing
from kvote.prepare.provenance import Provenance
from kvote.prepare.ranking import leading_axes
from kvote.progress import with_progress
from kvote.read.sheet import as_numbers, typed
from kvote.words import counted, joined

DECOMPOSED = 500  # samples: enough to show the axes along which groups differ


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


def find_terms(sheet: pd.DataFrame, provenance: Provenance) -> Terms | None:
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
            provenance.warnings.append(
                f"{counted(left, 'sample')} with no {name!r}, or alone in one, could not be "
                "adjusted for it."
            )
    if not terms:
        return None
    effect = "effects of" if len(described) > 1 else "effect of"
    provenance.steps.append(
        f"The {effect} {joined(described)} {'were' if len(described) > 1 else 'was'} removed from "
        "each gene with a linear model, down to what chance alone would give."
    )
    return Terms(*map(np.array, zip(*terms, strict=True)))


def remove_effects(
    values: Floats, terms: Terms, sheet: pd.DataFrame, provenance: Provenance
) -> Floats:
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
    fits = np.hstack(
        [basis.T @ values[:, it] for it in with_progress(blocks, "Fitting covariates")]
    )
    mix, noise = _mix_and_noise(values, basis, fits, blocks)
    if mix.any():
        provenance.steps.append("Differences that reflect only an uneven mix of samples were kept.")
    fits -= mix
    fits *= 1 - _share_to_leave((fits**2).sum(axis=0) / max(rank, 1), noise)
    for genes in with_progress(blocks, "Removing covariates"):
        values[:, genes] -= basis @ fits[:, genes]
    return (turn[:rank] / sizes[:rank, None] / lengths).T @ fits


def _mix_and_noise(
    values: Floats, basis: Floats, fits: Floats, blocks: list[slice]
) -> tuple[Floats, Floats]:
    """The part of `fits` that is a mix of real groups, and each gene's variance from noise.

    Real groups show as leading axes of the residuals. Along each, the fit stays if it is no more
    than chance (twice the expected mean square), or if subtracting it would blur the samples'
    positions: a true shift blurs them until it is subtracted.
    """
    first = slice(DECOMPOSED)
    (n, rank), shown = basis.shape, len(values[first])
    freedom = max(2, (n - 1 - rank) * shown // n)

    def residuals(genes: slice) -> Floats:
        some = values[first, genes] - basis[first] @ fits[:, genes]
        return some - some.mean(axis=0)

    axes = leading_axes(map(residuals, blocks), freedom)
    loadings = np.hstack([axes.T @ residuals(it) for it in blocks])
    squares = np.concatenate([(residuals(it) ** 2).sum(axis=0) for it in blocks])
    noise = (squares - (loadings**2).sum(axis=0)).clip(0) / (freedom - axes.shape[1])
    weighted = loadings / (noise + np.median(noise)).clip(1e-12)  # no one steady gene decides
    reader = np.linalg.pinv(weighted @ loadings.T) @ weighted
    scores = np.vstack([values[it] @ reader.T for it in row_blocks(*values.shape)])
    along = basis.T @ scores
    adjusted = scores - basis @ along
    is_chance = (along**2).sum(axis=0) * (n - 1 - rank) < 2 * rank * n * adjusted.var(axis=0)
    return along * (is_chance | (_blur(scores) < _blur(adjusted))) @ loadings, noise


def _blur(scores: Floats) -> Floats:
    """Each column's entropy, up to a constant, from the spacings of its sorted values."""
    ordered, step = np.sort(scores, axis=0), max(1, round(len(scores) ** 0.5 / 2))
    return np.log((ordered[step:] - ordered[:-step]).clip(1e-12)).mean(axis=0)


def _share_to_leave(between: Floats, noise: Floats) -> Floats:
    """For each gene, given its two mean squares, the share of its fitted effect that stays.

    Their ratio is capped so that, over all genes, the two are equal. Samples of one batch are then
    as alike as any others.
    """
    caps = np.geomspace(1, 100, 200)
    sums = np.array([np.minimum(between, cap * noise).sum() for cap in caps])
    cap = caps[min(np.searchsorted(sums, noise.sum()), len(caps) - 1)]
    return np.sqrt(np.minimum(1, cap * noise / between.clip(1e-300)))

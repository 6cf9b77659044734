"""Remove batches and other covariates from every gene, with one linear model.

Subtracting the whole fit would create clusters in two ways. The samples of a small batch would
mirror each other, and where batches differ in their composition of real groups, each group would be
split by batch. So two parts of the fit are kept: the part expected by chance, and the part that
composition explains.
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

MAX_PCA_SAMPLES = 500  # enough to find the axes along which groups differ


def batch_names(column: pd.Series) -> Texts:
    """Batches match in any letter case; an empty name is an unknown batch."""
    return column.fillna("").astype(str).str.strip().str.casefold().to_numpy(dtype=str)


@dataclass(frozen=True)
class Terms:
    """The columns of the design matrix: centred numbers, or centred indicators of a category."""

    columns: Texts
    levels: Texts  # each term's category; empty for a numeric covariate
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
    """Whether a column is continuous, like age, and not a numbered category, like plate."""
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
            n_known = numbers.count()
            described.append(f"{name} (as a linear covariate)")
        else:
            names = batch_names(column)
            categories, sizes = np.unique(names[names != ""], return_counts=True)
            shared = dict(zip(categories[sizes > 1], sizes[sizes > 1], strict=True))
            n_known = sum(shared.values())
            terms += [(name, category, size / n_known) for category, size in shared.items()]
            if shared:
                described.append(f"{name} ({counted(len(shared), 'group')})")
        if n_unadjusted := len(sheet) - int(n_known):
            provenance.warnings.append(
                f"{counted(n_unadjusted, 'sample')} with no {name!r}, or alone in one, could "
                "not be adjusted for it."
            )
    if not terms:
        return None
    effect, was = ("effects", "were") if len(described) > 1 else ("effect", "was")
    provenance.steps.append(
        f"The {effect} of {joined(described)} {was} removed from each gene with a linear model, "
        "down to what chance alone would give."
    )
    return Terms(*map(np.array, zip(*terms, strict=True)))


def remove_effects(
    values: Floats, terms: Terms, sheet: pd.DataFrame, provenance: Provenance
) -> Floats:
    """Fit and subtract the terms, in place. Returns their effects, as terms x genes."""
    design = terms.design(sheet)
    norms = np.linalg.norm(design, axis=0).clip(1e-300)
    basis, singular_values, rotation = np.linalg.svd(design / norms, full_matrices=False)
    rank = int(np.count_nonzero(singular_values > 1e-8))
    basis, dof = basis[:, :rank], len(values) - 1 - rank
    if dof < 2:
        raise InputError(
            f"removing {listing(sheet)} would leave nothing to cluster: {len(values)} samples are "
            f"too few for {counted(rank, 'term')}. Name fewer columns in `batch` and `adjust`."
        )
    blocks = list(row_blocks(values.shape[1], len(values), cells=1 << 21))
    fitting = with_progress(blocks, "Fitting covariates")
    fits = np.hstack([basis.T @ values[:, genes] for genes in fitting])
    composition, noise = _composition_and_noise(values, basis, fits, blocks)
    if composition.any():
        provenance.steps.append("Differences that reflect only an uneven mix of samples were kept.")
    fits -= composition
    fits *= 1 - _fraction_to_keep((fits**2).sum(axis=0) / max(rank, 1), noise)
    for genes in with_progress(blocks, "Removing covariates"):
        values[:, genes] -= basis @ fits[:, genes]
    return (rotation[:rank] / singular_values[:rank, None] / norms).T @ fits


def _composition_and_noise(
    values: Floats, basis: Floats, fits: Floats, blocks: list[slice]
) -> tuple[Floats, Floats]:
    """The part of `fits` that is due to group composition, and each gene's noise variance.

    Real groups show as the leading principal axes of the residuals. Along each axis, the fit is
    kept if it is within chance (twice the expected mean square), or if subtracting it would raise
    the entropy of the samples' scores. Subtracting a true batch shift lowers that entropy.
    """
    subsample = slice(MAX_PCA_SAMPLES)
    (n, rank), n_used = basis.shape, len(values[subsample])
    dof = max(2, (n - 1 - rank) * n_used // n)

    def residuals(genes: slice) -> Floats:
        block = values[subsample, genes] - basis[subsample] @ fits[:, genes]
        return block - block.mean(axis=0)

    axes = leading_axes(map(residuals, blocks), dof)
    loadings = np.hstack([axes.T @ residuals(genes) for genes in blocks])
    squares = np.concatenate([(residuals(genes) ** 2).sum(axis=0) for genes in blocks])
    noise = (squares - (loadings**2).sum(axis=0)).clip(0) / (dof - axes.shape[1])
    weighted = loadings / (noise + np.median(noise)).clip(1e-12)  # damps low-noise genes
    projection = np.linalg.pinv(weighted @ loadings.T) @ weighted
    scores = np.vstack([values[rows] @ projection.T for rows in row_blocks(*values.shape)])
    score_fits = basis.T @ scores
    adjusted = scores - basis @ score_fits
    is_chance = (score_fits**2).sum(axis=0) * (n - 1 - rank) < 2 * rank * n * adjusted.var(axis=0)
    return score_fits * (is_chance | (_entropy(scores) < _entropy(adjusted))) @ loadings, noise


def _entropy(scores: Floats) -> Floats:
    """Each column's entropy, up to a constant, from the spacings of its sorted values."""
    ordered, step = np.sort(scores, axis=0), max(1, round(len(scores) ** 0.5 / 2))
    return np.log((ordered[step:] - ordered[:-step]).clip(1e-12)).mean(axis=0)


def _fraction_to_keep(between: Floats, noise: Floats) -> Floats:
    """The fraction of each gene's fitted effect to keep, given its effect and noise mean squares.

    Their ratio is capped so that, summed over genes, the two are equal. Samples of one batch are
    then no more alike than any others.
    """
    caps = np.geomspace(1, 100, 200)
    sums = np.array([np.minimum(between, cap * noise).sum() for cap in caps])
    cap = caps[min(int(np.searchsorted(sums, noise.sum())), len(caps) - 1)]
    return np.sqrt(np.minimum(1, cap * noise / between.clip(1e-300)))

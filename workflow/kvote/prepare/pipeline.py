"""Prepare one dataset under one protocol: choose the samples, order them, and fit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kvote.arrays import Bools, Floats, Ints, Matrix
from kvote.prepare.account import Account
from kvote.prepare.clean import batch_names, clean
from kvote.prepare.genes import Normalisation, fit_normalisation, select_genes
from kvote.prepare.order import canonical_order
from kvote.prepare.recipe import Recipe
from kvote.prepare.samples import (
    empty_samples,
    isolated_samples,
    likely_replicates,
    neighbour_distances,
    subset_rows,
)
from kvote.prepare.scale import guess_scale
from kvote.prepare.survey import note_identical, require_enough
from kvote.prepare.transform import gene_variances, standardise_samples
from kvote.read.dataset import Dataset
from kvote.read.limits import check_limit
from kvote.settings.protocol import Preparing
from kvote.settings.study import Study
from kvote.words import counted, listed


@dataclass(frozen=True)
class Fitted:
    cleaned: Matrix  # every usable gene, on a log scale
    prepared: Matrix  # what is clustered
    unscaled: Floats  # the same, had samples not been scaled: what the null test rotates
    recipe: Recipe
    account: Account
    levels: Floats  # what levelling took from each sample of `cleaned`

    def unlogged(self, columns: slice) -> Floats | None:
        """Some genes of `cleaned` as normalised amounts; None unless kvote took their log."""
        if not (transform := self.recipe.transform).log:
            return None
        logs = self.cleaned.values[:, columns] + self.levels[:, None]
        return (np.exp2(logs) - transform.offset).clip(0)


def fit_preparation(
    dataset: Dataset, rows: Ints, columns: Ints, study: Study, settings: Preparing
) -> Fitted:
    """`rows` and `columns` give the samples and genes in order; the study's `scale` is known."""
    require_enough(len(rows))
    expression, account = dataset.expression, Account()
    samples = expression.index.to_numpy(dtype=str)[rows]
    all_genes = expression.columns.to_numpy(dtype=str)[columns]
    raw = expression.to_numpy()[np.ix_(rows, columns)]
    peaks = raw.max(axis=1, where=np.isfinite(raw), initial=0)
    batches = batch_names(dataset.column(study.batch))[rows] if study.batch else None
    cleaned = clean(raw, all_genes, batches, study.scale, settings, account)
    del raw
    values, variances = cleaned.values, gene_variances(cleaned.values)
    note_identical(values, samples, account)
    about = dataset.genes.iloc[columns[cleaned.columns]]
    genes, symbols = all_genes[cleaned.columns], about["symbol"].to_numpy(dtype=str)
    labels = (genes, symbols, about["description"].to_numpy(dtype=str))
    classes = dataset.column(study.class_).iloc[rows] if study.class_ else None
    on_log_scale = Matrix(values.astype(np.float32), samples, *labels)

    def finish(account: Account) -> tuple[Ints, Normalisation, Floats]:
        chosen = select_genes(values, genes, symbols, classes, settings.genes, account)
        some = values.take(chosen, axis=1)
        normalisation = fit_normalisation(some, settings, account)
        return chosen, normalisation, normalisation.apply(some)

    unscaled = None
    if cleaned.sample_scaling == "standardise":
        unscaled = finish(Account())[2]
        standardise_samples(values, cleaned.gaps, cleaned.means, variances)
        account.steps.append("Each sample was scaled to the same deviation.")
    chosen, normalisation, prepared = finish(account)
    account.facts |= {"n_samples": len(rows), "n_genes": len(chosen), "scale": study.scale}
    recipe = Recipe(
        scale=study.scale,
        peaks=np.array([peaks.min(), peaks.max()]),
        transform=cleaned.transform,
        reference_genes=all_genes[:0] if cleaned.transform.reference is None else all_genes,
        average_repeats=settings.repeated_genes == "mean",
        genes=genes,
        means=cleaned.means,
        variances=variances,
        sample_scaling=cleaned.sample_scaling,
        batch_column=study.batch,
        batch_shifts=cleaned.shifts,
        chosen=chosen,
        normalisation=normalisation,
    )
    return Fitted(
        on_log_scale,
        Matrix(prepared, samples, *(label[chosen] for label in labels)),
        prepared if unscaled is None else unscaled,
        recipe,
        account,
        cleaned.levels,
    )


@dataclass(frozen=True)
class Preparation(Fitted):
    """Its matrices leave out the outliers, and are in canonical order."""

    quality: pd.DataFrame  # in the file's order: sample, depth, outlier, and an outlier's nearest
    subjects: Ints | None  # a code for each row of the matrices, shared by one subject's samples


def prepare(dataset: Dataset, study: Study, settings: Preparing) -> Preparation:
    """Choose, order and clean the samples and genes of a dataset, as a protocol asks."""
    raw = dataset.expression.to_numpy()
    ids = dataset.expression.index.to_numpy(dtype=str)
    genes = dataset.expression.columns.to_numpy(dtype=str)
    in_subset = subset_rows(dataset, settings.subset)
    require_enough(len(in_subset))
    check_limit("samples to cluster", len(in_subset))
    subset = raw if len(in_subset) == len(raw) else raw[in_subset]
    scale = guess_scale(subset) if study.scale == "auto" else study.scale
    batch = study.batch if settings.remove_batch else None
    study = study.model_copy(update={"scale": scale, "batch": batch})
    depths = _depths(subset, study.scale)
    order, columns = canonical_order(subset, ids[in_subset], genes)
    rows, failed = in_subset[order], empty_samples(subset)[order]
    del subset
    batches = batch_names(dataset.column(batch)) if batch else None

    fitted = fit_preparation(dataset, rows[~failed], columns, study, settings)
    if settings.outliers:
        isolated, replicates = _screen(fitted)
        if isolated.any():
            failed[~failed] = isolated
            del fitted  # fit again, so that nothing is learnt from a failed sample
            fitted = fit_preparation(dataset, rows[~failed], columns, study, settings)
        if replicates:
            fitted.account.warnings.append(
                f"{counted(len(replicates), 'sample')} look like technical replicates "
                f"({listed(replicates)}). They can create clusters: average or remove them."
            )

    outliers = np.sort(rows[failed])
    aside = fitted.recipe.apply(
        raw[outliers], genes, None if batches is None else batches[outliers]
    )
    quality = pd.DataFrame({"sample": ids[in_subset], "depth": depths}, index=in_subset)
    quality["outlier"] = quality.index.isin(outliers)
    nearest = fitted.prepared.samples[_nearest_rows(aside, fitted.prepared.values)]
    quality["nearest"] = pd.Series(nearest, outliers, dtype=object)
    if settings.subset:
        fitted.account.steps.insert(0, f"{len(rows):,} of {len(raw):,} samples match `subset`.")
    if len(outliers):
        fitted.account.warnings.append(
            f"{counted(len(outliers), 'sample')} flagged as outlying (empty, or far from all "
            f"others) and kept out of the clustering: {listed(ids[outliers])}."
        )
    subjects = (
        _subjects(dataset.column(study.subject).iloc[rows[~failed]]) if study.subject else None
    )
    return Preparation(**vars(fitted), quality=quality.reset_index(drop=True), subjects=subjects)


def _subjects(column: pd.Series) -> Ints:
    """A sample without a subject is one of its own."""
    codes = pd.factorize(column)[0]
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def _screen(fitted: Fitted) -> tuple[Bools, list[str]]:
    """Which samples are outliers, and the ids of those that look like replicates."""
    values, recipe = fitted.prepared.values, fitted.recipe
    nearest = neighbour_distances(values)
    replicates = fitted.prepared.samples[likely_replicates(nearest, values.shape[1])]
    profile = recipe.means[recipe.chosen] / recipe.normalisation.spread
    return isolated_samples(values, nearest, profile), sorted(replicates.tolist())


def _depths(raw: Floats, scale: str) -> Floats | None:
    """Library sizes; or, for other data with the many zeros of sequencing, genes detected."""
    if scale == "counts":
        return raw.sum(axis=1, where=np.isfinite(raw))
    if scale != "ratio" and not (raw < 0).any() and np.count_nonzero(raw == 0) > 0.05 * raw.size:
        return (raw > 0).sum(axis=1).astype(float)
    return None


def _nearest_rows(points: Floats, values: Floats) -> list[int]:
    """On the genes that each point has."""
    present = ~np.isnan(points)
    return (
        (present @ (values**2).T - 2 * np.where(present, points, 0) @ values.T).argmin(1).tolist()
    )

"""Prepare one dataset under one protocol: choose the samples, order them, and fit."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Ints, Matrix, Texts, row_blocks
from kvote.errors import InputError
from kvote.limits import check_limit
from kvote.prepare.assay import Assay, gene_subsample, mixed_scales, recognise
from kvote.prepare.clean import Cleaned, clean, working_copy
from kvote.prepare.genes import eligible_genes, fit_normalisation, ranking_rule, select_genes
from kvote.prepare.nuisance import batch_names
from kvote.prepare.order import canonical_order, memory_blocks
from kvote.prepare.provenance import Provenance
from kvote.prepare.ranking import Scaled
from kvote.prepare.recipe import Recipe
from kvote.prepare.samples import SampleStatistics, empty_samples, screen, subset_rows
from kvote.prepare.scale import UNLOGGED
from kvote.prepare.sex import infer_sex, sex_roles
from kvote.prepare.survey import note_identical, require_enough
from kvote.read.dataset import Dataset
from kvote.settings.protocol import Preparing
from kvote.settings.study import Study
from kvote.words import counted, joined, listed

SPARSE = 0.05  # of the values: more zeros or gaps than this come from limited depth


@dataclass(frozen=True)
class Fitted:
    cleaned: Matrix  # every usable gene: logs, betas, negated cycles or z-scores
    prepared: Matrix  # what is clustered
    recipe: Recipe
    provenance: Provenance
    levels: Floats  # what levelling took from each sample of `cleaned`
    spreads: Floats | None  # what standardising then divided each by
    eligible: Ints  # the columns of `cleaned` that may be clustered on

    def unlogged(self, columns: slice) -> Floats | None:
        """Some genes of `cleaned` as normalised amounts; None unless kvote took their log."""
        if not (transform := self.recipe.transform).log:
            return None
        logs = self.cleaned.values[:, columns] + self.levels[:, None]
        return (np.exp2(logs) - transform.offset).clip(0)

    def among(self, rows: Ints, settings: Preparing) -> Floats:
        """Some rows of `cleaned`, with genes chosen and centred again for them alone.

        Genes that come from a list, or from the known classes, stay the same.
        """
        centre = 0 if self.spreads is None else self.recipe.means.mean()
        data, chosen = Scaled(self.cleaned.values, rows, centre, self.spreads), self.recipe.chosen
        if ranking_rule(settings, scale := self.recipe.scale):
            chosen = select_genes(data, self.eligible, None, scale, settings, Provenance())
        values = data.genes(chosen)
        return fit_normalisation(values, settings, Provenance()).apply(values)


@dataclass(frozen=True)
class Preparation(Fitted):
    """Its matrices leave out the outliers, and are in canonical order."""

    quality: pd.DataFrame  # in the file's order: sample, depth, outlier, its nearest, and sex
    subjects: Ints | None  # a code for each row of the matrices, shared by one subject's samples


@dataclass(frozen=True)
class Material:
    """What is known before anything is fitted. Each array follows the dataset's own order."""

    dataset: Dataset
    assay: Assay
    columns: Ints  # the canonical order of the genes
    peaks: Floats  # each sample's largest value
    roles: Texts  # of each gene, from `sex_roles`
    nuisance: pd.DataFrame  # the sheet's columns to remove
    batch: str | None
    classes: pd.Series | None


def prepare(dataset: Dataset, study: Study, settings: Preparing) -> Preparation:
    """Choose, order and clean the samples and genes of a dataset, as a protocol asks."""
    raw = dataset.expression.to_numpy()
    ids, genes = (it.to_numpy(dtype=str) for it in dataset.expression.axes)
    in_subset = subset_rows(dataset, settings.subset)
    require_enough(len(in_subset))
    check_limit("samples to cluster", len(in_subset))
    subset = raw if len(in_subset) == len(raw) else raw[in_subset]
    order, columns = canonical_order(subset, ids[in_subset], genes)
    statistics, some = SampleStatistics.of(subset), gene_subsample(subset, columns)
    assay = recognise(some, statistics.extremes, study.scale, dataset.source.get("assay"), settings)
    is_guessed = study.scale == "auto" and settings.transform == "auto"
    if is_guessed and (mixed := mixed_scales(some, ids[in_subset])):
        raise InputError(mixed)
    statistics = SampleStatistics.of(subset, assay.codes) if assay.codes else statistics
    depths = _depths(subset, statistics, assay)
    del subset, some
    peaks = np.zeros(len(raw))
    peaks[in_subset] = statistics.highest.clip(0)
    named = filter(None, [study.batch, *study.adjust] * settings.remove_batch)
    material = Material(
        dataset,
        assay,
        columns,
        peaks,
        sex_roles(dataset.genes, assay.scale == "beta"),
        pd.DataFrame({it.name: it for it in map(dataset.column, named)}, dataset.samples.index),
        study.batch if settings.remove_batch else None,
        dataset.column(study.class_) if study.class_ else None,
    )

    rows, failed = in_subset[order], empty_samples(statistics, len(genes))[order]
    fitted = _fit(material, rows[~failed], settings)
    if settings.outliers:
        recipe = fitted.recipe
        profile = recipe.means[recipe.chosen] / recipe.normalisation.spread
        isolated, is_paired = screen(fitted.prepared.values, profile, assay.is_centred)
        replicates = sorted(fitted.prepared.samples[is_paired].tolist())
        if isolated.any():
            failed[~failed] = isolated
            del fitted  # fit again, so that nothing is learnt from a failed sample
            fitted = _fit(material, rows[~failed], settings)
        if replicates and not study.subject:
            fitted.provenance.warnings.append(
                f"{counted(len(replicates), 'sample')} look like technical replicates "
                f"({listed(replicates)}). They can create clusters: average them, or name their "
                "`subject`."
            )

    outliers = np.sort(rows[failed])
    quality = pd.DataFrame({"sample": ids[in_subset], "depth": depths}, index=in_subset)
    quality["outlier"] = quality.index.isin(outliers)
    quality["nearest"] = pd.Series(_nearest(material, outliers, fitted), outliers, dtype=object)
    quality["sex"] = pd.Series(_sexes(material, rows[~failed]), rows[~failed], dtype=object)
    if settings.subset:
        by = joined(list(settings.subset))
        step = f"Of {len(raw):,} samples, {len(rows):,} were selected by {by}."
        fitted.provenance.steps.insert(0, step)
    if len(outliers):
        fitted.provenance.warnings.append(
            f"{counted(len(outliers), 'sample')} flagged as outlying (empty, or far from all "
            f"others) and kept out of the clustering: {listed(ids[outliers])}."
        )
    subjects = (
        _subjects(dataset.column(study.subject).iloc[rows[~failed]]) if study.subject else None
    )
    return Preparation(**vars(fitted), quality=quality.reset_index(drop=True), subjects=subjects)


def _fit(material: Material, rows: Ints, settings: Preparing) -> Fitted:
    """Fit the preparation on the samples in `rows`, in that order."""
    require_enough(len(rows))
    dataset, assay, columns, provenance = (
        material.dataset,
        material.assay,
        material.columns,
        Provenance(),
    )
    samples = dataset.expression.index.to_numpy(dtype=str)[rows]
    all_genes = dataset.expression.columns.to_numpy(dtype=str)[columns]
    values = working_copy(dataset.expression.to_numpy(), rows, columns, settings)
    cleaned = clean(values, all_genes, material.nuisance.iloc[rows], assay, settings, provenance)
    values, kept = cleaned.values, columns[cleaned.columns]
    note_identical(values, samples, provenance)
    genes, about = all_genes[cleaned.columns], dataset.genes.iloc[kept]
    symbols = about["symbol"].to_numpy(dtype=str)
    labels = (genes, symbols, about["description"].to_numpy(dtype=str))

    data = Scaled(values, np.arange(len(rows)))
    if cleaned.spreads is not None:
        data = replace(data, centre=cleaned.means.mean(), spreads=cleaned.spreads)
        provenance.steps.append("Each sample was scaled to the same standard deviation.")
    eligible = eligible_genes(genes, symbols, material.roles[kept] != "", settings, provenance)
    classes = None if material.classes is None else material.classes.iloc[rows]
    chosen = select_genes(data, eligible, classes, assay.scale, settings, provenance)
    prepared = data.genes(chosen)
    normalisation = fit_normalisation(prepared, settings, provenance)
    provenance.facts |= {"n_samples": len(rows), "n_genes": len(chosen)}
    recipe = Recipe(
        scale=assay.scale,
        peaks=np.array([material.peaks[rows].min(), material.peaks[rows].max()]),
        transform=cleaned.transform,
        reference_genes=all_genes[:0] if cleaned.transform.reference is None else all_genes,
        average_repeats=settings.repeated_genes == "mean",
        genes=genes,
        means=cleaned.means,
        variances=cleaned.variances,
        sample_scaling=cleaned.sample_scaling,
        chosen=chosen,
        normalisation=normalisation,
        codes=np.array(assay.codes) if assay.codes else None,
        lows=cleaned.lows if cleaned.is_low.any() else None,
        is_low=cleaned.is_low if cleaned.is_low.any() else None,
        **_effects(cleaned, material),
    )
    return Fitted(
        Matrix(values.astype(np.float32, copy=False), samples, *labels),
        Matrix(normalisation.apply(prepared), samples, *(label[chosen] for label in labels)),
        recipe,
        provenance,
        cleaned.levels,
        cleaned.spreads,
        eligible,
    )


def _effects(cleaned: Cleaned, material: Material) -> dict[str, Any]:
    """The recipe's fields for what was removed: a shift for each batch, and the other terms."""
    terms, effects = cleaned.terms, cleaned.effects
    if terms is None or effects is None:
        return {"batch_column": material.batch, "batch_shifts": {}}
    name = material.nuisance.columns[0] if material.batch else ""
    is_batch = (terms.columns == name) & (terms.levels != "")
    shifts = effects[is_batch] - terms.centres[is_batch] @ effects[is_batch]
    fields = {
        "batch_column": material.batch if is_batch.any() else None,
        "batch_shifts": dict(zip(terms.levels[is_batch].tolist(), shifts, strict=True)),
    }
    others = vars(terms) | {"effects": effects}
    return fields | {
        f"term_{key}": it[~is_batch] for key, it in others.items() if not all(is_batch)
    }


def _subjects(column: pd.Series) -> Ints:
    """A sample without a subject is one of its own."""
    codes = pd.factorize(column)[0]
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def _depths(raw: Floats, statistics: SampleStatistics, assay: Assay) -> Floats | None:
    """Library sizes; or, for other data with many zeros or undetected proteins, genes detected."""
    if assay.base:
        sums = np.zeros(len(raw))
        for rows, columns in memory_blocks(raw, "Counting reads"):
            block = raw[rows, columns]
            logs = np.where(np.isfinite(block) & ~np.isin(block, assay.codes), block, np.nan)
            sums[rows] += np.nansum(assay.base**logs - assay.pseudocount, axis=1)
        return sums.round()
    if assay.scale == "counts":
        return statistics.sums
    looked_for = raw.size if assay.is_proteomics else statistics.counts.sum()
    is_sparse = (
        statistics.nonzero.sum() < (1 - SPARSE) * looked_for and statistics.lowest.min() >= 0
    )
    return statistics.nonzero if is_sparse and assay.scale in ("log", "intensity") else None


def _sexes(material: Material, rows: Ints) -> list[str | None]:
    """From the values before any covariate is removed, since sex may be one."""
    assay, raw = material.assay, material.dataset.expression.to_numpy()

    def logs(role: str) -> Floats:
        values = raw[np.ix_(rows, np.flatnonzero(material.roles == role))]
        values[np.isinf(values) | np.isin(values, assay.codes)] = np.nan
        return np.log2(values.clip(0) + 1) if assay.scale in UNLOGGED else assay.factor * values

    return infer_sex(logs("xist"), logs("male"))


def _nearest(material: Material, outliers: Ints, fitted: Fitted) -> list[str]:
    """Each outlier's nearest clustered sample, on the genes that it has."""
    expression, values, names = material.dataset.expression, fitted.prepared.values, []
    for block in row_blocks(len(outliers), max(expression.shape), cells=1 << 22):
        sheet = material.nuisance.iloc[outliers[block]]
        batches = batch_names(sheet.iloc[:, 0]) if material.batch else None
        raw, genes = expression.to_numpy()[outliers[block]], expression.columns.to_numpy(dtype=str)
        points = fitted.recipe.apply(raw, genes, batches, sheet)
        present, points = ~np.isnan(points), np.nan_to_num(points)
        parts = (values[it] for it in row_blocks(*values.shape))
        squares = np.hstack([present @ (it**2).T - 2 * points @ it.T for it in parts])
        names += fitted.prepared.samples[squares.argmin(axis=1)].tolist()
    return names

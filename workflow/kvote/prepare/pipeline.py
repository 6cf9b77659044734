"""Prepare one dataset under one protocol: decide its samples once, and prepare its layer."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Ints, Texts, row_blocks
from kvote.errors import InputError
from kvote.outputs import Facts
from kvote.prepare.assay import Assay, gene_subsample, mixed_scales, recognise
from kvote.prepare.layer import Layer, RawLayer, fit_layer
from kvote.prepare.nuisance import batch_names
from kvote.prepare.order import canonical_order, memory_blocks
from kvote.prepare.samples import SampleStatistics, empty_samples, screen, subset_rows
from kvote.prepare.scale import UNLOGGED
from kvote.prepare.sex import chromosome_warnings, infer_sex, sex_roles
from kvote.prepare.survey import require_min_samples
from kvote.read.dataset import Dataset
from kvote.settings.parameters import PARAMETERS
from kvote.settings.protocol import Preparing
from kvote.settings.study import Study
from kvote.words import counted, joined, listed

SPARSE = 0.05  # a larger share of zeros or gaps than this comes from limited depth


@dataclass(frozen=True)
class Samples:
    """The samples of an analysis. Every layer and every later stage takes them from here."""

    ids: Texts  # of those that are clustered, in canonical order
    subjects: Ints | None  # a code for each of those, which one subject's samples share
    quality: pd.DataFrame  # of the whole subset, outliers included, in the file's order
    steps: list[str]
    warnings: list[str]
    labels: Texts | None = None  # each one's group, if the groups were made elsewhere


@dataclass(frozen=True)
class Preparation:
    samples: Samples
    layer: Layer

    @property
    def facts(self) -> Facts:
        """preparation.json."""
        provenance = self.layer.provenance
        return provenance.facts | {
            "steps": self.samples.steps + provenance.steps,
            "warnings": provenance.warnings + self.samples.warnings,
        }


def prepare(dataset: Dataset, study: Study, settings: Preparing) -> Preparation:
    """Choose, order and clean the samples and genes of a dataset, as a protocol asks."""
    ids = dataset.expression.index.to_numpy(dtype=str)
    subset = subset_rows(dataset, settings.subset)
    if settings.labels:
        subset = subset[dataset.column(settings.labels).notna().to_numpy()[subset]]
    require_min_samples(len(subset))
    raw, order, statistics, depths = _examine(dataset, subset, study, settings)
    are_calls = raw.assay.scale == "calls"  # a tumour with very few or many has not failed
    rows = subset[order]
    is_outlier = empty_samples(statistics, len(raw.gene_order), are_calls)[order]
    layer, steps, warnings = fit_layer(raw, rows[~is_outlier], settings), [], []
    if settings.sex_genes == "exclude":
        warnings += chromosome_warnings(dataset.genes, raw.assay.scale == "beta")
    if settings.outliers and not are_calls and not settings.labels:
        recipe = layer.recipe
        profile = recipe.means[recipe.chosen] / recipe.normalisation.spread
        is_isolated, is_paired = screen(layer.prepared.values, profile, raw.assay.is_centred)
        replicates = sorted(layer.prepared.samples[is_paired].tolist())
        if is_isolated.any():
            is_outlier[~is_outlier] = is_isolated
            del layer  # fit again, so that nothing is learnt from a failed sample
            layer = fit_layer(raw, rows[~is_outlier], settings)
        if replicates and not study.subject:
            warnings.append(
                f"{counted(len(replicates), 'sample')} look like technical replicates "
                f"({listed(replicates)}). They can create clusters: average them, or name their "
                "`subject`."
            )

    outliers, kept = np.sort(rows[is_outlier]), rows[~is_outlier]
    quality = pd.DataFrame({"sample": ids[subset], "depth": depths}, index=subset)
    quality["outlier"] = quality.index.isin(outliers)
    quality["nearest"] = pd.Series(_nearest(raw, outliers, layer), outliers, dtype=object)
    quality["sex"] = pd.Series(_sexes(raw, kept), kept, dtype=object)
    quality["genes_detected"] = _genes_detected(statistics, len(raw.gene_order), raw.assay)
    if settings.subset or len(rows) < len(ids):
        by = joined(list(filter(None, [*settings.subset, settings.labels])))
        steps.append(f"Of {len(ids):,} samples, {len(rows):,} were selected by {by}.")
    if len(outliers):
        warnings.append(
            f"{counted(len(outliers), 'sample')} flagged as outlying (empty, or far from all "
            f"others) and kept out of the clustering: {listed(ids[outliers])}."
        )
    subjects = _subjects(dataset.column(study.subject).iloc[kept]) if study.subject else None
    labels = _labels(dataset.column(settings.labels).iloc[kept]) if settings.labels else None
    samples = Samples(
        layer.prepared.samples, subjects, quality.reset_index(drop=True), steps, warnings, labels
    )
    return Preparation(samples, layer)


def _examine(
    dataset: Dataset, subset: Ints, study: Study, settings: Preparing
) -> tuple[RawLayer, Ints, SampleStatistics, Floats | None]:
    """Recognise the assay. Also returns the subset's canonical order, statistics and depths."""
    values = dataset.expression.to_numpy()
    ids, genes = (axis.to_numpy(dtype=str) for axis in dataset.expression.axes)
    values = values if len(subset) == len(values) else values[subset]
    order, gene_order = canonical_order(values, ids[subset], genes)
    statistics, sampled = SampleStatistics.of(values), gene_subsample(values, gene_order)
    hint = dataset.source.get("assay")
    scale = dataset.source.get("merged_scale", study.scale)
    assay = recognise(sampled, statistics.extremes, scale, hint, settings)
    is_guessed = scale == "auto" and settings.transform == "auto"
    if is_guessed and (mixed := mixed_scales(sampled, ids[subset])):
        raise InputError(mixed)
    statistics = SampleStatistics.of(values, assay.codes) if assay.codes else statistics
    peaks = np.zeros(len(ids))
    peaks[subset] = statistics.highest.clip(0)
    removed = map(
        dataset.column, filter(None, [study.batch, *study.adjust] * settings.remove_batch)
    )
    raw = RawLayer(
        dataset,
        assay,
        gene_order,
        peaks,
        sex_roles(dataset.genes, assay.scale == "beta"),
        pd.DataFrame({column.name: column for column in removed}, dataset.samples.index),
        study.batch if settings.remove_batch else None,
        dataset.column(study.columns["class"]) if study.class_ else None,
    )
    return raw, order, statistics, _depths(values, statistics, assay)


def _labels(column: pd.Series) -> Texts:
    if not 2 <= (count := column.nunique()) <= min(PARAMETERS.max_k, len(column) - 2):
        raise InputError(
            f"`labels` needs from 2 to {PARAMETERS.max_k} groups, and fewer than there are "
            f"samples. The column {column.name!r} has {count:,}."
        )
    return column.to_numpy(dtype=str)


def _subjects(column: pd.Series) -> Ints:
    """A sample without a subject is one of its own."""
    codes = pd.factorize(column)[0]
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def _depths(raw: Floats, statistics: SampleStatistics, assay: Assay) -> Floats | None:
    """Library sizes, which only counts have."""
    if assay.base:
        sums = np.zeros(len(raw))
        for rows, columns in memory_blocks(raw, "Counting reads"):
            block = raw[rows, columns]
            logs = np.where(np.isfinite(block) & ~np.isin(block, assay.codes), block, np.nan)
            sums[rows] += np.nansum(assay.base**logs - assay.pseudocount, axis=1)
        return sums.round()
    return statistics.sums if assay.scale == "counts" else None


def _genes_detected(statistics: SampleStatistics, n_genes: int, assay: Assay) -> Floats | None:
    """For data without library sizes that have many zeros, or undetected proteins."""
    if assay.base or assay.scale not in ("log", "intensity"):
        return None
    looked_for = n_genes if assay.is_proteomics else statistics.counts.mean()
    is_sparse = statistics.nonzero.mean() < (1 - SPARSE) * looked_for
    return statistics.nonzero if is_sparse and statistics.lowest.min() >= 0 else None


def _sexes(layer: RawLayer, rows: Ints) -> list[str | None]:
    """From the values before any covariate is removed, since sex may be one."""
    assay, raw = layer.assay, layer.dataset.expression.to_numpy()
    if assay.scale == "calls":
        return [None] * len(rows)

    def logs(role: str) -> Floats:
        values = raw[np.ix_(rows, np.flatnonzero(layer.sex_roles == role))]
        values[np.isinf(values) | np.isin(values, assay.codes)] = np.nan
        return np.log2(values.clip(0) + 1) if assay.scale in UNLOGGED else assay.factor * values

    return infer_sex(logs("xist"), logs("male"))


def _nearest(raw: RawLayer, outliers: Ints, layer: Layer) -> list[str]:
    """Each outlier's nearest clustered sample, on the genes that it has."""
    expression, values, names = raw.dataset.expression, layer.prepared.values, []
    for block in row_blocks(len(outliers), max(expression.shape), cells=1 << 22):
        sheet, genes = raw.nuisance.iloc[outliers[block]], expression.columns.to_numpy(dtype=str)
        batches = batch_names(sheet.iloc[:, 0]) if raw.batch else None
        points = layer.recipe.apply(expression.to_numpy()[outliers[block]], genes, batches, sheet)
        present, points = ~np.isnan(points), np.nan_to_num(points)
        parts = (values[rows] for rows in row_blocks(*values.shape))
        squares = np.hstack([present @ (part**2).T - 2 * points @ part.T for part in parts])
        names += layer.prepared.samples[squares.argmin(axis=1)].tolist()
    return names

"""Assign new samples: one at a time if they are like the training data, or else as a cohort."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kvote.arrays import Bools, Floats, Ints, Matrix, row_blocks
from kvote.cluster.prototypes import Prototypes
from kvote.model.align import align
from kvote.model.fitted import Level, Model
from kvote.model.matching import LEAST_SHARE, in_models_genes
from kvote.model.signature import (
    MARKERS,
    RELATED,
    SIGNIFICANT,
    Signature,
    correlations,
    p_values,
    rms,
)
from kvote.prepare.nuisance import batch_names
from kvote.prepare.pipeline import Preparation, prepare
from kvote.prepare.recipe import Recipe, match_genes
from kvote.prepare.scale import UNLOGGED, guess_scale
from kvote.read.dataset import Dataset
from kvote.settings.protocol import Preparing
from kvote.settings.study import Study

UNASSIGNED = "unassigned"
UNLIKE = "unlike any cluster"
TOO_FEW = "too few of the model's genes have values"
ALIGNED = "aligned as a cohort"
UNALIGNED = "the cohort is shifted as a whole, and there are too few markers to align it"
COLUMNS = ["sample", "cluster", "confidence", "nearest", "distance", "genes", "note", "p_value"]
LEAST_SPREAD = 0.05  # new samples are never measured quite as the training samples were
DEVIATIONS = 4
LEAST_COHORT = 5  # samples; fewer cannot tell a shift from their own differences
LEAST_MARKERS = 10  # fewer can give no significant correlation
SHIFT = 0.1  # of a squared radius: a shift of a third of the distance from sample to centroid


def classify_samples(
    model: Model, dataset: Dataset, rows: Ints | None = None, level: int | None = None
) -> pd.DataFrame:
    """One row a sample, at the level that has `level` clusters. See `kvote.classify`."""
    return classify_matched(model, model.level(level), in_models_genes(model, dataset, rows))


def classify_matched(
    model: Model, level: Level, dataset: Dataset, batch: str | None = None
) -> pd.DataFrame:
    """The dataset has the model's ids. To remove a `batch` of its own, it must be aligned."""
    table, is_like_training = _one_at_a_time(model, level, dataset)
    usable = usable_samples(table, dataset)
    if usable.sum() >= LEAST_COHORT and (batch or not is_like_training):
        cleaned = prepare_cohort(model, dataset, usable, batch).cleaned
        signature, markers = cohort_markers(model, level, cleaned)
        if signature:
            table = _as_cohort(signature, markers).reindex(table.index)
            table = table.fillna({"note": TOO_FEW, "confidence": 0.0, "genes": 0})
        else:
            _add_note(table, usable, UNALIGNED)
    nearest = table["nearest"].astype("Int64")
    cluster = nearest.astype(object).where(table["cluster"].notna(), UNASSIGNED)
    table = table.assign(cluster=cluster, nearest=nearest, genes=table["genes"].astype(int))
    table = table.round({"confidence": 4, "distance": 4}).reset_index(names="sample")[COLUMNS]
    return table.assign(name=[level.names[it - 1] if it != UNASSIGNED else "" for it in cluster])


def usable_samples(calls: pd.DataFrame, dataset: Dataset) -> Bools:
    """Those with enough values, not all of them zero."""
    return (calls["note"] != TOO_FEW).to_numpy() & (abs(dataset.expression) > 0).any(
        axis=1
    ).to_numpy()


def prepare_cohort(model: Model, dataset: Dataset, usable: Bools, batch: str | None) -> Preparation:
    """On its own terms: its own scale, depths and batches."""
    settings = Preparing(transform=model.transform, constant_genes="keep", outliers=False)
    some = replace(dataset, expression=dataset.expression[usable], samples=dataset.samples[usable])
    return prepare(some, Study(batch=batch), settings)


def cohort_markers(
    model: Model, level: Level, cleaned: Matrix
) -> tuple[Signature | None, pd.DataFrame]:
    """The part of a level's signature that a cohort has, if enough; and its samples x markers."""
    if not (signature := level.signature):
        return None, pd.DataFrame()
    found = match_genes(model.recipe.genes[signature.columns], cleaned.genes)
    markers = pd.DataFrame(cleaned.values[:, found[found >= 0]], cleaned.samples, dtype=float)
    is_enough = markers.shape[1] >= LEAST_MARKERS + len(level.names)
    return signature.on(found >= 0) if is_enough else None, markers


def _add_note(table: pd.DataFrame, rows: Bools, note: str) -> None:
    table.loc[rows, "note"] = (table["note"] + "; " + note).str.lstrip("; ")


def _as_cohort(signature: Signature, markers: pd.DataFrame) -> pd.DataFrame:
    calls = align(signature, markers.to_numpy())
    is_like, is_sure = calls.is_like, calls.is_sure
    reasons = [f"{ALIGNED}; {it}" for it in (UNLIKE, "its cluster depends on the cohort's mix")]
    table = {
        "cluster": np.where(is_like & is_sure, calls.nearest + 1, np.nan),
        "confidence": calls.confidence * (is_like & is_sure),
        "nearest": calls.nearest + 1,
        "distance": calls.distance,
        "genes": markers.shape[1],
        "note": np.select([~is_like, ~is_sure], reasons, ALIGNED),
        "p_value": calls.p_value,
    }
    return pd.DataFrame(table, markers.index)


def _one_at_a_time(model: Model, level: Level, dataset: Dataset) -> tuple[pd.DataFrame, bool]:
    """The calls, none depending on another sample; and whether the cohort is like the training."""
    recipe, signature = model.recipe, level.signature
    raw, genes = dataset.expression.to_numpy(), dataset.expression.columns.to_numpy(dtype=str)
    batches = np.full(len(raw), "")
    columns = set(map(str.casefold, dataset.samples))
    if recipe.batch_column and recipe.batch_column.casefold() in columns:
        batches = batch_names(dataset.column(recipe.batch_column))

    def applied(recipe: Recipe) -> Floats:
        blocks, sheet = row_blocks(len(raw), len(genes), cells=1 << 24), dataset.samples
        return np.vstack(
            [recipe.apply(raw[it], genes, batches[it], sheet.iloc[it]) for it in blocks]
        )

    prepared = applied(recipe)
    markers = applied(_as_cleaned(recipe, signature.columns)) if signature else prepared
    is_known = dataset.expression.columns.isin(recipe.genes)
    is_rescaled = np.array([_on_another_scale(it[is_known], recipe) for it in raw])
    answers = [_assign(level, *pair) for pair in zip(prepared, markers, strict=True)]
    table = pd.DataFrame(answers, dataset.expression.index, COLUMNS[1:])
    usable = (table["note"] != TOO_FEW).to_numpy()
    refused = usable & is_rescaled
    table.loc[refused, ["cluster", "nearest", "distance", "p_value"]] = np.nan
    table.loc[refused, "confidence"] = 0.0
    table.loc[refused, "note"] = f"its values are not on the model's scale ({recipe.scale})"
    if recipe.batch_column:
        unknown = f"no known {recipe.batch_column!r} in the sheet, so no batch was removed"
        _add_note(table, usable & ~np.isin(batches, list(recipe.batch_shifts)), unknown)
    for name in dict.fromkeys([] if recipe.term_columns is None else recipe.term_columns.tolist()):
        if name.casefold() not in columns:
            _add_note(table, usable, f"no {name!r} in the sheet, so it was not adjusted for")
    if usable.sum() < LEAST_COHORT:
        return table, True
    # Values that were centred before they came show no shift, even with their genes shuffled.
    is_related = (table["p_value"][usable] < SIGNIFICANT).mean() >= RELATED
    is_related |= not signature or len(signature.columns) < MARKERS  # too few to tell
    return table, is_related and not _is_shifted(model.levels[-1], prepared[usable])


def _as_cleaned(recipe: Recipe, columns: Ints) -> Recipe:
    """A recipe that gives these genes as `Preparation.cleaned` has them."""
    unscaled = replace(recipe.normalisation, centre=0 * columns, spread=0 * columns + 1)
    scaling = "centre" if recipe.sample_scaling == "standardise" else recipe.sample_scaling
    return replace(recipe, chosen=columns, normalisation=unscaled, sample_scaling=scaling)


def _is_shifted(level: Level, prepared: Floats) -> bool:
    """Whether nine samples in ten stray from their centroids in the same direction as the rest."""
    present, filled = ~np.isnan(prepared), np.nan_to_num(prepared)
    nearest = (present @ (level.centroids**2).T - 2 * filled @ level.centroids.T).argmin(axis=1)
    residuals = (filled - level.centroids[nearest]) * present / level.radii[nearest, None]
    others = (residuals.sum(axis=0) - residuals) / (len(residuals) - 1)
    shared = (residuals * others).sum(axis=1) / present.sum(axis=1)
    # Members of one cluster also share the error of its centroid.
    error = 1 / level.signature.sizes[nearest] if level.signature else 0
    companions = np.bincount(nearest)[nearest] / len(nearest)
    return np.quantile(shared - error * companions, 0.1) > SHIFT


def _on_another_scale(raw: Floats, recipe: Recipe) -> bool:
    """Logged where the training data was not, or the reverse. One sample says little: be sure."""
    peak = raw.max(where=np.isfinite(raw), initial=0)
    if recipe.scale == "log" and peak > recipe.peaks[1] * 5 > 0:  # such as logs for log ratios
        return True
    is_out_of_range = not recipe.peaks[0] / 5 <= peak <= recipe.peaks[1] * 5
    return is_out_of_range and (guess_scale(raw[None]) in UNLOGGED) != (recipe.scale in UNLOGGED)


def _assign(level: Level, sample: Floats, markers: Floats) -> dict[str, object]:
    present, marked = ~np.isnan(sample), ~np.isnan(markers)
    genes = int(present.sum())
    answer = {"confidence": 0.0, "genes": genes, "note": ""}
    if genes < LEAST_SHARE * len(sample):
        return answer | {"note": TOO_FEW}
    prototypes, point = level.prototypes.on(present), sample[None, present]
    signature = level.signature.on(marked) if level.signature and marked.any() else None
    if signature and level.by_markers:
        prototypes, point = Prototypes("euclidean", signature.profiles), markers[None, marked]
    distances = prototypes.distances(point)
    nearest = int(distances.argmin())
    distance = rms((sample - level.centroids[nearest])[present]) / level.radii[nearest]
    answer |= {"nearest": nearest + 1, "distance": distance}
    if signature:
        likeness = correlations(markers[None, marked] - signature.baseline, signature.patterns)
        answer["p_value"] = p_values(likeness[0], marked.sum(), len(level.names))[nearest]

    # The log of a root mean square of g independent genes has a variance of about 1 / 2g.
    variance = (
        max(level.spread**2, LEAST_SPREAD**2, 0.5 / len(sample)) + 0.5 / genes - 0.5 / len(sample)
    )
    if np.log(max(distance, 1)) > DEVIATIONS * np.sqrt(variance):
        return answer | {"note": UNLIKE}
    (margin,) = prototypes.margins(distances, np.array([nearest]))
    return answer | {"cluster": nearest + 1, "confidence": margin}

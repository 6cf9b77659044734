"""Assign new samples: one at a time if they are like the training data, or else as a cohort."""

import numpy as np
import pandas as pd

from kvote.arrays import Bools, Floats, Ints
from kvote.cluster.prototypes import Prototypes
from kvote.model.align import align
from kvote.model.cohort import MIN_COHORT_SIZE, NewCohort
from kvote.model.fitted import Level, Model
from kvote.model.matching import MIN_GENE_FRACTION, match_to_model
from kvote.model.signature import (
    ALPHA,
    MARKERS,
    MIN_RELATED,
    Signature,
    correlations,
    p_values,
    rms,
)
from kvote.prepare.recipe import Recipe
from kvote.prepare.scale import UNLOGGED, guess_scale
from kvote.read.dataset import Dataset

UNASSIGNED = "unassigned"
UNLIKE = "unlike any cluster"
TOO_FEW = "too few of the model's genes have values"
ALIGNED = "aligned as a cohort"
UNALIGNED = "the cohort is shifted as a whole, and there are too few markers to align it"
UNPLACED = (
    "the cohort does not vary as the clusters do, so its shift as a whole could be a platform's or "
    "a new kind of sample's"
)
COLUMNS = ["sample", "cluster", "confidence", "nearest", "distance", "genes", "note", "p_value"]
MIN_SPREAD = 0.05  # new samples are never measured quite as the training samples were
MAX_DEVIATIONS = 4  # of the log distance to the centroid; a sample beyond that is unassigned
MAX_SHIFT = 0.1  # in squared cluster radii, so about a third of a sample's distance to its centroid


def classify_samples(
    model: Model, dataset: Dataset, rows: Ints | None = None, level: int | None = None
) -> pd.DataFrame:
    """One row a sample, at the level that has `level` clusters. See `kvote.classify`."""
    chosen = model.level(level)
    return classify_level(NewCohort(model, match_to_model(model, dataset, rows)), chosen)


def classify_level(cohort: NewCohort, level: Level) -> pd.DataFrame:
    table, is_like_training = _one_at_a_time(cohort, level)
    if needs_aligning(cohort, is_like_training):
        signature, markers = cohort.markers(level)
        if signature:
            table = _as_cohort(signature, markers).reindex(table.index)
            table = table.fillna({"note": TOO_FEW, "confidence": 0.0, "genes": 0})
        else:
            _add_note(table, cohort.is_usable, UNALIGNED)
    return calls_table(table, level.names)


def needs_aligning(cohort: NewCohort, is_like_training: bool | None = None) -> bool:
    """A cohort with a `batch` of its own always does. By default the headline level judges."""
    if is_like_training is None:
        is_like_training = _one_at_a_time(cohort, cohort.model.level())[1]
    is_shifted = bool(cohort.study.batch) or not is_like_training
    return is_shifted and int(cohort.is_usable.sum()) >= MIN_COHORT_SIZE


def calls_table(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The table that users get, from one by sample whose `cluster` is NaN where unassigned."""
    nearest = table["nearest"].astype("Int64")
    cluster = nearest.astype(object).where(table["cluster"].notna(), UNASSIGNED)
    table = table.assign(cluster=cluster, nearest=nearest, genes=table["genes"].astype(int))
    table = table.round({"confidence": 4, "distance": 4}).reset_index(names="sample")[COLUMNS]
    return table.assign(name=["" if call == UNASSIGNED else names[call - 1] for call in cluster])


def _add_note(table: pd.DataFrame, rows: Bools, note: str) -> None:
    table.loc[rows, "note"] = (table["note"] + "; " + note).str.lstrip("; ")


def _as_cohort(signature: Signature, markers: pd.DataFrame) -> pd.DataFrame:
    calls = align(signature, markers.to_numpy())
    is_assigned = calls.is_similar & calls.is_placed
    table = {
        "cluster": np.where(is_assigned, calls.nearest + 1, np.nan),
        "confidence": calls.confidence * is_assigned,
        "nearest": calls.nearest + 1,
        "distance": calls.distance,
        "genes": markers.shape[1],
        "note": np.where(
            is_assigned, ALIGNED, f"{ALIGNED}; {UNLIKE}" if calls.is_placed else UNPLACED
        ),
        "p_value": calls.p_value,
    }
    return pd.DataFrame(table, markers.index)


def _one_at_a_time(cohort: NewCohort, level: Level) -> tuple[pd.DataFrame, bool]:
    """Classify each sample independently, and say if the cohort resembles the training data."""
    model, dataset, prepared = cohort.model, cohort.dataset, cohort.prepared
    recipe, signature, raw = model.recipe, level.signature, dataset.expression.to_numpy()
    markers = cohort.marker_values(signature) if signature else prepared
    is_known = dataset.expression.columns.isin(recipe.genes)
    is_rescaled = np.array([_on_another_scale(row[is_known], recipe) for row in raw])
    answers = [_assign(level, *pair) for pair in zip(prepared, markers, strict=True)]
    table = pd.DataFrame(answers, dataset.expression.index, COLUMNS[1:])
    usable = (table["note"] != TOO_FEW).to_numpy()
    refused = usable & is_rescaled
    table.loc[refused, ["cluster", "nearest", "distance", "p_value"]] = np.nan
    table.loc[refused, "confidence"] = 0.0
    table.loc[refused, "note"] = f"its values are not on the model's scale ({recipe.scale})"
    if recipe.batch_column:
        unknown = f"no known {recipe.batch_column!r} in the sheet, so no batch was removed"
        _add_note(table, usable & ~np.isin(cohort.batches, list(recipe.batch_shifts)), unknown)
    for name in dict.fromkeys([] if recipe.term_columns is None else recipe.term_columns.tolist()):
        if not cohort.has_column(name):
            _add_note(table, usable, f"no {name!r} in the sheet, so it was not adjusted for")
    if usable.sum() < MIN_COHORT_SIZE:
        return table, True
    # Values that were centred before they came show no shift, even with their genes shuffled.
    is_related = (table["p_value"][usable] < ALPHA).mean() >= MIN_RELATED
    is_related |= not signature or len(signature.columns) < MARKERS  # too few to tell
    return table, is_related and not _is_shifted(model.levels[-1], prepared[usable])


def _is_shifted(level: Level, prepared: Floats) -> bool:
    """Whether 90% of the samples deviate from their centroids in a shared direction."""
    present, filled = ~np.isnan(prepared), np.nan_to_num(prepared)
    nearest = (present @ (level.centroids**2).T - 2 * filled @ level.centroids.T).argmin(axis=1)
    residuals = (filled - level.centroids[nearest]) * present / level.radii[nearest, None]
    others = (residuals.sum(axis=0) - residuals) / (len(residuals) - 1)
    shared = (residuals * others).sum(axis=1) / present.sum(axis=1)
    # Members of one cluster also share the error of its centroid.
    error = 1 / level.signature.sizes[nearest] if level.signature else 0
    cluster_fraction = np.bincount(nearest)[nearest] / len(nearest)
    return np.quantile(shared - error * cluster_fraction, 0.1) > MAX_SHIFT


def _on_another_scale(raw: Floats, recipe: Recipe) -> bool:
    """Whether one sample is clearly logged where the training data was not, or the reverse."""
    peak = raw.max(where=np.isfinite(raw), initial=0)
    if recipe.scale == "log" and peak > recipe.peaks[1] * 5 > 0:  # such as logs for log ratios
        return True
    is_out_of_range = not recipe.peaks[0] / 5 <= peak <= recipe.peaks[1] * 5
    return is_out_of_range and (guess_scale(raw[None]) in UNLOGGED) != (recipe.scale in UNLOGGED)


def _assign(level: Level, sample: Floats, markers: Floats) -> dict[str, object]:
    present, marked = ~np.isnan(sample), ~np.isnan(markers)
    genes = int(present.sum())
    answer = {"confidence": 0.0, "genes": genes, "note": ""}
    if genes < MIN_GENE_FRACTION * len(sample):
        return answer | {"note": TOO_FEW}
    prototypes, point = level.prototypes.subset_genes(present), sample[None, present]
    signature = level.signature.subset_genes(marked) if level.signature and marked.any() else None
    if signature and level.by_markers:
        prototypes, point = Prototypes("euclidean", signature.profiles), markers[None, marked]
    distances = prototypes.distances(point)
    nearest = int(distances.argmin())
    distance = rms((sample - level.centroids[nearest])[present]) / level.radii[nearest]
    answer |= {"nearest": nearest + 1, "distance": distance}
    if signature:
        correlation = correlations(markers[None, marked] - signature.baseline, signature.patterns)
        answer["p_value"] = p_values(correlation[0], int(marked.sum()), len(level.names))[nearest]

    # The log of a root mean square of g independent genes has a variance of about 1 / 2g.
    training_variance = max(level.spread**2, MIN_SPREAD**2, 0.5 / len(sample))
    variance = training_variance + 0.5 / genes - 0.5 / len(sample)
    if np.log(max(distance, 1)) > MAX_DEVIATIONS * np.sqrt(variance):
        return answer | {"note": UNLIKE}
    (margin,) = prototypes.margins(distances, np.array([nearest]))
    return answer | {"cluster": nearest + 1, "confidence": margin}

"""Prepare one dataset under one protocol: choose the samples, order them, and fit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kvote.arrays import Bools, Floats, Settings
from kvote.prepare.batch import batch_names
from kvote.prepare.fit import Fitted, fit_preparation, require_enough
from kvote.prepare.order import canonical_order
from kvote.prepare.outliers import (
    empty_samples,
    isolated_samples,
    likely_replicates,
    neighbour_distances,
)
from kvote.prepare.scale import with_scale
from kvote.prepare.subset import subset_rows
from kvote.read.dataset import Dataset
from kvote.read.limits import check_limit
from kvote.words import counted, listed


@dataclass(frozen=True)
class Preparation(Fitted):
    """Its matrices leave out the outliers, and are in canonical order."""

    quality: pd.DataFrame  # in the file's order: sample, depth, outlier, and an outlier's nearest


def prepare(dataset: Dataset, settings: Settings) -> Preparation:
    """`settings` holds the protocol's preparation keys and the dataset's scale, batch and class."""
    raw = dataset.expression.to_numpy()
    ids = dataset.expression.index.to_numpy(dtype=str)
    genes = dataset.expression.columns.to_numpy(dtype=str)
    in_subset = subset_rows(dataset, settings["subset"])
    require_enough(len(in_subset))
    check_limit("samples to cluster", len(in_subset))
    subset = raw if len(in_subset) == len(raw) else raw[in_subset]
    settings = with_scale(settings, subset)
    depths = _depths(subset, settings["scale"])
    order, columns = canonical_order(subset, ids[in_subset], genes)
    rows, failed = in_subset[order], empty_samples(subset)[order]
    del subset
    has_batch = settings["remove_batch"] and "batch" in settings
    batches = batch_names(dataset.column(settings["batch"])) if has_batch else None

    fitted = fit_preparation(dataset, rows[~failed], columns, batches, settings)
    if settings["outliers"]:
        isolated, replicates = _screen(fitted)
        if isolated.any():
            failed[~failed] = isolated
            del fitted  # fit again, so that nothing is learnt from a failed sample
            fitted = fit_preparation(dataset, rows[~failed], columns, batches, settings)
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
    if settings["subset"]:
        fitted.account.steps.insert(0, f"{len(rows):,} of {len(raw):,} samples match `subset`.")
    if len(outliers):
        fitted.account.warnings.append(
            f"{counted(len(outliers), 'sample')} flagged as outlying (empty, or far from all "
            f"others) and kept out of the clustering: {listed(ids[outliers])}."
        )
    return Preparation(**vars(fitted), quality=quality.reset_index(drop=True))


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

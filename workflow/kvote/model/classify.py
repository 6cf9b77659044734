"""Assign new samples to a model's clusters by their nearest centroid."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Ints, row_blocks
from kvote.choose.ensemble import margins
from kvote.errors import InputError
from kvote.files import PathLike
from kvote.model.fitted import Model
from kvote.prepare.clean import batch_names
from kvote.prepare.recipe import Recipe
from kvote.prepare.scale import guess_scale
from kvote.read.dataset import Dataset
from kvote.read.load import read_dataset
from kvote.settings.reading import GENES_IN_ROWS, SAMPLES_IN_ROWS
from kvote.words import listed

UNASSIGNED = "unassigned"
LEAST_SHARE = 0.5  # of the model's genes
LEAST_SPREAD = 0.05  # new samples are never measured quite as the training samples were
DEVIATIONS = 4
COLUMNS = ["sample", "cluster", "confidence", "nearest", "distance", "genes", "note"]


def read_new_samples(model: Model, path: PathLike, **settings: Any) -> Dataset:
    """The model's gene ids settle which way a matrix lies, where its own signs do not."""
    for orientation in () if settings.get("orientation") else (GENES_IN_ROWS, SAMPLES_IN_ROWS):
        with suppress(InputError):
            oriented: dict[str, Any] = settings | {"orientation": orientation}
            dataset = read_dataset(path, **oriented)
            as_samples, as_genes = (ids.isin(model.recipe.genes) for ids in dataset.expression.axes)
            if as_genes.sum() > as_samples.sum():
                return dataset
    return read_dataset(path, **settings)


def classify_samples(model: Model, dataset: Dataset, rows: Ints | None = None) -> pd.DataFrame:
    """One row a sample. No sample's answer depends on any other sample."""
    recipe, expression = model.recipe, dataset.expression
    rows = np.arange(len(expression)) if rows is None else rows
    genes, raw = expression.columns.to_numpy(dtype=str), expression.to_numpy()
    wanted = recipe.genes[recipe.chosen]
    if (shared := int(np.isin(wanted, genes).sum())) < LEAST_SHARE * len(wanted):
        raise InputError(
            f"{dataset.source['file']}: too few genes in common with the model: {shared:,} of its "
            f"{len(wanted):,}, and half are needed. It has ids such as {listed(wanted[:3])}, and "
            f"the matrix {listed(genes[:3])}. Use the same ids, or check `orientation`."
        )
    batches = np.full(len(expression), "")
    if recipe.batch_column and recipe.batch_column.casefold() in map(str.casefold, dataset.samples):
        batches = batch_names(dataset.column(recipe.batch_column))

    answers, is_known = [], np.isin(genes, recipe.genes)
    for block in row_blocks(len(rows), len(genes), cells=1 << 24):
        some = rows[block]
        prepared = recipe.apply(raw[some], genes, batches[some])
        answers += [
            _assign(model, *pair) for pair in zip(prepared, raw[some][:, is_known], strict=True)
        ]
    table = pd.DataFrame(answers, columns=COLUMNS).assign(sample=expression.index[rows])
    if recipe.batch_column:
        known = np.isin(batches[rows], list(recipe.batch_shifts))
        unknown = f"no known {recipe.batch_column!r} in the sheet, so no batch was removed"
        table.loc[~known, "note"] = (table["note"] + "; " + unknown).str.lstrip("; ")
    return table


def _on_another_scale(raw: Floats, recipe: Recipe) -> bool:
    """Logged where the training data was not, or the reverse. One sample says little: be sure."""
    peak = raw.max(where=np.isfinite(raw), initial=0)
    is_out_of_range = not recipe.peaks[0] / 5 <= peak <= recipe.peaks[1] * 5
    return is_out_of_range and (guess_scale(raw[None]) == "log") != (recipe.scale == "log")


def _assign(model: Model, sample: Floats, raw: Floats) -> dict[str, object]:
    present = ~np.isnan(sample)
    genes = int(present.sum())
    answer = {"cluster": UNASSIGNED, "confidence": 0.0, "genes": genes, "note": ""}
    if genes < LEAST_SHARE * len(sample):
        return answer | {"note": "too few of the model's genes have values"}
    if _on_another_scale(raw, model.recipe):
        return answer | {"note": f"its values are not on the model's scale ({model.recipe.scale})"}
    centroids = model.centroids[:, present]
    squares = ((centroids - sample[present]) ** 2).mean(axis=1)
    nearest = int(squares.argmin())
    distance = float(np.sqrt(squares[nearest]) / model.radii[nearest])
    answer |= {"nearest": str(nearest + 1), "distance": round(distance, 4)}

    # The log of a root mean square of g independent genes has a variance of about 1 / 2g.
    variance = (
        max(model.spread**2, LEAST_SPREAD**2, 0.5 / len(sample)) + 0.5 / genes - 0.5 / len(sample)
    )
    if distance > np.exp(DEVIATIONS * np.sqrt(variance)):
        return answer | {"note": "unlike any cluster"}

    (margin,) = margins(squares[None] * genes, np.array([nearest]), centroids)
    return answer | {"cluster": str(nearest + 1), "confidence": round(margin, 4)}

"""Assign new samples to a model's clusters by their nearest centroid."""

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Ints, row_blocks
from kvote.choose.ensemble import margins
from kvote.errors import InputError
from kvote.explain.model import Model
from kvote.prepare.batch import batch_names
from kvote.prepare.scale import guess_scale
from kvote.read.dataset import Dataset
from kvote.words import listed

UNASSIGNED = "unassigned"
FEWEST_GENES = 0.5  # of the model's
DEVIATIONS = 4
COLUMNS = ["sample", "cluster", "confidence", "nearest", "distance", "genes", "note"]


def classify_samples(model: Model, dataset: Dataset, rows: Ints | None = None) -> pd.DataFrame:
    """One row a sample. No sample's answer depends on any other sample."""
    recipe, expression = model.recipe, dataset.expression
    rows = np.arange(len(expression)) if rows is None else rows
    genes, raw = expression.columns.to_numpy(dtype=str), expression.to_numpy()
    wanted = recipe.genes[recipe.chosen]
    if (shared := int(np.isin(wanted, genes).sum())) < FEWEST_GENES * len(wanted):
        raise InputError(
            f"{dataset.source['file']}: too few genes in common with the model: {shared:,} of its "
            f"{len(wanted):,}, and half are needed. It has ids such as {listed(wanted[:3])}, and "
            f"the matrix {listed(genes[:3])}. Use the same ids, or check `orientation`."
        )
    batches = None
    if recipe.batch_column and recipe.batch_column.casefold() in map(str.casefold, dataset.samples):
        batches = batch_names(dataset.column(recipe.batch_column))

    answers, is_known = [], np.isin(genes, recipe.genes)
    for block in row_blocks(len(rows), len(genes), cells=1 << 24):
        some = rows[block]
        prepared = recipe.apply(raw[some], genes, None if batches is None else batches[some])
        answers += [
            _assign(model, *pair) for pair in zip(prepared, raw[some][:, is_known], strict=True)
        ]
    return pd.DataFrame(answers, columns=COLUMNS).assign(sample=expression.index[rows])


def _assign(model: Model, sample: Floats, raw: Floats) -> dict[str, object]:
    present = ~np.isnan(sample)
    genes = int(present.sum())
    answer = {"cluster": UNASSIGNED, "confidence": 0.0, "genes": genes, "note": ""}
    if genes < FEWEST_GENES * len(sample):
        return answer | {"note": "too few of the model's genes have values"}
    scales = {model.recipe.scale, guess_scale(raw[None])}
    if model.recipe.scale_was_guessed and scales in ({"log", "counts"}, {"log", "intensity"}):
        return answer | {"note": f"its values are not on the model's scale ({model.recipe.scale})"}
    centroids = model.centroids[:, present]
    squares = ((centroids - sample[present]) ** 2).mean(axis=1)
    nearest = int(squares.argmin())
    distance = float(np.sqrt(squares[nearest]) / model.radii[nearest])
    answer |= {"nearest": str(nearest + 1), "distance": round(distance, 4)}

    # The log of a root mean square of g independent genes has a variance of about 1 / 2g.
    variance = max(model.spread**2, 0.5 / len(sample)) + 0.5 / genes - 0.5 / len(sample)
    if distance > np.exp(DEVIATIONS * np.sqrt(variance)):
        return answer | {"note": "unlike any cluster"}

    (margin,) = margins(squares[None] * genes, np.array([nearest]), centroids)
    return answer | {"cluster": str(nearest + 1), "confidence": round(margin, 4)}

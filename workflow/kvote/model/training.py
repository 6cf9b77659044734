"""Summarise a run's clusters as a model."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from kvote.arrays import Floats, Ints, group_means
from kvote.cluster.grid import fit_prototypes
from kvote.model.fitted import Level, Model
from kvote.model.signature import Signature
from kvote.prepare.pipeline import Preparation
from kvote.results import Results
from kvote.settings.protocol import AlgorithmName, MetricName

BACKGROUND = 30_000  # genes; fewer than twice as many, as in any transcriptome, are all kept


def fit_model(preparation: Preparation, run: Results) -> Model:
    """A level for each that is explained; without any, the one cluster of all samples."""
    prepared, cleaned = preparation.prepared, preparation.cleaned
    settings = run.summary["settings"]
    levels: list[Level] = []
    for view in [run.at(k) for k in run.explained] or [run]:
        labels = view.labels[prepared.samples].to_numpy()
        level = _fit_level(prepared.values, labels, settings["algorithms"][0], settings["metric"])
        if run.explained:
            signature = Signature.fit(cleaned.values, labels)
            markers = cleaned.values[:, signature.columns]
            # A finer level may have been found in other genes than those that were prepared.
            is_inner = bool(levels) and _recall(markers, labels) >= _recall(prepared.values, labels)
            names = view.clusters["name"].fillna("").tolist()
            level = replace(level, names=names, signature=signature, by_markers=is_inner)
        levels.append(level)
    k = run.best_k if run.explained else 1
    model = Model(k, levels, preparation.recipe, cleaned.symbols, settings["transform"])
    return _thinned(model, run.marker_expression["gene"])


def _thinned(model: Model, shown: pd.Series) -> Model:
    """Keep the genes that are used or `shown`, and enough others to find a sample's level."""
    recipe, levels = model.recipe, model.levels
    if (step := len(recipe.genes) // BACKGROUND) < 2:
        return model
    keep = pd.Index(recipe.genes).isin(shown)
    for columns in (
        slice(0, None, step),
        recipe.chosen,
        *(it.signature.columns for it in levels if it.signature),
    ):
        keep[columns] = True
    places = keep.cumsum() - 1
    levels = [
        replace(it, signature=replace(it.signature, columns=places[it.signature.columns]))
        if it.signature
        else it
        for it in levels
    ]
    return replace(model, levels=levels, recipe=recipe.on(keep), symbols=model.symbols[keep])


def _left_out(values: Floats, labels: Ints) -> Floats:
    """Samples x clusters: the distance to each centroid, had the sample no part in it."""
    distances = cdist(values, group_means(values, labels)) / np.sqrt(values.shape[1])
    sizes = np.bincount(labels)[labels]
    distances[np.arange(len(labels)), labels - 1] *= sizes / (sizes - 1).clip(1)
    return distances


def _recall(values: Floats, labels: Ints) -> float:
    return float(np.mean(_left_out(values, labels).argmin(axis=1) + 1 == labels))


def _fit_level(values: Floats, labels: Ints, algorithm: AlgorithmName, metric: MetricName) -> Level:
    k = labels.max()
    distances = _left_out(values, labels)[np.arange(len(labels)), labels - 1]
    usable = distances > 1e-9 * np.abs(values).max()
    overall = np.median(distances[usable]) if usable.any() else values.std() or 1.0
    members = [usable & (labels == cluster) for cluster in range(1, k + 1)]
    radii = np.array([np.median(distances[m]) if m.sum() > 2 else overall for m in members])
    logs = np.log(distances[usable] / radii[labels[usable] - 1])
    spread = float(np.sqrt(logs @ logs / max(1, len(logs) - k)))
    prototypes = fit_prototypes(values, labels, algorithm, metric)
    return Level([""] * k, group_means(values, labels), radii, spread, prototypes)

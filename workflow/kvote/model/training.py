"""Summarise a run's clusters as a model."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from kvote.arrays import Floats, Ints, group_means
from kvote.cluster.grid import fit_prototypes
from kvote.geometry.programs import Programs
from kvote.model.fitted import Axes, Level, Model
from kvote.model.signature import Signature
from kvote.outputs import Decision, Explanation
from kvote.prepare.layer import Layer
from kvote.settings.protocol import AlgorithmName, MetricName, Protocol

BACKGROUND = 30_000  # genes; fewer than twice as many, as in any transcriptome, are all kept


def fit_model(
    layer: Layer,
    programs: Programs,
    decision: Decision,
    explanation: Explanation,
    protocol: Protocol,
) -> Model:
    """A level for each that is explained; without any, the one cluster of all samples."""
    prepared, cleaned, headline = layer.prepared, layer.cleaned, decision.choice.best_k
    fit = partial(_fit_level, prepared.values, protocol.algorithms[0], protocol.metric)
    levels: list[Level] = [] if decision.explained else [fit(np.ones(len(prepared.values), int))]
    # Clusters of chosen genes, such as a signature's, are called by those genes alone.
    pool = layer.recipe.chosen if layer.provenance.facts["supervised"] else layer.eligible
    for k in decision.explained:
        labels = decision.levels.loc[prepared.samples, k].to_numpy()
        signature = Signature.fit(cleaned.values, labels, layer.offsets, pool)
        markers = cleaned.values[:, signature.columns] - layer.offsets[:, None]
        # A finer level, or groups made elsewhere, may lie in other genes than the prepared ones.
        by_markers = bool(levels or decision.choice.given) and _recall(markers, labels) >= _recall(
            prepared.values, labels
        )
        names = explanation.by_level[k].clusters["name"].tolist()
        levels.append(replace(fit(labels), names=names, signature=signature, by_markers=by_markers))
    k = headline if decision.explained else 1
    names = explanation.program_summary["name"].tolist()
    axes = Axes(names, prepared.values.mean(axis=0), programs.loadings, programs.weights)
    model = Model(k, levels, layer.recipe, cleaned.symbols, protocol.transform, axes)
    return _thinned(model, explanation.by_level[headline].marker_expression["gene"])


def _thinned(model: Model, shown: pd.Series) -> Model:
    """Keep the genes that are used or `shown`, and enough others to find a sample's mean."""
    recipe, levels = model.recipe, list(model.levels)
    if (step := len(recipe.genes) // BACKGROUND) < 2:
        return model
    keep = pd.Index(recipe.genes).isin(shown)
    markers = [level.signature.columns for level in levels if level.signature]
    for columns in (slice(0, None, step), recipe.chosen, *markers):
        keep[columns] = True
    places = keep.cumsum() - 1
    for number, level in enumerate(levels):
        if level.signature:
            signature = replace(level.signature, columns=places[level.signature.columns])
            levels[number] = replace(level, signature=signature)
    return replace(
        model, levels=levels, recipe=recipe.subset_genes(keep), symbols=model.symbols[keep]
    )


def _left_out(values: Floats, labels: Ints) -> Floats:
    """Samples x clusters: the distance to each centroid, had the sample no part in it."""
    distances = cdist(values, group_means(values, labels)) / np.sqrt(values.shape[1])
    sizes = np.bincount(labels)[labels]
    distances[np.arange(len(labels)), labels - 1] *= sizes / (sizes - 1).clip(1)
    return distances


def _recall(values: Floats, labels: Ints) -> float:
    return float(np.mean(_left_out(values, labels).argmin(axis=1) + 1 == labels))


def _fit_level(values: Floats, algorithm: AlgorithmName, metric: MetricName, labels: Ints) -> Level:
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

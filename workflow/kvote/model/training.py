"""Summarise a run's clusters as a model."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from kvote.arrays import Floats, Ints, group_means
from kvote.cluster.grid import fit_prototypes
from kvote.geometry.programs import Programs
from kvote.model.fitted import Axes, LayerModel, Level, Model
from kvote.model.signature import Signature
from kvote.outputs import Decision, Explanation
from kvote.prepare.further import match_samples
from kvote.prepare.layer import Layer
from kvote.settings.protocol import AlgorithmName, MetricName, Protocol

BACKGROUND = 30_000  # genes; fewer than twice as many, as in any transcriptome, are all kept


def fit_model(
    layer: Layer,
    programs: Programs,
    decision: Decision,
    explanation: Explanation,
    protocol: Protocol,
    further: Mapping[str, Layer],
) -> Model:
    """A level for each that is explained; without any, the one cluster of all samples."""
    headline = decision.choice.best_k
    k = headline if decision.explained else 1
    partitions = decision.levels[decision.explained]
    levels = _fit_levels(
        layer,
        partitions.loc[layer.prepared.samples],
        protocol.algorithms[0],
        protocol.metric,
        decision.choice.given or (decision.layers["weight"][1:] > 0).any(),
    )
    names = explanation.program_summary["name"].tolist()
    axes = Axes(names, layer.prepared.values.mean(axis=0), programs.loadings, programs.weights)
    model = Model(k, levels, layer.recipe, layer.cleaned.symbols, protocol.transform, axes)
    model = _thinned(model, explanation.by_level[headline].marker_expression["gene"])
    layers = {}
    weights = decision.layers.set_index("layer")["weight"]
    unused = dict.fromkeys(weights.index[weights == 0], "it was no more than noise")
    for name, other in further.items():
        ids = other.prepared.samples.tolist()
        # A sample that lacks the lead layer may be listed under another layer's spelling.
        respelt = match_samples([*set(ids) - set(partitions.index)], decision.choice.placed)
        seen = partitions.loc[[respelt.get(sample, sample) for sample in ids]]
        if (seen.nunique() < partitions.max()).any():
            unused.setdefault(name, "it was not measured in every cluster")
        if name not in unused:
            own = _fit_levels(other, seen, "kmeans", "euclidean", may_use_markers=True)
            thinned = _thinned(Model(k, own, other.recipe, other.cleaned.symbols), pd.Series())
            layers[name] = LayerModel(thinned.levels, thinned.recipe, thinned.symbols)
    lead = next(iter(decision.layers["layer"]), model.lead)
    named = {k: explanation.by_level[k].clusters["name"].tolist() for k in decision.explained}
    return replace(model, lead=lead, layers=layers, unused=unused).named(named, names)


def _fit_levels(
    layer: Layer,
    partitions: pd.DataFrame,
    algorithm: AlgorithmName,
    metric: MetricName,
    may_use_markers: bool,
) -> list[Level]:
    """A level for each column of `partitions`, whose rows are the layer's samples in order.

    Clusters that were not found in the prepared genes alone `may_use_markers` instead. A finer
    level always may.
    """
    prepared, cleaned = layer.prepared, layer.cleaned
    fit = partial(_fit_level, prepared.values, algorithm, metric)
    levels: list[Level] = [] if partitions.size else [fit(np.ones(len(prepared.values), int))]
    # Clusters of chosen genes, such as a signature's, are called by those genes alone.
    pool = layer.recipe.chosen if layer.provenance.facts["supervised"] else layer.eligible
    for labels in partitions.to_numpy().T:
        signature = Signature.fit(cleaned.values, labels, layer.offsets, pool)
        if by_markers := bool(levels or may_use_markers):
            markers = cleaned.values[:, signature.columns] - layer.offsets[:, None]
            by_markers = _recall(markers, labels) >= _recall(prepared.values, labels)
        levels.append(replace(fit(labels), signature=signature, by_markers=by_markers))
    return levels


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
    usable = distances > 1e-9 * max(values.max(), -values.min())
    overall = np.median(distances[usable]) if usable.any() else values.std() or 1.0
    members = [usable & (labels == cluster) for cluster in range(1, k + 1)]
    radii = np.array([np.median(distances[m]) if m.sum() > 2 else overall for m in members])
    logs = np.log(distances[usable] / radii[labels[usable] - 1])
    spread = float(np.sqrt(logs @ logs / max(1, len(logs) - k)))
    prototypes = fit_prototypes(values, labels, algorithm, metric)
    return Level([""] * k, group_means(values, labels), radii, spread, prototypes)

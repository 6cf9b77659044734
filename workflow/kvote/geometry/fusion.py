"""Several layers as one embedding, in which a layer's size and scale give it no weight."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors, kneighbors_graph

from kvote.geometry.embedding import Embedding

COMPONENTS = 15  # of each layer
MIN_AGREEMENT = 0.02  # added to each, so that layers with unrelated groups weigh equally
MIN_SHARED, MAX_SHARED = 10, 2000  # samples on which two graphs are compared
Blocks = Mapping[str, pd.DataFrame]  # each layer's `leading_scores`


def leading_scores(embedding: Embedding) -> pd.DataFrame:
    """A layer's first principal components by sample, scaled to a total variance of 1.

    Each first loses the variance of the next one left out, so that components of noise fade.
    """
    scores, variances = embedding.scores[:, :COMPONENTS], embedding.scores.var(axis=0).clip(1e-300)
    signal = (variances[:COMPONENTS] - variances[COMPONENTS:].max(initial=0)).clip(1e-300)
    scales = np.sqrt(signal / signal.sum() / variances[:COMPONENTS])
    return pd.DataFrame(scores * scales, embedding.samples)


def layer_weights(blocks: Blocks) -> dict[str, float]:
    """Each layer's share: by how well its graph of neighbours agrees with the others'."""
    agreement = dict.fromkeys(blocks, MIN_AGREEMENT)
    for pair in combinations(blocks, 2):
        overlap = _graph_overlap(*(blocks[name] for name in pair))
        agreement |= {name: agreement[name] + overlap / (len(blocks) - 1) for name in pair}
    return {name: value / sum(agreement.values()) for name, value in agreement.items()}


def _graph_overlap(first: pd.DataFrame, second: pd.DataFrame) -> float:
    """The share of each sample's sqrt(n) nearest that both layers have, beyond chance."""
    shared = first.index.intersection(second.index)[:MAX_SHARED]
    if (n := len(shared)) < MIN_SHARED:
        return 0.0
    count = round(n**0.5)
    one, other = (
        kneighbors_graph(block.loc[shared].to_numpy(), count) for block in (first, second)
    )
    chance = count / (n - 1)
    return max(0.0, (one.multiply(other).sum() / (n * count) - chance) / (1 - chance))


def fuse(lead: Embedding, blocks: Blocks, weights: Mapping[str, float]) -> Embedding:
    """The lead's samples, on the weighted layers side by side.

    A sample that lacks a layer borrows it from its nearest in the layers that it has. A mean would
    draw such samples together, and so make a cluster of them.
    """
    scaled = {
        name: blocks[name].reindex(lead.samples).to_numpy() * np.sqrt(weight)
        for name, weight in weights.items()
    }
    has = pd.DataFrame({name: ~np.isnan(block[:, 0]) for name, block in scaled.items()})
    filled = {name: block.copy() for name, block in scaled.items()}
    for rows in has.groupby(list(has)).indices.values():
        present = has.columns[has.iloc[rows[0]]]
        parts = [np.nan_to_num(scaled[name]) for name in present] or [lead.scores[:, :COMPONENTS]]
        points = np.hstack(parts)
        for name in has.columns.difference(present):
            donors = np.flatnonzero(has[name])
            search = NearestNeighbors(n_neighbors=1).fit(points[donors])
            filled[name][rows] = scaled[name][donors[search.kneighbors(points[rows])[1][:, 0]]]
    # Both embeddings must compare the same samples, for their candidates to be voted on together.
    compared: Any = lead.geometry.subsample_rows
    subsample = {"subsample_rows": compared} if lead.geometry.is_sampled else {}
    return replace(lead, layers=filled, metric="euclidean", precomputed=[subsample, {}])

"""Several layers as one embedding, in which a layer's size and scale give it no weight."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.neighbors import kneighbors_graph

from kvote.arrays import Floats, Texts, random_stream
from kvote.geometry.embedding import Embedding

COMPONENTS = 15  # of each layer
MIN_AGREEMENT = 0.02  # added to each, so that layers with unrelated groups weigh equally
MIN_SHARED, MAX_SHARED = 10, 2000  # samples on which two graphs are compared
PENALTIES = np.logspace(-2, 4, 13)  # of the ridge regression, times the predictors' variance
Blocks = Mapping[str, pd.DataFrame]  # each layer's `leading_scores`


def leading_scores(embedding: Embedding) -> pd.DataFrame:
    """A layer's first principal components by sample, scaled to a total variance of 1.

    Each first loses the variance of the next one left out, so that components of noise fade.
    """
    scores, variances = embedding.scores[:, :COMPONENTS], embedding.scores.var(axis=0).clip(1e-300)
    signal = (variances[:COMPONENTS] - variances[COMPONENTS:].max(initial=0)).clip(1e-300)
    scales = np.sqrt(signal / signal.sum() / variances[:COMPONENTS])
    return pd.DataFrame(scores * scales, embedding.samples)


def layer_weights(blocks: Blocks, samples: Texts) -> dict[str, float]:
    """By how well each one's graph agrees with the others', and how many `samples` it covers."""
    agreement = dict.fromkeys(blocks, MIN_AGREEMENT)
    for pair in combinations(blocks, 2):
        overlap = _graph_overlap(*(blocks[name] for name in pair))
        agreement |= {name: agreement[name] + overlap / (len(blocks) - 1) for name in pair}
    weights = {name: agreement[name] * blocks[name].index.isin(samples).sum() for name in blocks}
    return {name: float(weight / sum(weights.values())) for name, weight in weights.items()}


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

    A layer that a sample lacks is drawn from its regression on the layers that it has. A mean, or a
    neighbour's values, would draw such samples together, and so make clusters of them.
    """
    scaled = {
        name: blocks[name].reindex(lead.samples).to_numpy() * np.sqrt(weight)
        for name, weight in weights.items()
    }
    has = pd.DataFrame({name: ~np.isnan(block[:, 0]) for name, block in scaled.items()})
    filled = {name: block.copy() for name, block in scaled.items()}
    rng = random_stream(0, "layers")
    for rows in has.groupby(list(has)).indices.values():
        present = has.columns[has.iloc[rows[0]]]
        parts = [np.nan_to_num(scaled[name]) for name in present] or [lead.scores[:, :COMPONENTS]]
        points = np.hstack(parts)
        for name in has.columns.difference(present):
            donors = has[name].to_numpy()
            filled[name][rows] = _imputed(points[donors], scaled[name][donors], points[rows], rng)
    # Both embeddings must compare the same samples, for their candidates to be voted on together.
    compared: Any = lead.geometry.subsample_rows
    subsample = {"subsample_rows": compared} if lead.geometry.is_sampled else {}
    return replace(lead, layers=filled, metric="euclidean", precomputed=[subsample, {}])


def _imputed(known: Floats, targets: Floats, points: Floats, rng: np.random.Generator) -> Floats:
    """A ridge regression's predictions at `points`, plus noise like its left-out errors."""
    penalties = PENALTIES * max(known.var(axis=0).sum(), 1e-12)
    ridge = RidgeCV(penalties, store_cv_results=True).fit(known, targets)
    residuals = targets - ridge.predict(known).reshape(targets.shape)
    left_out = ridge.cv_results_[..., penalties.tolist().index(ridge.alpha_)].sum()
    spread = np.linalg.qr(residuals, mode="r") / np.sqrt(len(known))
    spread *= np.sqrt(left_out / max((residuals**2).sum(), 1e-300))
    noise = rng.standard_normal((len(points), len(spread))) @ spread
    return ridge.predict(points).reshape(noise.shape) + noise

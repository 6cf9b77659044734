"""The vote on k. A voter is one algorithm judged by one criterion."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kvote.arrays import Ints
from kvote.cluster.grid import Cell
from kvote.indices.scores import CRITERIA
from kvote.settings.protocol import Choosing

VOTER = ["algorithm", "index"]
SMALLEST_CLUSTER = 3  # setting fewer apart is no evidence of a group
BONUS = 1.0  # as much as a unanimous vote by margin


def cast_votes(scores: pd.DataFrame, settings: Choosing) -> pd.DataFrame:
    """Each voter's vote for each k. A cell without a value gets none."""
    votes = scores.loc[scores["index"].isin(settings.indices), [*VOTER, "k", "value"]].copy()
    # Values that differ only by rounding are ties.
    values = votes["value"].map(lambda value: float(f"{value:.11g}")).astype(float)
    high = votes["index"].map(lambda name: CRITERIA[name].better == "high").astype(bool)
    voters = [votes[key] for key in VOTER]
    if settings.vote == "rank":
        # Bolshakova and Azuaje's weighted vote: of m values of k, the best gets m, the next
        # m - 1, and so on. Tied values share the mean of their ranks.
        places = values.where(high, -values).groupby(voters).rank(ascending=False)
        votes["vote"] = votes["k"].nunique() + 1 - places
    else:
        # The best gets 1 and the others their share of it, so a flat curve sways little.
        # Scores count from 0, or from the voter's worst if all are negative.
        largest, smallest = (values.groupby(voters).transform(end) for end in ("max", "min"))
        base = smallest.where(largest <= 0, 0)
        shares = (values - base).clip(lower=0) / (largest - base).clip(lower=1e-6)
        inverse_shares = (smallest / values).mask(values == 0, 1.0)
        votes["vote"] = shares.where(high, inverse_shares).round(9)
    return votes


def mean_votes(votes: pd.DataFrame) -> pd.Series:
    """The mean vote of each k that got any, best first; a tie goes to the smaller k.

    A cell without a vote counts 0, so a k gains nothing from the algorithms that failed at it.
    """
    cast = votes.dropna(subset="vote")
    means = cast.groupby("k")["vote"].sum() / max(1, len(cast[VOTER].drop_duplicates()))
    return means.round(9).iloc[np.argsort(-means.round(9).to_numpy(), kind="stable")]


def clean_splits(cells: Sequence[Cell], scores: pd.DataFrame, limit: float) -> dict[int, Ints]:
    """By k, the partition with the lowest C-index, where that is under `limit`.

    Only a dip counts: merging or splitting one small cluster of many leaves the index low too.
    So does setting a sample or two apart, so tiny clusters do not count either.
    """
    c_index = scores[scores["index"] == "c_index"].set_index(["algorithm", "k"])["value"].to_dict()
    best: dict[int, tuple[float, Ints]] = {}
    for cell in cells:
        if cell.labels is not None and np.bincount(cell.labels)[1:].min() >= SMALLEST_CLUSTER:
            value = c_index.get((cell.algorithm, cell.k), np.nan)
            if value < (best[cell.k][0] if cell.k in best else limit):
                best[cell.k] = value, cell.labels
    return {
        k: labels
        for k, (value, labels) in best.items()
        if all(value <= best[other][0] for other in (k - 1, k + 1) if other in best)
    }

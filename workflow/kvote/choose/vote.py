"""Bolshakova and Azuaje's weighted vote."""

import numpy as np
import pandas as pd

from kvote.arrays import Settings
from kvote.choose.criteria import CRITERIA

VOTER = ["algorithm", "index"]


def rank_votes(scores: pd.DataFrame) -> pd.DataFrame:
    """Replace each voter's values over k by their ranks, the best getting the most.

    With m values of k that the data allows, the best gets m, the next m - 1, and so on. Tied
    values share the mean of their ranks. A cell without a value gets no vote.
    """
    votes = scores[[*VOTER, "k", "value"]].copy()
    signs = votes["index"].map(lambda name: 1 if CRITERIA[name].better == "high" else -1)
    # Values that differ only by rounding are ties.
    merit = votes["value"].map(lambda value: float(f"{value:.12g}")) * signs
    places = merit.groupby([votes[key] for key in VOTER]).rank(ascending=False)
    votes["vote"] = votes["k"].nunique() + 1 - places
    return votes


def mean_votes(votes: pd.DataFrame) -> pd.Series:
    """The mean vote of each k that got any, best first; a tie goes to the smaller k.

    A cell without a vote counts 0, so a k gains nothing from the algorithms that failed at it.
    """
    table = votes.pivot(index="k", columns=VOTER, values="vote")
    table = table.dropna(axis=0, how="all").dropna(axis=1, how="all")
    means = table.fillna(0).mean(axis=1)
    return means.iloc[np.argsort(-means.round(9).to_numpy(), kind="stable")]


VOTES = {"rank": rank_votes, "margin": rank_votes}


def cast_votes(scores: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    return VOTES[settings["vote"]](scores[scores["index"].isin(settings["indices"])])

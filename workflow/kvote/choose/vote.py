"""The plain vote on k, by rank or by margin. A voter is one algorithm judged by one criterion."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Ints
from kvote.choose.ensemble import agreement, final_partition
from kvote.cluster.grid import Cell
from kvote.errors import InputError
from kvote.indices.scores import CRITERIA
from kvote.settings.protocol import Choosing
from kvote.words import listed

VOTER = ["algorithm", "index"]


@dataclass(frozen=True)
class Vote:
    """The outcome of any kind of vote. Partitions have clusters numbered from 1 by size."""

    votes: pd.DataFrame
    support: pd.Series  # by k, largest first: its mean vote, or its share of a soft vote
    best_k: int
    levels: list[int]  # the k of the nested partitions to show, coarse to fine
    partitions: dict[int, Ints]
    largest_k: int  # that could have won
    certainty: float | None = None
    agreement: Floats | float = 1.0  # the share of the algorithms that place each sample alike


def given_vote(labels: Ints) -> Vote:
    """For groups that were made elsewhere, on which nothing is voted."""
    k, votes = int(labels.max()), pd.DataFrame(columns=[*VOTER, "k", "value", "vote"])
    return Vote(votes, pd.Series(dtype=float), k, [k], {k: labels}, k)


def plain_vote(
    cells: Sequence[Cell], scores: pd.DataFrame, n_samples: int, settings: Choosing
) -> Vote:
    """The k with the highest mean vote wins, with one algorithm's partition."""
    found: dict[int, list[Ints]] = {}
    for cell in sorted(cells, key=lambda cell: cell.k):
        if cell.labels is not None and cell.k in settings.ks:
            found.setdefault(cell.k, []).append(cell.labels)
    if not found:
        reasons = listed(dict.fromkeys(cell.note for cell in cells), 3)
        raise InputError(f"no algorithm gave a partition: {reasons}. Change `k` or `algorithms`.")
    most = max(min(found), n_samples // settings.samples_per_cluster)
    standing = {cell.k for cell in cells if cell.status != "skipped" and cell.k <= most} & set(
        settings.ks
    )
    votes = cast_votes(scores[scores["k"].isin(standing)], settings)
    means = mean_votes(votes[votes["k"].isin(found)])
    if means.empty and len(found) > 1:
        reasons = listed(scores["note"].dropna().unique(), 3)
        raise InputError(f"no index could vote ({reasons}). Choose other `indices`.")
    k = min(found) if means.empty else int(means.index[0])
    final = {size: final_partition(found[size], settings.final_partition) for size in found}
    return Vote(votes, means, k, [k], final, max(standing), None, agreement(final[k], found[k]))


def cast_votes(scores: pd.DataFrame, settings: Choosing) -> pd.DataFrame:
    """Each voter's vote for each k. A cell without a value gets none."""
    votes = scores.loc[scores["index"].isin(settings.indices), [*VOTER, "k", "value"]].copy()
    # Values that differ only by rounding are ties.
    values = votes["value"].map(lambda value: float(f"{value:.11g}")).astype(float)
    if "gap" in settings.indices:
        values = values.mask(_beyond_the_gap(scores).reindex(values.index, fill_value=False))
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


def _beyond_the_gap(scores: pd.DataFrame) -> pd.Series:
    """The gap's rows above the k of Tibshirani's rule, which therefore get no vote.

    That is the smallest k whose gap is within one standard error of the next one's.
    """
    gaps = scores[scores["index"] == "gap"].dropna(subset="value").sort_values("k")
    to_beat = (gaps["value"] - gaps["error"]).groupby(gaps["algorithm"]).shift(-1)
    is_enough = gaps["value"] >= to_beat
    return is_enough.groupby(gaps["algorithm"]).cumsum() > is_enough


def mean_votes(votes: pd.DataFrame) -> pd.Series:
    """The mean vote of each k that got any, best first; a tie goes to the smaller k.

    A cell without a vote counts 0, so a k gains nothing from the algorithms that failed at it.
    """
    cast = votes.dropna(subset="vote")
    means = cast.groupby("k")["vote"].sum() / max(1, len(cast[VOTER].drop_duplicates()))
    return means.round(9).iloc[np.argsort(-means.round(9).to_numpy(), kind="stable")]

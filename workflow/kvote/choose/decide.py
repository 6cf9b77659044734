"""From the grid's tables to the answer: k, and each sample's cluster."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from kvote.arrays import Ints
from kvote.choose.ensemble import confidence, final_partition
from kvote.choose.null import null_statistics
from kvote.choose.vote import BONUS, cast_votes, clean_splits, mean_votes
from kvote.choose.wording import LEVEL, describe_method, remarks, state_answer
from kvote.cluster.grid import Cell
from kvote.errors import InputError
from kvote.geometry.space import Geometry
from kvote.prepare.pipeline import Preparation
from kvote.settings.protocol import Protocol
from kvote.words import listed

WELL_SUPPORTED = 0.75  # of the winner's mean vote


@dataclass(frozen=True)
class Decision:
    votes: pd.DataFrame
    assignments: pd.DataFrame
    null: pd.DataFrame
    summary: dict[str, Any]


def decide(
    preparation: Preparation,
    geometry: Geometry,
    cells: Sequence[Cell],
    scores: pd.DataFrame,
    settings: Protocol,
    seed: int,
) -> Decision:
    """Count the votes, test the split, and give each sample its cluster."""
    prepared, quality, null = preparation.prepared, preparation.quality, pd.DataFrame()
    if settings.null_replicates:
        null = null_statistics(preparation.unscaled, settings.ks, seed, settings.null_replicates)
    found = _partitions_by_k(cells)
    most = max(min(found), len(prepared.samples) // settings.samples_per_cluster)
    standing = {cell.k for cell in cells if cell.status != "skipped" and cell.k <= most}
    votes = cast_votes(scores[scores["k"].isin(standing)], settings)
    means = mean_votes(votes[votes["k"].isin(found)])
    if means.empty and len(found) > 1:
        reasons = listed(scores["note"].dropna().unique(), 3)
        raise InputError(f"no index could vote ({reasons}). Choose other `indices`.")
    supported = set(means.index[means >= WELL_SUPPORTED * means.max()])
    clean = clean_splits([it for it in cells if it.k in standing], scores, settings.clean_split)
    # The bonus only refines: a coarser clean split is reported, but does not overrule the vote.
    rewarded = sorted(each for each in clean if len(means) and each >= means.index[0])
    means = (means + BONUS * means.index.isin(rewarded)).sort_values(ascending=False, kind="stable")
    best_k = min(found) if means.empty else int(means.index[0])
    forced = settings.forced
    p = None if null.empty else p_value(null)
    k = best_k if forced or p is None or p <= LEVEL else 1

    final = {each: final_partition(found[each], settings.final_partition) for each in found}
    splits = pd.DataFrame(final | clean, index=prepared.samples).add_prefix("k")
    labels = splits[f"k{best_k}"].to_numpy()
    sure = confidence(geometry.values, labels, found[best_k]).round(4) if k > 1 else 1.0
    splits.insert(0, "cluster", labels if k > 1 else 1)
    splits.insert(1, "confidence", sure)
    splits = splits.assign(level1=labels, level1_confidence=sure)

    rivals = means.iloc[1:]
    summary: dict[str, Any] = {
        "k": k,
        "best_k": best_k,
        "verdict": None if p is None else "distinct" if p <= LEVEL else "continuous",
        "levels": [best_k],
        "forced": forced,
        "p_value": p,
        "runner_up": int(rivals.index[0]) if len(rivals) else None,
        "margin": round(float(means.max() - rivals.max()), 9) if len(rivals) else None,
        "also_supported": sorted(int(each) for each in {*supported, *clean} - {best_k}),
        "clean_splits": rewarded,
        "mean_votes": {str(each): vote for each, vote in means.sort_index().items()},
        "sizes": splits["cluster"].value_counts().sort_index().tolist(),
        "outliers": quality.loc[quality["outlier"], "sample"].tolist(),
    }
    summary |= {"answer": state_answer(summary), "method": describe_method(settings)}
    summary |= remarks(summary, cells, max(standing), settings)
    return Decision(votes, _assignments(splits, quality), null, summary)


def p_value(statistics: pd.DataFrame) -> float:
    """(1 + b) / (B + 1), where b of the B replicates are at least as clustered as the data.

    Of the nulls, the one that explains the data best gives the answer.
    """
    by_null = statistics.groupby("null")["statistic"]
    return max(float((values >= values.iloc[0]).mean()) for _, values in by_null)


def _partitions_by_k(cells: Sequence[Cell]) -> dict[int, list[Ints]]:
    found: dict[int, list[Ints]] = {}
    for cell in sorted(cells, key=lambda cell: cell.k):
        if cell.labels is not None:
            found.setdefault(cell.k, []).append(cell.labels)
    if not found:
        reasons = listed(dict.fromkeys(cell.note for cell in cells), 3)
        raise InputError(f"no algorithm gave a partition: {reasons}. Change `k` or `algorithms`.")
    return found


def _assignments(splits: pd.DataFrame, quality: pd.DataFrame) -> pd.DataFrame:
    """An outlier takes its nearest sample's clusters, with no confidence."""
    outlier = quality["outlier"].to_numpy()
    stand_ins = quality["sample"].mask(outlier, quality["nearest"])
    table = splits.loc[stand_ins.to_numpy()].reset_index(drop=True)
    table.loc[outlier, "confidence"] = 0.0
    table.insert(0, "sample", quality["sample"].to_numpy())
    table.insert(3, "outlier", outlier)
    return table

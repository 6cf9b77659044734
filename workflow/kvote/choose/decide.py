"""From the grid's tables to the answer: k, and each sample's cluster."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from kvote.arrays import Settings, Texts
from kvote.choose.ensemble import central_partition, confidence
from kvote.choose.null import p_value
from kvote.choose.vote import cast_votes, mean_votes
from kvote.choose.wording import LEVEL, describe_method, state_answer
from kvote.cluster.cells import Cell
from kvote.errors import InputError
from kvote.words import listed


@dataclass(frozen=True)
class Decision:
    votes: pd.DataFrame
    assignments: pd.DataFrame
    summary: dict[str, Any]


def decide(
    samples: Texts,
    quality: pd.DataFrame,
    cells: Sequence[Cell],
    scores: pd.DataFrame,
    null: pd.DataFrame | None,
    settings: Settings,
) -> Decision:
    """`samples` gives the order of the cells' labels, and `quality` that of the assignments."""
    found: dict[int, list[Any]] = {}
    for cell in sorted(cells, key=lambda cell: cell.k):
        if cell.labels is not None:
            found.setdefault(cell.k, []).append(cell.labels)
    if not found:
        reasons = listed(dict.fromkeys(cell.note for cell in cells), 3)
        raise InputError(f"No algorithm gave a partition: {reasons}. Change `k` or `algorithms`.")
    possible = {cell.k for cell in cells if cell.status != "skipped"}
    votes = cast_votes(scores[scores["k"].isin(possible)], settings)
    means = mean_votes(votes[votes["k"].isin(found)])
    forced = isinstance(settings["k"], int)
    if means.empty and not forced:
        reasons = listed(scores["note"].dropna().unique(), 3)
        raise InputError(f"No index could vote ({reasons}). Choose other `indices`.")
    best_k = settings["k"] if forced else int(means.index[0])
    p = None if null is None else p_value(null)
    k = best_k if forced or p is None or p <= LEVEL else 1

    splits = pd.DataFrame(
        {f"k{each}": central_partition(partitions) for each, partitions in found.items()},
        index=list(samples),
    )
    labels = splits[f"k{best_k}"].to_numpy()
    splits.insert(0, "cluster", labels if k > 1 else 1)
    splits.insert(1, "confidence", confidence(labels, found[best_k]).round(4) if k > 1 else 1.0)

    notes = []
    if any(cell.status == "skipped" for cell in cells):
        notes.append(f"k was capped at {max(possible)}, the most that these samples allow.")
    notes += [
        f"{cell.algorithm} has no partition at k = {cell.k}: {cell.note}."
        for cell in cells
        if cell.status == "failed"
    ]
    summary: dict[str, Any] = {
        "k": k,
        "best_k": best_k,
        "forced": forced,
        "p_value": p,
        "runner_up": int(means.index[1]) if len(means) > 1 else None,
        "margin": float(means.iloc[0] - means.iloc[1]) if len(means) > 1 else None,
        "also_supported": [],
        "mean_votes": {str(each): vote for each, vote in means.sort_index().items()},
        "sizes": splits["cluster"].value_counts().sort_index().tolist(),
        "outliers": quality.loc[quality["outlier"], "sample"].tolist(),
        "warnings": [],
        "notes": notes,
        "method": describe_method(settings),
    }
    summary["answer"] = state_answer(summary)
    return Decision(votes, _assignments(splits, quality), summary)


def _assignments(splits: pd.DataFrame, quality: pd.DataFrame) -> pd.DataFrame:
    """An outlier takes its nearest sample's clusters, with no confidence."""
    outlier = quality["outlier"].to_numpy()
    table = splits.loc[quality["sample"].mask(outlier, quality["nearest"])].reset_index(drop=True)
    table.loc[outlier, "confidence"] = 0.0
    table.insert(0, "sample", quality["sample"].to_numpy())
    table.insert(3, "outlier", outlier)
    return table

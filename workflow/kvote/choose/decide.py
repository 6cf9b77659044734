"""From the grid's tables to the answer: k, and each sample's cluster."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from kvote.arrays import Ints
from kvote.choose.cohort import Cohort
from kvote.choose.ensemble import agreement, final_partition
from kvote.choose.tree import find_levels
from kvote.choose.vote import cast_votes, mean_votes
from kvote.choose.wording import describe_method, remarks, state_answer, state_evidence
from kvote.cluster.grid import Cell
from kvote.errors import InputError
from kvote.geometry.embedding import Embedding
from kvote.outputs import Choice, Decision
from kvote.prepare.pipeline import Preparation
from kvote.settings.protocol import Protocol
from kvote.words import listed

WELL_SUPPORTED = 0.75  # of the winner's mean vote
ONE_CLUSTER: dict[str, Any] = {"cluster": 1, "confidence": 1.0}


def decide(
    preparation: Preparation,
    embedding: Embedding,
    cells: Sequence[Cell],
    scores: pd.DataFrame,
    settings: Protocol,
) -> Decision:
    """Count the votes, grow the tree from the winner, and give each sample its clusters."""
    samples, quality = embedding.samples, preparation.samples.quality
    found = _partitions_by_k(cells)
    most = max(min(found), len(samples) // settings.samples_per_cluster)
    standing = {cell.k for cell in cells if cell.status != "skipped" and cell.k <= most}
    votes = cast_votes(scores[scores["k"].isin(standing)], settings)
    means = mean_votes(votes[votes["k"].isin(found)])
    if means.empty and len(found) > 1:
        reasons = listed(scores["note"].dropna().unique(), 3)
        raise InputError(f"no index could vote ({reasons}). Choose other `indices`.")
    voted_k = min(found) if means.empty else int(means.index[0])
    final = {each: final_partition(found[each], settings.final_partition) for each in found}

    cohort = Cohort(preparation.layer, embedding, settings)
    levels = find_levels(cohort, final[voted_k])
    tree, by_level = cohort.describe(list(levels.partitions.values()))
    margins = dict(zip(levels.partitions, by_level, strict=True))
    best_k, evidence = levels.headline, levels.evidence
    is_distinct = evidence is not None and evidence.verdict == "distinct"
    k = best_k if is_distinct or settings.forced or not evidence else 1
    shown = {each: labels + 1 for each, labels in levels.partitions.items()}
    if np.array_equal(shown.get(voted_k, []), final[voted_k]):
        margins[voted_k] *= agreement(final[voted_k], found[voted_k])
    sure = {each: margin.round(4) for each, margin in margins.items()}
    columns = {"cluster": shown[k], "confidence": sure[k]} if k > 1 else ONE_CLUSTER.copy()
    columns |= {f"k{each}": labels for each, labels in sorted((final | shown).items())}
    for number, each in enumerate(shown, 1):
        columns |= {f"level{number}": shown[each], f"level{number}_confidence": sure[each]}
    splits = pd.DataFrame(columns, index=samples)

    rivals = means.iloc[1:]
    supported = means.index[means >= WELL_SUPPORTED * means.max()]
    summary: dict[str, Any] = {
        "k": k,
        "best_k": best_k,
        "voted_k": voted_k,
        "forced": settings.forced,
        "verdict": evidence and evidence.verdict,
        "p_value": evidence and evidence.p_value,
        "too_few": bool(evidence and not evidence.replicates),
        "levels": list(shown),
        "tied_level": levels.tied,
        "touching": cohort.touching(levels.partitions[best_k]) if is_distinct else [],
        "runner_up": int(rivals.index[0]) if len(rivals) else None,
        "margin": round(float(means.max() - rivals.max()), 9) if len(rivals) else None,
        "also_supported": sorted(int(each) for each in supported if each != best_k),
        "mean_votes": {str(each): vote for each, vote in means.sort_index().items()},
        "sizes": splits["cluster"].value_counts().sort_index().tolist(),
        "outliers": quality.loc[quality["outlier"], "sample"].tolist(),
    }
    summary |= {"answer": state_answer(summary), "evidence": state_evidence(evidence, best_k)}
    summary |= {"method": describe_method(settings)}
    summary |= remarks(summary, cells, max(standing), settings)
    statistics = evidence.statistics if evidence else np.zeros(0)
    null = {"null": "gradient", "replicate": range(len(statistics)), "statistic": statistics}
    return Decision(
        choice=Choice(**summary),
        assignments=_assignments(splits, quality),
        tree=tree,
        votes=votes,
        null=pd.DataFrame(null),
    )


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
    table.loc[outlier, table.columns.str.endswith("confidence")] = 0.0
    table.insert(0, "sample", quality["sample"].to_numpy())
    table.insert(3, "outlier", outlier)
    return table

"""From the grid to the answer: k, the evidence for each split, and each sample's cluster."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Ints, number_by_size
from kvote.choose.ballot import WARD, Ballot, make_ballot, with_subgroups
from kvote.choose.ensemble import own_margins
from kvote.choose.evidence import Evidence, judge_split
from kvote.choose.layers import (
    Further,
    Fusion,
    cluster_further,
    layer_table,
    place_others,
    vote_together,
)
from kvote.choose.soft_vote import soft_vote
from kvote.choose.vote import Vote, given_vote, plain_vote
from kvote.choose.wording import (
    describe_fusion,
    describe_method,
    remarks,
    state_answer,
    state_evidence,
)
from kvote.cluster.grid import Cell
from kvote.geometry.embedding import Embedding
from kvote.geometry.fusion import leading_scores
from kvote.outputs import Choice, Decision
from kvote.prepare.layer import Layer
from kvote.prepare.pipeline import Preparation
from kvote.settings.parameters import PARAMETERS, Parameters
from kvote.settings.protocol import Protocol

WELL_SUPPORTED = 0.75  # of the leading k's vote


def decide(
    preparation: Preparation,
    embedding: Embedding,
    cells: Sequence[Cell],
    scores: pd.DataFrame,
    settings: Protocol,
    further: Mapping[str, Further],
    fusion: Fusion | None,
) -> Decision:
    """Count the votes, test the levels for gaps, and give each sample its clusters."""
    layer, fused = preparation.layer, fusion.embedding if fusion else None
    if (given := preparation.samples.labels) is not None:
        vote = alone = given_vote(number_by_size(given))
    elif settings.vote == "soft":
        ballot = make_ballot(embedding.geometry, cells, settings, PARAMETERS)
        ballot = complete_ballot(layer, embedding, ballot, settings, PARAMETERS)
        vote = alone = soft_vote(embedding.geometry, ballot, settings, PARAMETERS)
        if fusion and fused:
            vote = vote_together(ballot, alone.best_k, fusion, fused, settings)
    else:
        vote = alone = plain_vote(cells, scores, len(embedding.samples), settings)
    spaces, draws = [embedding, *filter(None, [fused])], settings.null_replicates
    evidence, verdict = judge_split(spaces, vote.partitions[vote.best_k], PARAMETERS.alpha, draws)
    if verdict == "none":
        vote = replace(vote, levels=[vote.best_k])
    tree, margins = _describe_levels(layer, spaces, vote, (evidence, verdict), settings)
    k = vote.best_k if verdict in ("distinct", None) or settings.forced else 1

    confidence = dict(zip(vote.levels, (margins * vote.agreement).round(4), strict=True))
    columns: dict[str, Any] = {"cluster": 1, "confidence": 1.0}
    if k > 1:
        columns = {"cluster": vote.partitions[k], "confidence": confidence[k]}
    columns |= {f"k{size}": labels for size, labels in vote.partitions.items()}
    for number, level in enumerate(vote.levels, 1):
        columns[f"level{number}"] = vote.partitions[level]
        columns[f"level{number}_confidence"] = confidence[level]
    splits, quality = pd.DataFrame(columns, index=embedding.samples), preparation.samples.quality

    assignments, tables, placed = _assignments(splits, quality), {}, splits[:0]
    if fusion:
        if settings.forced:  # the lead's own answer is not the one that was asked for
            lead = cluster_further(preparation, fusion.seed, settings)
        else:
            labels, varies = alone.partitions[alone.best_k], fusion.lead in fusion.weights
            own = judge_split([embedding], labels, PARAMETERS.alpha, draws)[1] if fused else verdict
            lead = Further(preparation, leading_scores(embedding), varies, labels, own)
        tables["layers"] = layer_table(lead, further, fusion, splits[f"k{vote.best_k}"])
        if len(placed := place_others(splits, f"k{vote.levels[-1]}", further, fusion)):
            rows = placed.assign(outlier=False).reset_index(names="sample")
            assignments = pd.concat([assignments, rows], ignore_index=True)

    support = vote.support
    voted_k = int(support.index[0]) if len(support) else vote.best_k
    rivals = support.drop(vote.best_k, errors="ignore")
    supported = rivals.index[rivals >= WELL_SUPPORTED * support.max()]
    facts: dict[str, Any] = {
        "k": k,
        "best_k": vote.best_k,
        "voted_k": voted_k,
        "forced": settings.forced,
        "placed": placed.index.tolist(),
        "given": given is not None,
        "verdict": verdict,
        "p_value": evidence and evidence.p_value,
        "too_few": bool(evidence and evidence.too_few),
        "levels": vote.levels,
        "tied_level": next((int(level) for level in supported if level in vote.levels), None),
        "touching": evidence.closest if evidence else [],
        "chains": evidence.chains if evidence else [],
        "runner_up": int(rivals.index[0]) if len(rivals) else None,
        "margin": round(float(support.get(vote.best_k, 0) - rivals.max()), 9)
        if len(rivals)
        else None,
        "also_supported": sorted(map(int, supported)),
        "mean_votes": {str(size): share for size, share in support.sort_index().items()},
        "certainty": vote.certainty,
        "fragile": vote.certainty is not None and vote.certainty < PARAMETERS.fragile_certainty,
        "sizes": splits["cluster"].value_counts().sort_index().tolist(),
        "outliers": quality.loc[quality["outlier"], "sample"].tolist(),
        "parameters": asdict(PARAMETERS) if evidence or settings.vote == "soft" else {},
    }
    choice = Choice(
        **facts, method=describe_method(settings, PARAMETERS) + describe_fusion(further, fusion)
    )
    warnings, notes = remarks(choice, cells, vote.largest_k, settings)
    warnings += [
        f"In the layer {name}: {warning}"
        for name, other in further.items()
        for warning in other.preparation.facts["warnings"]
    ]
    answer = state_answer(choice, "distinct" in set(tree["verdict"]))
    grounds = state_evidence(choice, evidence)
    statistics = evidence.statistics if evidence else np.zeros(0)
    null = {"null": "uniform", "replicate": range(len(statistics)), "statistic": statistics}
    return Decision(
        choice=replace(choice, warnings=warnings, notes=notes, answer=answer, evidence=grounds),
        assignments=assignments,
        **tables,
        tree=tree,
        votes=vote.votes,
        null=pd.DataFrame(null),
    )


def complete_ballot(
    layer: Layer, embedding: Embedding, ballot: Ballot, settings: Protocol, parameters: Parameters
) -> Ballot:
    """Add the leading candidate's subgroups, if Ward votes."""
    if WARD in settings.algorithms:
        rows = np.arange(len(embedding.samples))[embedding.geometry.subsample_rows]
        ballot = with_subgroups(
            ballot,
            lambda inside: _among(layer, embedding, rows[inside], settings).scores,
            parameters,
        )
    return ballot


def _among(layer: Layer, embedding: Embedding, rows: Ints, settings: Protocol) -> Embedding:
    """Some samples, on the genes that vary most among them."""
    return embedding.refit(rows, [layer.among(rows, settings)])


def _describe_levels(
    layer: Layer,
    spaces: Sequence[Embedding],
    vote: Vote,
    headline: tuple[Evidence | None, str | None],
    settings: Protocol,
) -> tuple[pd.DataFrame, Floats]:
    """Walk down the levels, testing each group's split on that group alone.

    `spaces` holds the lead layer's embedding, and any fused one.

    Returns:
        groups.tsv, root first; and levels x samples, the least margin of each sample in the splits
        down to that level.
    """
    levels, n = [vote.partitions[k] for k in vote.levels], len(spaces[0].samples)
    margins, table = np.ones((len(levels), n)), []
    waiting = [("all", "", 0, 1, np.arange(n))]
    for name, parent, level, cluster, rows in waiting:
        row = {
            "group": name,
            "parent": parent,
            "level": level,
            "cluster": cluster,
            "size": len(rows),
            "children": 0,
        }
        row |= {
            "verdict": None,
            "p_value": np.nan,
            "threshold": np.nan,
            "replicates": 0,
            "note": "not tested",
        }
        below = next((depth for depth, labels in enumerate(levels) if np.ptp(labels[rows])), None)
        if below is not None:
            labels = levels[below][rows]
            for number, child in enumerate(np.unique(labels), 1):
                child_name = f"{name}.{number}".removeprefix("all.")
                waiting.append((child_name, name, below + 1, child, rows[labels == child]))
            groups = spaces
            if parent:
                groups = [
                    _among(layer, spaces[0], rows, settings),
                    *(fused.refit(rows) for fused in spaces[1:]),
                ]
            labels = number_by_size(labels)
            # The top split's margins use the protocol's algorithm; subgroups' use centroids.
            algorithm = "kmeans" if parent else settings.algorithms[0]
            own = own_margins(groups[-1].geometry.values, labels, algorithm, groups[-1].metric)
            margins[below:, rows] = np.minimum(margins[below:, rows], own)
            # The whole tree shares alpha by size, as in Kimes et al. 2017, Biometrics 73:811.
            alpha = PARAMETERS.alpha * ((len(rows) - 1) / (n - 1))
            is_headline = not parent and vote.levels[below] == vote.best_k
            evidence, verdict = (
                headline
                if is_headline
                else judge_split(groups, labels, alpha, settings.null_replicates)
            )
            row["children"] = labels.max()
            if evidence:
                row |= {"verdict": verdict, "p_value": evidence.p_value, "threshold": alpha}
                row["replicates"] = len(evidence.statistics[1:])
                row["note"] = "too few independent samples to test" * evidence.too_few
        table.append(row)
    return pd.DataFrame(table), margins


def _assignments(splits: pd.DataFrame, quality: pd.DataFrame) -> pd.DataFrame:
    """An outlier takes its nearest sample's clusters, with no confidence."""
    outlier = quality["outlier"].to_numpy()
    stand_ins = quality["sample"].mask(outlier, quality["nearest"])
    table = splits.loc[stand_ins.to_numpy()].reset_index(drop=True)
    table.loc[outlier, table.columns.str.endswith("confidence")] = 0.0
    table.insert(0, "sample", quality["sample"].to_numpy())
    table.insert(3, "outlier", outlier)
    return table

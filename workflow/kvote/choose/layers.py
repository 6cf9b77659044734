"""Further layers: their own answers, their fused candidates, and samples that only they have."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from kvote.arrays import Ints, adjusted_rand_index
from kvote.choose.ballot import Ballot, cluster_criteria, make_ballot
from kvote.choose.evidence import judge_split
from kvote.choose.soft_vote import soft_vote
from kvote.choose.structure import has_structure
from kvote.choose.vote import Vote
from kvote.cluster.candidates import fit_candidates
from kvote.cluster.grid import Cell
from kvote.geometry.embedding import Embedding, embed
from kvote.geometry.fusion import fuse, layer_weights, leading_scores
from kvote.prepare.further import match_samples
from kvote.prepare.pipeline import Preparation
from kvote.settings.parameters import PARAMETERS
from kvote.settings.protocol import Protocol

LEAD_SHARE = 0.5  # of the vote, for the lead layer's own candidates


@dataclass(frozen=True)
class Further:
    """A further layer, and what it says alone."""

    preparation: Preparation
    scores: pd.DataFrame  # its `leading_scores`
    varies: bool  # whether it is more than noise
    labels: Ints
    verdict: str | None


@dataclass(frozen=True)
class Fusion:
    """The layers together. Without an `embedding`, only the lead counts."""

    lead: str  # the lead layer's name
    seed: int
    weights: dict[str, float]
    embedding: Embedding | None = None
    cells: list[Cell] = field(default_factory=list)


def cluster_further(preparation: Preparation, seed: int, settings: Protocol) -> Further:
    """The layer's own headline, from a grid of k up to 10 with few starts."""
    settings = _for_layers(settings)
    embedding = embed(preparation, settings)
    geometry = embedding.geometry
    cells = fit_candidates(geometry, settings.algorithms, settings.main_ks, seed, settings)
    vote = soft_vote(
        geometry, make_ballot(geometry, cells, settings, PARAMETERS), settings, PARAMETERS
    )
    labels, varies = vote.partitions[vote.best_k], _varies(embedding)
    verdict = judge_split([embedding], labels, PARAMETERS.alpha, settings.null_replicates)[1]
    return Further(preparation, leading_scores(embedding), varies, labels, verdict)


def fuse_layers(
    name: str, lead: Embedding, further: Mapping[str, Further], seed: int, settings: Protocol
) -> Fusion:
    """Weigh the layers that are more than noise, and cluster them together."""
    blocks = {other: layer.scores for other, layer in further.items() if layer.varies}
    if not blocks:
        return Fusion(name, seed, {name: 1.0})
    own = {name: leading_scores(lead)}
    weights = layer_weights((own if _varies(lead) else {}) | blocks, lead.samples)
    fused, ks = fuse(lead, own | blocks, weights), settings.grid_ks
    return Fusion(
        name,
        seed,
        weights,
        fused,
        fit_candidates(fused.geometry, settings.algorithms, ks, seed, settings),
    )


def _for_layers(settings: Protocol) -> Protocol:
    changes = {"k": Protocol().k, "labels": None, "metric": "euclidean", "vote": "soft"}
    return settings.model_copy(update=changes | {"kmeans_starts": PARAMETERS.view_starts})


def _varies(embedding: Embedding) -> bool:
    return has_structure(embedding.geometry.values, PARAMETERS.structure_alpha)


def vote_together(
    lead: Ballot, lead_k: int, fusion: Fusion, fused: Embedding, settings: Protocol
) -> Vote:
    """The vote of the lead layer's candidates and the fused ones.

    The lead's share guards its groups against being blurred. It has none if it is noise, or if the
    fused layers show more groups than its own `lead_k`, with a gap between each two.
    """
    ballot = make_ballot(fused.geometry, fusion.cells, settings, PARAMETERS)
    vote = soft_vote(fused.geometry, ballot, settings, PARAMETERS)
    if fusion.lead not in fusion.weights:
        return vote
    if vote.best_k > lead_k:
        labels = vote.partitions[vote.best_k]
        evidence, verdict = judge_split([fused], labels, PARAMETERS.alpha, settings.null_replicates)
        if evidence and verdict == "distinct" and not evidence.chains:
            return vote
    return soft_vote(fused.geometry, _joint_ballot(lead, ballot), settings, PARAMETERS)


def _joint_ballot(lead: Ballot, fused: Ballot) -> Ballot:
    """The lead's candidates share a part of the vote, and the fused ones the rest.

    A lead candidate then loses, as any does, if it lumps groups that the fused layers show clearly.
    """
    offsets = [
        np.full(len(part.candidates), np.log(share) - logsumexp(part.log_odds(PARAMETERS)))
        for part, share in ((lead, LEAD_SHARE), (fused, 1 - LEAD_SHARE))
    ]
    candidates = np.vstack([lead.candidates, fused.candidates])
    criteria = pd.concat([lead.criteria, fused.criteria], ignore_index=True)
    lumps = cluster_criteria(fused.scores, candidates, PARAMETERS)["lumps_groups"]
    criteria["lumps_groups"] = np.maximum(criteria["lumps_groups"], lumps)
    others = fused.proposers.assign(
        view="fused, " + fused.proposers["view"],
        candidate=fused.proposers["candidate"] + len(lead.candidates),
    )
    proposers = pd.concat([lead.proposers, others], ignore_index=True)
    return replace(
        fused,
        candidates=candidates,
        criteria=criteria,
        proposers=proposers,
        offsets=np.concatenate(offsets),
    )


def place_others(
    splits: pd.DataFrame, finest: str, further: Mapping[str, Further], fusion: Fusion
) -> pd.DataFrame:
    """Rows like those of `splits` for the samples that lack the lead layer.

    Each joins the nearest cluster of the column `finest`, by the layers that it has. Its confidence
    is how much nearer that is than the next.
    """
    parts: list[pd.DataFrame] = []
    for name, layer in further.items():
        centroids = layer.scores.groupby(splits[finest]).mean()
        others = layer.scores[~layer.scores.index.isin(splits.index)]
        # Each layer may spell such a sample's id in its own way. The first spelling is kept.
        seen = [*dict.fromkeys(sample for part in parts for sample in part.index)]
        others = others.rename(
            {own: first for first, own in match_samples(seen, [*others.index]).items()}
        )
        squares = cdist(others, centroids, "sqeuclidean") * max(fusion.weights.get(name, 0), 1e-6)
        table = pd.DataFrame(squares, others.index, centroids.index.astype(int))
        parts.append(table.reindex(columns=np.unique(splits[finest]), fill_value=np.inf))
    squares = pd.concat(parts).groupby(level=0).sum()
    best, second = np.sort(squares.to_numpy())[:, :2].T
    rows = splits.groupby(finest, as_index=False).agg(lambda column: column.mode()[0])
    rows = (
        rows.set_index(rows[finest])
        .loc[squares.idxmin(axis=1), splits.columns]
        .set_axis(squares.index)
    )
    for column in splits.columns[splits.columns.str.endswith("confidence")]:
        rows[column] = (1 - best / second.clip(1e-300)).round(4)
    return rows


def layer_table(
    lead: Further, further: Mapping[str, Further], fusion: Fusion, headline: pd.Series
) -> pd.DataFrame:
    """layers.tsv. `headline` is each clustered sample's cluster in the best split."""
    rows = []
    for name, layer in ({fusion.lead: lead} | dict(further)).items():
        facts, own = layer.preparation.facts, pd.Series(layer.labels, layer.scores.index)
        shared = own.index.intersection(headline.index)
        agreement = adjusted_rand_index(own[shared].to_numpy(), headline[shared].to_numpy())
        verdict = layer.verdict if layer.varies else layer.verdict and "none"
        rows.append(
            {"layer": name, "assay": facts["assay"], "unit": facts["difference_unit"]}
            | {"samples": len(own), "features": len(layer.preparation.layer.cleaned.genes)}
            | {"weight": round(fusion.weights.get(name, 0), 4), "verdict": verdict}
            | {"best_k": own.max(), "agreement": round(agreement, 4)}
        )
    return pd.DataFrame(rows)

"""Bolshakova and Azuaje's Tables 1 to 7, with the votes and curves that the paper leaves out."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from kvote.cluster.grid import ALGORITHMS
from kvote.indices.scores import CRITERIA
from kvote.papers.checks import Claim, class_counts, read_clusters, write_cluster
from kvote.papers.runs import PaperOutputs, PaperRun
from kvote.report.captions import stand_in
from kvote.report.figures.evidence import index_curves, vote_heatmap
from kvote.settings.protocol import CriterionName

TITLE = "Bolshakova and Azuaje 2006: Estimating the number of clusters in DNA microarray data"
TERMS = (
    "CNS is the central nervous system. Its classes are MD, medulloblastoma; MGlio, malignant "
    "glioma; Rhab, rhabdoid tumour; PNET, primitive neuroectodermal tumour; and Ncer, normal "
    "cerebellum. ALL and AML are acute lymphoblastic and myeloid leukaemia. A SOM is a "
    "self-organising map."
)
INDICES: tuple[CriterionName, ...] = ("c_index", "goodman_kruskal")
# For each of the paper's two parts: its name, its first table, and its table of votes.
PARTS = (("cns", 1, "cns_votes"), ("leukaemia", 4, "table7"))
LOST = "The best value in each row is marked. The published values have not survived."


def summarise(runs: Sequence[PaperRun], verdicts: pd.DataFrame) -> list[str]:
    """For each dataset: the vote, and which claims reproduce."""
    sentences = []
    for run in runs:
        own = verdicts[
            (verdicts["datasets"] == run.name) & (verdicts["verdict"] != "not comparable")
        ]
        text = f"For {run.label}, our vote picks k = {run.results.choice.best_k}"
        if len(vote := own[own["check"] == "vote"]):
            text += f", and the paper's picks k = {vote['published'].iloc[0]}"
        if len(own):
            holds = own["verdict"] == "reproduced"
            exact = holds[own["check"] == "composition"]
            text += (
                f". Of its {len(own)} checkable claims, {holds.sum()} reproduce. The published "
                f"clusters come back exactly for {exact.sum()} of {len(exact)} algorithms"
            )
        sentences.append(f"{text}. {run.settings.caveat or ''}".strip())
    return sentences


def rebuild(outputs: PaperOutputs, runs: Sequence[PaperRun], claims: Sequence[Claim]) -> None:
    for run, (part, first, votes_name) in zip(runs, PARTS, strict=True):
        caveat = run.settings.caveat or ""
        scores = run.outcome.scores
        scores = scores[scores["index"].isin(INDICES)]
        for number, index in enumerate(INDICES, first):
            title = f"Table {number}. {CRITERIA[index].title} for {run.label}"
            outputs.table(f"table{number}", title, f"{LOST} {caveat}", _index_table(scores, index))

        theirs = [c for c in claims if c["check"] == "composition" and c["datasets"] == run.name]
        outputs.table(
            f"table{first + 2}",
            f"Table {first + 2}. Clusters for {run.label}",
            "Ours are computed at the paper's k, at each algorithm's own best k, and at the k "
            f"of the whole vote. {caveat}",
            _cluster_tables(run, {claim["algorithm"]: int(claim["k"]) for claim in theirs}),
            _cluster_table({c["algorithm"]: read_clusters(c["published"]) for c in theirs}),
        )
        votes, k = run.results.votes, run.results.choice.best_k
        is_published = votes_name.startswith("table")
        outputs.table(
            votes_name,
            f"Table 7. Votes for {run.label}" if is_published else f"Votes for {run.label}",
            LOST if is_published else "The paper leaves this table out. The best votes are marked.",
            _vote_table(votes, run.results.choice.mean_votes),
        )
        for name, title, figure in (
            ("indices", "Indices against k", index_curves(scores, k)),
            ("votes", "The vote", vote_heatmap(votes, k, run.results.choice.mean_votes)),
        ):
            figure.footnote(stand_in(run.stand_in, brief=True))
            caption = f"The vote picks k = {k} with this seed. A gap is a cell without a partition."
            outputs.figure(f"{part}_{name}", f"{title} for {run.label}", caption, figure)


def _marked(values: pd.Series, better: str, style: str) -> dict[str, str]:
    """One row of a table, from values by k."""
    best = values.max() if better == "high" else values.min()
    return {
        f"n={k}": "none" if pd.isna(value) else f"{value:{style}}{'*' * bool(value == best)}"
        for k, value in values.items()
    }


def _index_table(scores: pd.DataFrame, index: CriterionName) -> pd.DataFrame:
    rows = scores[scores["index"] == index].set_index("k").groupby("algorithm", sort=False)["value"]
    return pd.DataFrame(
        {"Clustering": ALGORITHMS[name].title} | _marked(values, CRITERIA[index].better, ".4f")
        for name, values in rows
    )


def _vote_table(votes: pd.DataFrame, means: dict[str, float]) -> pd.DataFrame:
    voters = votes.set_index("k").groupby(["algorithm", "index"], sort=False)["vote"]
    rows = [
        {"Clustering": ALGORITHMS[algorithm].title, "Validation": CRITERIA[index].title}
        | _marked(values, "high", "g")
        for (algorithm, index), values in voters
    ]
    return pd.DataFrame(
        [*rows, {"Clustering": "Average"} | _marked(pd.Series(means), "high", ".2f")]
    )


def _cluster_table(clusters: dict[Any, list]) -> pd.DataFrame:
    columns = {
        ALGORITHMS[name].title: pd.Series(dict(enumerate(map(write_cluster, counts), 1)))
        for name, counts in clusters.items()
    }
    return pd.DataFrame(columns).fillna("-").reset_index(names="Cluster")


def _cluster_tables(run: PaperRun, published_ks: dict[str, int]) -> pd.DataFrame:
    outcome, algorithms = run.outcome, run.settings.algorithms
    choices: dict[str, Mapping[str, int | None]] = {
        "the paper's k": published_ks,
        "its own best k": {name: outcome.best_k(name) for name in algorithms},
        "the vote's k": dict.fromkeys(algorithms, run.results.choice.best_k),
    }
    tables = {
        at: _cluster_table(
            {
                name: class_counts(outcome.labels[name, k], run.classes)
                for name, k in ks.items()
                if k and (name, k) in outcome.labels
            }
        )
        for at, ks in choices.items()
    }
    return pd.concat(tables, names=["Computed at"]).fillna("-").reset_index("Computed at")

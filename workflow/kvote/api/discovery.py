"""`kvote.discover`: the workflow's stages, in the workflow's order."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from kvote.arrays import Settings
from kvote.choose.consensus import consensus_tables
from kvote.choose.decide import Decision, decide
from kvote.choose.gap import gap_scores
from kvote.choose.null import null_statistics
from kvote.cluster.cells import fit_cell
from kvote.errors import InputError
from kvote.explain.model import Model, fit_model
from kvote.geometry.space import Geometry
from kvote.indices.scores import score_cells
from kvote.prepare.pipeline import Preparation, prepare
from kvote.read.dataset import Dataset
from kvote.settings import stages
from kvote.settings.check import checked, checked_seed
from kvote.settings.protocols import criteria, k_values, resolve
from kvote.settings.schema import defaults

DATASET_KEYS = ("scale", "batch", "class")


@dataclass(frozen=True, eq=False)
class Discovery:
    """The answer. Series and tables of samples are indexed by id, in the order of the input."""

    k: int  # 1 if there is no evidence of clusters
    best_k: int  # the best split into two or more
    p_value: float | None
    answer: str
    labels: pd.Series = field(repr=False)
    confidence: pd.Series = field(repr=False)
    partitions: pd.DataFrame = field(repr=False)  # a column for each k
    outliers: list[str] = field(repr=False)
    notes: list[str] = field(repr=False)
    votes: pd.DataFrame = field(repr=False)
    scores: pd.DataFrame = field(repr=False)
    summary: dict[str, Any] = field(repr=False)
    model: Model = field(repr=False)


def discover(data: Dataset | pd.DataFrame, seed: int = 0, **settings: Any) -> Discovery:
    """Find the groups of samples in a `Dataset`, or in a samples x genes DataFrame.

    `settings` are a protocol's keys, such as `k` or `genes`, and a dataset's `scale` and `batch`.
    """
    dataset = data if isinstance(data, Dataset) else Dataset.from_frame(data)
    facts = {key: settings.pop(key) for key in DATASET_KEYS if key in settings}
    facts = defaults("dataset") | checked({"expression": "given", **facts}, "dataset")
    if "classify" in settings:
        raise InputError("`classify` is for the config. Call `kvote.classify(result.model, data)`.")
    protocol = resolve("discover", {}, {"discover": checked(settings, "protocol")})
    done = prepare(dataset, stages.for_preparation(facts, protocol))
    decision, scores = _cluster_and_choose(done, protocol, checked_seed(seed))

    table, summary = decision.assignments.set_index("sample"), decision.summary
    clusters = table.loc[done.prepared.samples, "cluster"].to_numpy(np.int64)
    return Discovery(
        **stages.pick(summary, "k", "best_k", "p_value", "answer", "outliers"),
        labels=table["cluster"],
        confidence=table["confidence"],
        partitions=table.filter(regex=r"^k\d").rename(columns=lambda name: int(name[1:])),
        notes=[
            *dataset.notes,
            *done.account.steps,
            *done.account.warnings,
            *summary["notes"],
            *summary["warnings"],
        ],
        votes=decision.votes,
        scores=scores,
        summary=summary,
        model=fit_model(done.recipe, done.prepared.values, clusters),
    )


def _cluster_and_choose(
    done: Preparation, protocol: Settings, seed: int
) -> tuple[Decision, pd.DataFrame]:
    samples, ks = done.prepared.samples, list(k_values(protocol))
    geometry = Geometry({"values": done.prepared.values}, protocol["metric"])
    algorithms = protocol["algorithms"]
    cells = [fit_cell(geometry, name, k, seed, protocol) for name in algorithms for k in ks]
    tables = [score_cells(geometry, cells, stages.partition_indices(protocol))]
    for name in algorithms if "pac" in criteria(protocol) else []:
        tables.append(consensus_tables(geometry, samples, name, ks, seed, protocol)["scores"])
    for name in stages.gap_algorithms(protocol):
        tables.append(gap_scores(geometry, name, ks, seed, protocol))
    null = None
    if protocol["null_replicates"]:
        null = null_statistics(done.unscaled, ks, seed, protocol["null_replicates"])
    scores = pd.concat([table for table in tables if len(table)], ignore_index=True)
    return decide(done.prepared, done.quality, cells, scores, null, protocol), scores

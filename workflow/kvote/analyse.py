"""One whole analysis. The workflow's rules call the same stages, a job for each."""

import platform
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from importlib import metadata
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from kvote import __version__
from kvote.arrays import Texts
from kvote.choose.consensus import consensus_tables
from kvote.choose.decide import Decision, decide
from kvote.choose.gap import gap_scores
from kvote.cluster.grid import Cell, fit_grid, grid_table
from kvote.errors import InputError
from kvote.explain.clinical import check_study
from kvote.explain.explanation import explain
from kvote.geometry.space import Geometry
from kvote.indices.scores import score_cells, with_replicated
from kvote.model.training import fit_model
from kvote.model.validate import apply_model
from kvote.prepare.pipeline import Preparation, prepare
from kvote.read.dataset import Dataset
from kvote.results import Facts
from kvote.run import Run
from kvote.settings.config import resolve
from kvote.settings.protocol import Protocol
from kvote.settings.study import Study
from kvote.tables import sheet_table

PACKAGES = ("numpy", "scipy", "scikit-learn", "statsmodels", "minisom", "pandas", "matplotlib")
Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Stages:
    """What the stages up to the choice of k have made."""

    preparation: Preparation
    geometry: Geometry
    cells: list[Cell]
    indices: pd.DataFrame
    details: Tables
    decision: Decision


class _Keywords(Protocol, Study):
    """What `kvote.discover` accepts."""


def discovery(keywords: Mapping[str, Any]) -> tuple[Study, Protocol]:
    """Part Python keywords into a dataset's keys and the `discover` protocol that they change."""
    spelt = {"class" if key == "class_" else key: value for key, value in keywords.items()}
    given = _Keywords.checked(spelt).model_dump(exclude_unset=True)
    if "classify" in given:
        raise InputError("`classify` is for the config. Call `kvote.classify(result.model, data)`.")
    study = Study.checked({key: given.pop(key) for key in Study.keys() if key in given})
    return study, resolve("discover", {}, {"discover": Protocol.checked(given)})


@threadpool_limits.wrap(1)  # as in the workflow, so that no digit depends on the cores
def analyse(dataset: Dataset, study: Study, protocol: Protocol, seed: int) -> Run:
    """Prepare, cluster, score, choose and explain, in one process."""
    check_study(dataset.samples, study)
    preparation = prepare(dataset, study, protocol)
    geometry = Geometry.of(preparation.prepared.values, protocol)
    cells = fit_grid(geometry, protocol.algorithms, protocol.ks, seed, protocol)
    indices = score_cells(geometry, cells, protocol.criteria)
    resample = partial(_resample, geometry, preparation.prepared.samples, protocol, seed)
    details = resample() if protocol.judges_consensus else {}
    details |= {f"gap/{it}": gap_scores(geometry, it, seed, protocol) for it in protocol.gapped}
    decision = decide(
        preparation, geometry, cells, with_replicated(indices, details), protocol, seed
    )
    stages = Stages(preparation, geometry, cells, indices, details, decision)
    run = conclude(
        dataset.describe(), dataset.samples, stages, study, protocol, seed, lambda: dataset
    )
    run.postponed = dict if protocol.judges_consensus else resample
    return run


def conclude(
    described: Facts,
    sheet: pd.DataFrame,
    stages: Stages,
    study: Study,
    protocol: Protocol,
    seed: int,
    dataset: Callable[[], Dataset],
) -> Run:
    """Gather the stages' tables into a run, explain it, and apply its model to other samples."""
    preparation, decision = stages.preparation, stages.decision
    grid = grid_table(stages.cells, preparation.prepared.samples)
    record = {
        "dataset": described["file"],
        "protocol": "discover",
        "study": study.part(Study),
        "settings": protocol.part(Protocol) | {"seed": seed},
        "versions": _versions(),
    }
    run = Run(
        summary=decision.summary | record,
        assignments=decision.assignments,
        tree=decision.tree,
        votes=decision.votes,
        null=decision.null,
        input=described,
        preparation=preparation.provenance.as_json(),
        quality=preparation.quality,
        samples=sheet_table(sheet),
        grid=grid.loc[grid["status"] == "ok", ["sample", "algorithm", "k", "cluster"]],
        cells=grid[["algorithm", "k", "status", "note"]].drop_duplicates(ignore_index=True),
        indices=stages.indices,
        details=stages.details,
    )
    explain(run, preparation, stages.geometry, study, protocol)
    run.model = fit_model(preparation, run)
    apply_model(run, run.model, study, protocol, dataset)
    return run


def _resample(geometry: Geometry, samples: Texts, protocol: Protocol, seed: int) -> Tables:
    cophenetic = "cophenetic" in protocol.criteria
    found = (
        consensus_tables(geometry, samples, it, seed, protocol, cophenetic)
        for it in protocol.resampled
    )
    return {path: table for tables in found for path, table in tables.items()}


@cache
def _versions() -> dict[str, str]:
    own = {"kvote": __version__, "python": platform.python_version()}
    return own | {name: metadata.version(name) for name in PACKAGES}

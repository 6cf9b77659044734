"""One whole analysis. The workflow's rules call the same stages, a job for each."""

import platform
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib import metadata

import pandas as pd
from threadpoolctl import threadpool_limits

from kvote import __version__
from kvote.choose.decide import decide
from kvote.choose.gap_statistic import gap_scores
from kvote.choose.resampling import Resampling
from kvote.cluster.candidates import fit_candidates
from kvote.explain.clinical import study_columns
from kvote.explain.explanation import explain, metagene_tables
from kvote.explain.gene_sets import read_gene_sets
from kvote.geometry.embedding import embed
from kvote.indices.scores import all_scores, score_grid
from kvote.model.training import fit_model
from kvote.model.validate import validate_in_study
from kvote.outputs import Decision, Explanation, Facts, ScoredGrid, Validation
from kvote.prepare.pipeline import Preparation, prepare
from kvote.read.dataset import Dataset
from kvote.results import Results, Setup
from kvote.run import Run
from kvote.settings.protocol import Protocol
from kvote.settings.study import Study
from kvote.tables import sheet_table

PACKAGES = ("numpy", "scipy", "scikit-learn", "statsmodels", "minisom", "pandas", "matplotlib")


@threadpool_limits.wrap(1)  # as in the workflow, so that no digit depends on the cores
def analyse(
    dataset: Dataset,
    study: Study,
    protocol: Protocol,
    seed: int,
    cohorts: Mapping[str, Dataset] | None = None,
) -> Run:
    """Prepare, cluster, score, choose and explain, in one process.

    `cohorts` holds those of the study's validation cohorts that are in memory.
    """
    study_columns(dataset.samples, study)  # refuse a mistake before the long work
    read_gene_sets(study.gene_sets)
    preparation = prepare(dataset, study, protocol)
    embedding = embed(preparation, protocol)
    geometry, resampling = embedding.geometry, Resampling(embedding, protocol, seed)
    cells = fit_candidates(geometry, protocol.algorithms, protocol.grid_ks, seed, protocol)
    scored = score_grid(embedding, cells, protocol.ks, protocol.criteria)
    optional = {
        f"gap/{name}": gap_scores(geometry, name, seed, protocol) for name in protocol.gapped
    }
    if protocol.judges_consensus:
        optional = resampling.tables | optional
    decision = decide(preparation, embedding, cells, all_scores(scored.indices, optional), protocol)
    samples = sheet_table(dataset.samples)
    sheet = samples.set_index("sample")
    explanation = explain(sheet, preparation, embedding, scored, decision, study, protocol)
    if "nmf" in protocol.algorithms:
        optional |= metagene_tables(preparation.layer, decision)
    model = fit_model(preparation.layer, decision, explanation, protocol)
    validations = {
        name: validate_in_study(model, cohort, study, explanation, (cohorts or {}).get(name))
        for name, cohort in study.validate_.items()
    }
    source = dataset.describe()
    setup = describe_setup(source["file"], "discover", study, protocol, seed)
    stages = preparation, scored, decision, explanation
    results = assemble(setup, source, samples, *stages, optional, validations, classified={})
    return Run(**vars(results), model=model, resampling=resampling)


def assemble(
    setup: Setup,
    source: Facts,
    samples: pd.DataFrame,
    preparation: Preparation,
    scored: ScoredGrid,
    decision: Decision,
    explanation: Explanation,
    optional_tables: dict[str, pd.DataFrame],
    validations: dict[str, Validation],
    classified: Mapping[int, pd.DataFrame],
) -> Results:
    """Put the stages' values together. `classified` holds the calls of new samples, by level."""
    levels = dict(explanation.by_level)
    for k, calls in classified.items():
        level = k if decision.explained else decision.choice.best_k
        levels[level] = replace(levels[level], classified=calls)
    return Results(
        **vars(scored) | vars(decision) | vars(replace(explanation, by_level=levels)),
        setup=setup,
        input=source,
        preparation=preparation.facts,
        quality=preparation.samples.quality,
        samples=samples,
        optional_tables=optional_tables,
        validations=validations,
    )


def describe_setup(dataset: str, name: str, study: Study, protocol: Protocol, seed: int) -> Setup:
    settings = protocol.part(Protocol) | {"seed": seed}
    return Setup(dataset, name, study.part(Study), settings, _versions())


@cache
def _versions() -> dict[str, str]:
    own = {"kvote": __version__, "python": platform.python_version()}
    return own | {name: metadata.version(name) for name in PACKAGES}

"""One whole analysis. The workflow's rules call the same stages, a job for each."""

import platform
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib import metadata

import pandas as pd
from threadpoolctl import threadpool_limits

from kvote import __version__
from kvote.choose.decide import decide
from kvote.choose.gap_statistic import gap_scores
from kvote.choose.layers import Further, Fusion, cluster_further, fuse_layers
from kvote.choose.resampling import Resampling
from kvote.cluster.candidates import fit_candidates
from kvote.cluster.grid import Cell
from kvote.errors import errors_in
from kvote.explain.clinical import study_columns
from kvote.explain.explanation import explain, metagene_tables
from kvote.explain.gene_sets import read_gene_sets
from kvote.geometry.embedding import LEAD_LAYER, Embedding, embed
from kvote.geometry.programs import Programs, find_programs
from kvote.indices.scores import all_scores, score_grid
from kvote.model.training import fit_model
from kvote.model.validate import validate_in_study
from kvote.outputs import Decision, Explanation, Facts, ScoredGrid, Validation
from kvote.prepare.further import prepare_further
from kvote.prepare.pipeline import Preparation, prepare
from kvote.read.dataset import Dataset
from kvote.results import Results, Setup
from kvote.run import Run
from kvote.settings.protocol import Protocol
from kvote.settings.study import Design, Scale, Study
from kvote.tables import sheet_table

PACKAGES = ("numpy", "scipy", "scikit-learn", "statsmodels", "minisom", "pandas", "matplotlib")


@threadpool_limits.wrap(1)  # as in the workflow, so that no digit depends on the cores
def analyse(
    dataset: Dataset,
    study: Study,
    protocol: Protocol,
    seed: int,
    cohorts: Mapping[str, Dataset] | None = None,
    layers: Mapping[str, tuple[Dataset, Scale]] | None = None,
    lead: str = LEAD_LAYER,
) -> Run:
    """Prepare, cluster, score, choose and explain, in one process.

    `cohorts` holds those of the study's validation cohorts that are in memory. `layers` holds any
    beside the `dataset`, whose own name is `lead`.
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
    further = {}
    for name, (measured, scale) in (layers or {}).items():
        with errors_in(f"`layers.{name}`"):
            design = Design(**study.part(Design) | {"scale": scale})
            own = prepare_further(measured, design, dataset.samples, preparation.samples, protocol)
            further[name] = cluster_further(own, seed, protocol)
    fusion = fuse_layers(lead, embedding, further, seed, protocol) if further else None
    programs = find_programs(embedding, preparation.layer.cleaned.values, protocol.programs)
    given = dataset.describe(), sheet_table(dataset.samples), study, protocol, seed, cohorts or {}
    return Clustered(
        *given,
        preparation,
        embedding,
        programs,
        cells,
        scored,
        optional,
        resampling,
        further,
        fusion,
    ).conclude()


@dataclass(frozen=True, eq=False)
class Clustered:
    """An analysis up to its grid, from which any k can be chosen and explained."""

    source: Facts
    samples: pd.DataFrame
    study: Study
    protocol: Protocol
    seed: int
    cohorts: Mapping[str, Dataset]
    preparation: Preparation
    embedding: Embedding
    programs: Programs
    cells: list[Cell]
    scored: ScoredGrid
    optional: dict[str, pd.DataFrame]
    resampling: Resampling
    further: dict[str, Further]
    fusion: Fusion | None

    @threadpool_limits.wrap(1)
    def conclude(self, k: int | None = None) -> Run:
        """Choose, explain and validate; at `k` clusters, if that is given."""
        study = self.study
        preparation = self.preparation
        embedding = self.embedding
        scored = self.scored
        protocol = self.protocol.model_copy(update={"k": k} if k else {})
        scores, optional = all_scores(scored.indices, self.optional), self.optional
        decision = decide(
            preparation, embedding, self.cells, scores, protocol, self.further, self.fusion
        )
        layers = {name: layer.preparation.layer for name, layer in self.further.items()}
        embedding = (self.fusion and self.fusion.embedding) or embedding
        sheet, programs = self.samples.set_index("sample"), self.programs
        explanation = explain(
            sheet, preparation, embedding, programs, scored, decision, study, protocol, layers
        )
        if "nmf" in protocol.algorithms:
            optional = optional | metagene_tables(preparation.layer, decision)
        model = fit_model(preparation.layer, programs, decision, explanation, protocol, layers)
        validations = {
            name: validate_in_study(model, cohort, study, explanation, self.cohorts.get(name))
            for name, cohort in study.validate_.items()
        }
        setup = describe_setup(self.source["file"], "discover", study, protocol, self.seed)
        stages = preparation, scored, decision, explanation
        results = assemble(setup, self.source, self.samples, *stages, optional, validations, {})
        others = {
            size: partial(self.conclude, size) for size in self.protocol.ks if not protocol.labels
        }
        return Run(**vars(results), model=model, resampling=self.resampling, conclusions=others)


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
    ).with_names()


def describe_setup(dataset: str, name: str, study: Study, protocol: Protocol, seed: int) -> Setup:
    settings = protocol.part(Protocol) | {"seed": seed}
    return Setup(dataset, name, study.part(Study), settings, _versions())


@cache
def _versions() -> dict[str, str]:
    own = {"kvote": __version__, "python": platform.python_version()}
    return own | {name: metadata.version(name) for name in PACKAGES}

"""Which figures a run has, and from which tables."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from kvote.errors import InputError
from kvote.indices.scores import all_scores
from kvote.outputs import Level, SurvivalTests, Validation, by_k
from kvote.read.sheet import typed
from kvote.report.captions import STAND_IN_FIGURE
from kvote.report.figures import evidence, samples
from kvote.report.figures.strips import Track, annotation_tracks, dendrogram, marker_heatmap
from kvote.report.figures.survival import forest_plot, survival_plot
from kvote.report.levels import (
    Partition,
    caveats_of,
    first_k,
    levels_of,
    partitions_of,
    telling_columns,
    unproven,
)
from kvote.report.style import Drawing, save_figure, styled
from kvote.results import Results

Plans = dict[str, Callable[[], Drawing]]


def plan_figures(run: Results, partitions: Mapping[int, Partition]) -> Plans:
    """How to draw each figure that applies, by its path in figures/."""
    plans, first = _of_the_run(run, partitions), first_k(run)
    for k, level in levels_of(run).items():
        if k in run.explained:
            folder = "" if k == first else f"k{k}/"
            plans |= {folder + name: plan for name, plan in _of_a_level(level, partitions).items()}
    plans = _noted(plans, STAND_IN_FIGURE * run.study.stand_in)
    for k, level in levels_of(run).items():
        for name, cohort in level.cohorts.items():
            found = _noted(_of_a_cohort(cohort, run.tracks, partitions[k]), f"Cohort: {name}.")
            folder = f"{'' if k == first else f'k{k}/'}validation/{name}"
            plans |= {f"{folder}/{figure}": plan for figure, plan in found.items()}
    return plans


def figure_names(run: Results) -> list[str]:
    """The figures of the level that is shown."""
    plans = plan_figures(run, partitions_of(run))
    return [name for name in plans if name.startswith("validation/") or "/" not in name]


def draw_figure(run: Results, name: str) -> Drawing:
    """One of `figure_names`."""
    if name not in (names := figure_names(run)):
        raise InputError(f"there is no figure {name!r}. Choose from: {', '.join(names)}.")
    with styled():
        figure = plan_figures(run, partitions_of(run))[name]()
        figure.draw_without_rendering()  # ticks are made late, and must be made in this style
    return figure


def save_figures(run: Results, partitions: Mapping[int, Partition], folder: Path) -> list[str]:
    """Save every figure as PNG and PDF, and return their paths within `folder`."""
    plans = plan_figures(run, partitions)
    with styled():
        for name, draw in plans.items():
            save_figure(draw(), folder / name)
    return list(plans)


def _noted(plans: Plans, *sentences: str) -> Plans:
    """A figure travels alone, so it carries what its reader must know."""

    def draw(plan: Callable[[], Drawing]) -> Drawing:
        figure = plan()
        figure.footnote(" ".join(filter(None, sentences)))
        return figure

    return {name: partial(draw, plan) for name, plan in plans.items()}


def _of_the_run(run: Results, partitions: Mapping[int, Partition]) -> Plans:
    k, best = first_k(run), run.best_k
    plans: Plans = {}
    if len(run.null) > 1:
        plans["null"] = partial(evidence.null_histogram, run.null)
    if run.votes["k"].nunique() > 1:
        plans["votes"] = partial(evidence.vote_heatmap, run.votes, best, run.choice.mean_votes)
    scores = all_scores(run.indices, run.optional_tables)
    scores = scores[scores["index"].isin(run.settings.indices)]
    if scores["k"].nunique() > 1:
        plans["index_curves"] = partial(evidence.index_curves, scores, best)
    resampled = f"resampling/{run.settings.algorithms[0]}/consensus"
    if len(matrices := run.optional_tables.get(resampled, [])):
        plans["consensus"] = partial(evidence.consensus_heatmaps, matrices, partitions)
        curves = run.optional_tables[f"{resampled}_cdf"]
        plans["consensus_cdf"] = partial(evidence.consensus_cdfs, curves, best)
    if len(partitions) > 2:
        splits = pd.DataFrame(
            {size: found.labels for size, found in partitions.items() if size > 1}
        )
        plans["splits"] = partial(samples.splits_plot, splits, partitions[k])
    shares = run.variance_shares
    plans["components"] = partial(samples.components_plot, run.components, partitions[k], shares)
    levels = {each: partitions[each] for each in levels_of(run) if each in run.explained}
    known = [run.columns["class"]] if "class" in run.columns else []
    plans["dendrogram"] = lambda: dendrogram(
        run.dendrogram,
        levels,
        k,
        _tracks(run.sheet, known, run.columns, partitions[run.shown or best]),
        run.linkage,
        len(partitions[1].labels),
    )
    return plans


def _of_a_level(run: Results, partitions: Mapping[int, Partition]) -> Plans:
    k = first_k(run)
    partition, shares = partitions[k], run.variance_shares
    plans: Plans = {
        "components": partial(samples.components_plot, run.components, partition, shares),
        "silhouettes": partial(samples.silhouette_plot, by_k(run.silhouettes)[k], partition),
    }
    sheet = run.sheet.reindex(partition.labels.index)
    names = run.tracks or telling_columns(sheet, run.associations, run.columns)
    tracks = partial(_tracks, sheet, names, run.columns, partition)
    plans |= _of_meaning(run.level, partition, tracks, run.survival_tests, run.columns)
    outcomes: Plans = {name: plans[name] for name in ("survival", "forest") if name in plans}
    return _noted(plans | _noted(outcomes, *caveats_of(run)), unproven(run))


def _of_a_cohort(cohort: Validation, wanted: list[str], trained: Partition) -> Plans:
    """Its assigned samples, in the colours of the run's clusters and with any `wanted` tracks."""
    calls = pd.to_numeric(cohort.assignments.set_index("sample")["cluster"], errors="coerce")
    partition = Partition(calls.dropna().astype(int), trained.colours, trained.names)
    sheet, columns = cohort.samples.set_index("sample"), cohort.outcome.columns
    names = [name for name in wanted if name in sheet]
    names = names or telling_columns(sheet, cohort.associations, columns)
    tracks = partial(_tracks, sheet, names, columns, partition)
    return _of_meaning(cohort, partition, tracks, cohort.outcome.survival, columns)


def _of_meaning(
    found: Level | Validation,
    partition: Partition,
    tracks: Callable[[], list[Track]],
    tests: SurvivalTests | None,
    columns: dict[str, str],
) -> Plans:
    plans: Plans = {}
    if len(found.marker_expression):
        plans["markers"] = lambda: marker_heatmap(found.marker_expression, partition, tracks())
    if tests:
        plans["survival"] = partial(
            survival_plot, found.survival, partition, columns["time"], tests
        )
        if len(found.cox):
            plans["forest"] = partial(forest_plot, found.cox, partition, tests)
    return plans


def _tracks(
    sheet: pd.DataFrame, names: list[str], columns: dict[str, str], beside: Partition
) -> list[Track]:
    categories = [name for role, name in columns.items() if role != "time" and name in names]
    shown = typed(sheet[list(dict.fromkeys(names))], categories)
    return annotation_tracks(shown, beside.colours.values())

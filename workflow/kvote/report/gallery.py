"""Which figures a run has, and from which tables."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from kvote.errors import InputError
from kvote.indices.scores import with_replicated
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
from kvote.results import Facts, Results, by_k

Plans = dict[str, Callable[[], Drawing]]


def plan_figures(run: Results, partitions: Mapping[int, Partition]) -> Plans:
    """How to draw each figure that applies, by its path in figures/."""
    plans, first = _of_the_run(run, partitions), first_k(run)
    for k, level in levels_of(run).items():
        if k in run.explained:
            folder = "" if k == first else f"k{k}/"
            plans |= {folder + name: it for name, it in _of_a_level(level, partitions).items()}
    plans = _noted(plans, STAND_IN_FIGURE * run.summary["study"]["stand_in"])
    if first == run.best_k:
        for name, facts in (run.explanation.get("validation") or {}).items():
            found = _of_a_cohort(run, name, facts, partitions[first])
            plans |= {f"validation/{name}/{figure}": it for figure, it in found.items()}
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
    k, best, facts = first_k(run), run.best_k, run.explanation
    plans: Plans = {}
    if len(run.null) > 1:
        plans["null"] = partial(evidence.null_histogram, run.null)
    if run.votes["k"].nunique() > 1:
        plans["votes"] = partial(evidence.vote_heatmap, run.votes, best, run.summary["mean_votes"])
    scores = with_replicated(run.indices, run.details)
    scores = scores[scores["index"].isin(run.summary["settings"]["indices"])]
    if scores["k"].nunique() > 1:
        plans["index_curves"] = partial(evidence.index_curves, scores, best)
    resampled = f"resampling/{run.summary['settings']['algorithms'][0]}/consensus"
    if len(matrices := run.details.get(resampled, [])):
        plans["consensus"] = partial(evidence.consensus_heatmaps, matrices, partitions)
        curves = run.details[f"{resampled}_cdf"]
        plans["consensus_cdf"] = partial(evidence.consensus_cdfs, curves, best)
    if len(partitions) > 2:
        splits = pd.DataFrame({each: it.labels for each, it in partitions.items() if each > 1})
        plans["splits"] = partial(samples.splits_plot, splits, partitions[k])
    shares = facts["variance_shares"]
    plans["components"] = partial(samples.components_plot, run.components, partitions[k], shares)
    levels = {each: partitions[each] for each in levels_of(run) if each in run.explained}
    known = [facts["columns"]["class"]] if "class" in facts["columns"] else []
    plans["dendrogram"] = lambda: dendrogram(
        run.dendrogram,
        levels,
        k,
        _tracks(run.sheet, known, facts, partitions[run.shown or best]),
        facts["linkage"],
        len(partitions[1].labels),
    )
    return plans


def _of_a_level(level: Results, partitions: Mapping[int, Partition]) -> Plans:
    k, facts = first_k(level), level.explanation
    partition, shares = partitions[k], facts["variance_shares"]
    plans: Plans = {
        "components": partial(samples.components_plot, level.components, partition, shares),
        "silhouettes": partial(samples.silhouette_plot, by_k(level.silhouettes)[k], partition),
    }
    sheet = level.sheet.reindex(partition.labels.index)
    names = facts["tracks"] or telling_columns(sheet, level.associations, facts)
    tracks = partial(_tracks, sheet, names, facts, partition)
    tables = level.marker_expression, level.survival, level.cox
    plans |= _of_meaning(*tables, partition, tracks, facts)
    outcomes: Plans = {name: plans[name] for name in ("survival", "forest") if name in plans}
    return _noted(plans | _noted(outcomes, *caveats_of(level)), unproven(level))


def _of_a_cohort(run: Results, name: str, facts: Facts, trained: Partition) -> Plans:
    def table(what: str) -> pd.DataFrame:
        return run.details.get(f"validation/{name}/{what}", pd.DataFrame())

    partition = cohort_partition(table("assignments"), trained)
    sheet = table("samples").set_index("sample")
    names = telling_columns(sheet, table("associations"), facts)
    chosen = [it for it in run.explanation["tracks"] if it in sheet]
    tracks = partial(_tracks, sheet, chosen or names, facts, partition)
    tables = table("marker_expression"), table("survival"), table("cox")
    return _of_meaning(*tables, partition, tracks, facts)


def cohort_partition(assignments: pd.DataFrame, trained: Partition) -> Partition:
    """The samples of another cohort that were assigned, in the colours of the run's clusters."""
    calls = pd.to_numeric(assignments.set_index("sample")["cluster"], errors="coerce")
    return Partition(calls.dropna().astype(int), trained.colours, trained.names)


def _of_meaning(
    expression: pd.DataFrame,
    curves: pd.DataFrame,
    cox: pd.DataFrame,
    partition: Partition,
    tracks: Callable[[], list[Track]],
    facts: Facts,
) -> Plans:
    plans: Plans = {}
    if len(expression):
        plans["markers"] = lambda: marker_heatmap(expression, partition, tracks())
    if survival := facts["survival"]:
        time = facts["columns"]["time"]
        plans["survival"] = partial(survival_plot, curves, partition, time, survival)
        if len(cox):
            plans["forest"] = partial(forest_plot, cox, partition, survival)
    return plans


def _tracks(sheet: pd.DataFrame, names: list[str], facts: Facts, beside: Partition) -> list[Track]:
    categories = [it for role, it in facts["columns"].items() if role != "time" and it in names]
    columns = typed(sheet[list(dict.fromkeys(names))], categories)
    return annotation_tracks(columns, beside.colours.values())

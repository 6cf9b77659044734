"""Which figures a run has, and from which tables."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from kvote.errors import InputError
from kvote.explain.layers import HEATMAP_ROWS
from kvote.explain.markers import heatmap_cells
from kvote.indices.scores import all_scores
from kvote.outputs import Level, SurvivalTests, Validation, by_k
from kvote.read.sheet import typed
from kvote.report.captions import stand_in
from kvote.report.figures import evidence, meaning, samples
from kvote.report.figures.strips import (
    CALLS,
    MAX_CATEGORIES,
    Track,
    annotation_tracks,
    choose_palettes,
    dendrogram,
    marker_heatmap,
)
from kvote.report.figures.survival import forest_plot, survival_plot
from kvote.report.levels import (
    Partition,
    class_columns,
    first_k,
    levels_of,
    partitions_of,
    telling_columns,
)
from kvote.report.style import Drawing, save_figure, styled
from kvote.results import Results

Plans = dict[str, Callable[[], Drawing]]


def plan_figures(run: Results, partitions: Mapping[int, Partition]) -> Plans:
    """How to draw each figure that applies, by its path in figures/."""
    tracks = Tracks(run)
    plans, first = _of_the_run(run, partitions, tracks), first_k(run)
    for k, level in levels_of(run).items():
        folder = "" if k == first else f"k{k}/"
        if k in run.explained:
            found = _of_a_level(level, partitions[k], tracks)
            plans |= {folder + name: plan for name, plan in found.items()}
        for name, cohort in level.cohorts.items():
            found = _of_a_cohort(name, cohort, partitions[k], tracks)
            plans |= {f"{folder}validation/{name}/{figure}": plan for figure, plan in found.items()}
    return _noted(plans, stand_in(run.study.stand_in, brief=True))


@dataclass(frozen=True)
class Tracks:
    """Makes the strips of annotations, in which a class keeps one colour throughout a run."""

    run: Results

    def wanted(
        self, sheet: pd.DataFrame, found: Level | Validation, columns: dict[str, str]
    ) -> list[str]:
        names = [name for name in self.run.tracks if name in sheet]
        return names or telling_columns(sheet, found.associations, columns)

    def of(self, sheet: pd.DataFrame, names: list[str], columns: dict[str, str]) -> list[Track]:
        palettes = {name: self._palettes[self._own_name(name, columns)] for name in names}
        return annotation_tracks(_typed(sheet, names, columns), palettes)

    def _own_name(self, name: str, columns: dict[str, str]) -> str:
        """Another cohort's column of classes is the run's, whatever its name."""
        return self.run.columns.get("class", name) if name == columns.get("class") else name

    @cached_property
    def _palettes(self) -> dict[str, dict[str, str]]:
        run = self.run
        shown: dict[str, list[pd.Series]] = {}
        sheet = run.sheet.reindex(run.labels.index)
        holders: list[tuple[pd.DataFrame, Level | Validation, dict[str, str]]]
        holders = [(sheet, level, run.columns) for level in run.by_level.values()]
        holders += [
            (cohort.samples.set_index("sample"), level, level.outcome.columns)
            for cohort in run.validations.values()
            for level in cohort.levels.values()
        ]
        for rows, found, columns in holders:
            names = [*class_columns(columns), *self.wanted(rows, found, columns)]
            for name, values in _typed(rows, names, columns).items():
                shown.setdefault(self._own_name(name, columns), []).append(values)
        taken = [colour for level in run.by_level.values() for colour in level.clusters["colour"]]
        joined = {
            name: pd.concat(part for part in parts if part.dtype == parts[0].dtype)
            for name, parts in shown.items()
        }
        return choose_palettes(joined, taken)


def _typed(sheet: pd.DataFrame, names: list[str], columns: dict[str, str]) -> pd.DataFrame:
    categories = [name for role, name in columns.items() if "time" not in role and name in names]
    return typed(sheet[list(dict.fromkeys(names))], categories)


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


def _noted(plans: Plans, source: str) -> Plans:
    """A figure travels alone, so it says whose data it shows."""

    def draw(plan: Callable[[], Drawing]) -> Drawing:
        figure = plan()
        figure.footnote(source)
        return figure

    return {name: partial(draw, plan) for name, plan in plans.items()}


def _of_the_run(run: Results, partitions: Mapping[int, Partition], tracks: Tracks) -> Plans:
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
    sheet = run.sheet.reindex(run.labels.index)
    if run.programs.shape[1]:
        summary = run.program_summary.set_index("program")
        titles = (summary.index + " " + summary["name"].fillna("")).str.strip()
        plans["programs"] = lambda: _score_heatmap(
            run.programs.set_axis(titles, axis=1),
            partitions[k],
            tracks.of(sheet, tracks.wanted(sheet, run.level, run.columns), run.columns),
            "Program score",
        )
    plans["dendrogram"] = lambda: dendrogram(
        run.dendrogram,
        levels,
        k,
        tracks.of(sheet, class_columns(run.columns), run.columns),
        run.linkage,
        len(partitions[1].labels),
    )
    return plans


def _of_a_level(run: Results, partition: Partition, tracks: Tracks) -> Plans:
    k, shares, sheet = first_k(run), run.variance_shares, run.sheet.reindex(run.labels.index)
    plans: Plans = {
        "components": partial(samples.components_plot, run.components, partition, shares),
        "silhouettes": partial(samples.silhouette_plot, by_k(run.silhouettes)[k], partition),
    }
    strips = partial(tracks.of, sheet, tracks.wanted(sheet, run.level, run.columns), run.columns)
    plans |= _of_meaning(run.level, partition, strips, run.endpoints)
    if len(cells := run.level.layer_expression):
        lead = run.marker_expression.assign(layer=run.layers["layer"][0])
        shown = lead.drop_duplicates("row").groupby("cluster").head(max(1, HEATMAP_ROWS // k))
        stacked = pd.concat([lead[lead["row"].isin(shown["row"])], cells[~cells["is_call"]]])
        plans["layers"] = lambda: marker_heatmap(_by_layer(stacked), partition, strips(), "Value")
        if len(calls := cells[cells["is_call"]]):
            plans["oncoprint"] = lambda: marker_heatmap(
                _by_layer(calls, True), partition, strips(), CALLS
            )
    if len(run.enrichment):
        plans["pathways"] = partial(meaning.pathway_heatmap, run.enrichment, partition)
    if len(run.enrichment) and run.set_scores.shape[1]:
        scores = run.set_scores.filter(meaning.best_sets(run.enrichment)["gene_set"])
        plans["set_scores"] = lambda: _score_heatmap(scores, partition, strips(), "ssGSEA score")
    counts = sheet.loc[partition.labels.index, class_columns(run.columns)].nunique()
    if known := counts.index[counts.between(2, MAX_CATEGORIES)].tolist():
        plans["flow"] = lambda: meaning.flow_plot(
            partition, tracks.of(sheet, known, run.columns), sheet
        )
    return plans


def _of_a_cohort(name: str, cohort: Validation, trained: Partition, tracks: Tracks) -> Plans:
    """Its assigned samples, in the colours of the run's clusters."""
    calls = pd.to_numeric(cohort.assignments.set_index("sample")["cluster"], errors="coerce")
    partition = Partition(calls.dropna().astype(int), trained.colours, trained.names)
    sheet, columns = cohort.samples.set_index("sample"), cohort.outcome.columns
    strips = partial(tracks.of, sheet, tracks.wanted(sheet, cohort, columns), columns)
    return _noted(
        _of_meaning(cohort, partition, strips, cohort.outcome.endpoints), f"Cohort: {name}"
    )


def _of_meaning(
    found: Level | Validation,
    partition: Partition,
    tracks: Callable[[], list[Track]],
    endpoints: list[SurvivalTests],
) -> Plans:
    """The figures of further endpoints have their names, as in survival-PFS."""
    plans: Plans = {}
    if len(found.marker_expression):
        plans["markers"] = lambda: marker_heatmap(found.marker_expression, partition, tracks())
    for number, tests in enumerate(endpoints):
        curves, cox = (
            rows[rows["endpoint"] == tests.endpoint] for rows in (found.survival, found.cox)
        )
        suffix = f"-{tests.endpoint}" * bool(number)
        plans[f"survival{suffix}"] = partial(survival_plot, curves, partition, tests)
        if len(cox):
            plans[f"forest{suffix}"] = partial(forest_plot, cox, partition, tests)
    return plans


def _by_layer(cells: pd.DataFrame, is_sorted: bool = False) -> pd.DataFrame:
    """The cells of several layers as one heatmap's; if `is_sorted`, altered samples come first."""
    names = cells["symbol"].mask(cells["symbol"] == "").fillna(cells["gene"]).fillna("")
    samples = cells["sample"].unique()
    rows = np.arange(len(cells)) // len(samples)
    cells = cells.assign(symbol=cells["layer"] + ": " + names, row=rows)
    if not is_sorted:
        return cells
    is_altered = np.nan_to_num(cells["z"].to_numpy()).reshape(-1, len(samples)) != 0
    order = np.lexsort(~is_altered[::-1])
    return cells.iloc[(np.unique(rows)[:, None] * len(samples) + order).ravel()]


def _score_heatmap(
    scores: pd.DataFrame, partition: Partition, tracks: list[Track], name: str
) -> Drawing:
    """Samples x scores, each beside the cluster in which it is highest."""
    scores = scores.loc[partition.labels.index]
    owners = scores.groupby(partition.labels).mean().idxmax().sort_values(kind="stable")
    rows = pd.DataFrame(
        {
            "row": range(len(owners)),
            "cluster": owners.to_numpy(),
            "gene": owners.index,
            "symbol": "",
        }
    )
    scores = scores[owners.index].sort_values(scores.columns[0], kind="stable")
    labels = partition.labels[scores.index].to_numpy()
    cells = heatmap_cells(rows, scores.to_numpy(), scores.index.to_numpy(str), labels)
    return marker_heatmap(cells, partition, tracks, name)

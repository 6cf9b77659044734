"""What the page shows at each k: its clusters, their meaning, and the tree that joins them."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from kvote.explain.associations import ALPHA
from kvote.read.sheet import typed
from kvote.report import headline
from kvote.report.figures.samples import label_places, map_points
from kvote.report.html import records
from kvote.report.levels import (
    Partition,
    cross_table,
    first_k,
    levels_of,
    telling_columns,
    unproven,
    without_gap,
)
from kvote.report.workbook import sheet_name
from kvote.results import Results

MARKERS_SHOWN, PATHWAYS_SHOWN = 10, 5  # in each direction
NOT_A_LEVEL = headline.Belief("Not tested", "none", "This cut is no part of the answer.")
Rows = list[dict[str, Any]]
ByDirection = dict[str, Rows]


@dataclass
class Cluster:
    """One cluster at one k. All from `id` on is known only at an explained level."""

    number: int
    name: str
    colour: str
    size: int
    classes: list[tuple[str, int]]
    place: list[float]  # of its number in the map
    id: str = ""
    parent: int | None = None
    siblings: list[int] = field(default_factory=list)
    has_gap: bool = True
    markers: ByDirection = field(default_factory=dict)
    sibling_markers: ByDirection = field(default_factory=dict)
    pathways: ByDirection = field(default_factory=dict)


@dataclass
class View:
    """One position of the page's switch. `results` is None where nothing is explained."""

    k: int
    clusters: dict[int, Cluster]
    results: Results | None = None
    folder: str = ""  # of its figures
    suffix: str = ""  # of its sheets
    belief: headline.Belief = NOT_A_LEVEL
    doubt: str = ""
    match: str = ""
    findings: list[headline.Pointer] = field(default_factory=list)
    cross_tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def names(self) -> dict[int, str]:
        return {number: cluster.name for number, cluster in self.clusters.items()}


def views_of(run: Results, partitions: dict[int, Partition]) -> dict[int, View]:
    """A view for each k, and for one group only if that is all there is to show."""
    points, classes, views = map_points(run.components), run.classes, {}
    for k, partition in partitions.items():
        if k == 1 and run.explained:
            continue
        places, sizes = label_places(points, partition.labels), partition.labels.value_counts()
        held: dict[int, list[tuple[str, int]]] = {cluster: [] for cluster in partition.colours}
        if classes is not None:
            for cluster, row in cross_table(partition.labels, classes).T.to_dict().items():
                held[cluster] = sorted(
                    filter(lambda pair: pair[1], row.items()), key=lambda pair: -pair[1]
                )
        clusters = {
            c: Cluster(c, partition.names.get(c, ""), colour, sizes[c], held[c], places[c])
            for c, colour in partition.colours.items()
        }
        views[k] = View(k, clusters, belief=headline.belief(run) if k == 1 else NOT_A_LEVEL)
    for k, level in levels_of(run).items():
        if k in run.explained:
            _explain(views[k], level, partitions[k])
            views[k].folder = "" if k == first_k(run) else f"k{k}/"
            views[k].suffix = sheet_name(run, "", k)
    return views


def _explain(view: View, level: Results, partition: Partition) -> None:
    view.results, view.doubt = level, unproven(level)
    view.belief = headline.belief(level)
    view.match = headline.class_match(level, partition)
    view.findings = list(headline.findings(level, partition))
    sheet = level.sheet.reindex(partition.labels.index)
    names = telling_columns(sheet, level.associations, level.columns)
    for name, values in typed(sheet[names], names).items():
        view.cross_tables[name] = cross_table(partition.labels, values)
    markers = _first(level.markers, MARKERS_SHOWN)
    sibling_markers = _first(level.sibling_markers, MARKERS_SHOWN)
    significant = level.enrichment[level.enrichment["fdr"] < ALPHA]
    pathways = _first(significant.sort_values("p_value", kind="stable"), PATHWAYS_SHOWN)
    gapless = {cluster for family in without_gap(level) for cluster in family}
    rows = records(level.clusters)
    for row in rows:
        cluster = view.clusters[number := row["cluster"]]
        cluster.id, cluster.parent = row["id"], int(row["parent"]) if row["parent"] else None
        family = (other["cluster"] for other in rows if other["parent"] == row["parent"])
        cluster.siblings = [other for other in family if other != number]
        cluster.has_gap = number not in gapless
        cluster.markers, cluster.pathways = markers.get(number, {}), pathways.get(number, {})
        cluster.sibling_markers = sibling_markers.get(number, {})


def program_rows(run: Results) -> Rows:
    """Each row of the programs' summary, with its clearest `pathways` at each end."""
    significant = run.program_enrichment[run.program_enrichment["fdr"] < ALPHA]
    best = (
        significant.sort_values("p_value", kind="stable").groupby(["program", "direction"]).head(2)
    )
    rows = records(run.program_summary)
    for row in rows:
        own = best[best["program"] == row["program"]]
        row["pathways"] = own.groupby("direction")["gene_set"].agg(list).to_dict()
    return rows


def best_rows(table: pd.DataFrame, most: int) -> pd.DataFrame:
    """The first rows of each cluster or program, and direction."""
    return table.groupby([table.columns[0], "direction"]).head(most)


def _first(table: pd.DataFrame, most: int) -> dict[int, ByDirection]:
    grouped: dict[int, ByDirection] = {}
    for row in records(best_rows(table, most)):
        grouped.setdefault(row["cluster"], {}).setdefault(row["direction"], []).append(row)
    return grouped


def tree_rows(levels: list[View]) -> tuple[list[int], list[list[tuple[Cluster, int]]]]:
    """The sizes of the finest clusters in the tree's order, and each level's clusters in that
    order, each with the number of finest clusters that it spans."""
    paths = [[number] for number in levels[-1].clusters]
    for view in levels[:0:-1]:
        paths = [[view.clusters[path[0]].parent or 0, *path] for path in paths]
    paths.sort()
    rows = []
    for view, numbers in zip(levels, zip(*paths, strict=True), strict=True):
        rows.append([(view.clusters[c], numbers.count(c)) for c in dict.fromkeys(numbers)])
    return [cluster.size for cluster, _ in rows[-1]], rows

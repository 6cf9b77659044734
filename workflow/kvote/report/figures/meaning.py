"""Figures of what clusters mean: their pathways, and their flow into other labellings."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_hex, to_rgba

from kvote.explain.associations import ALPHA
from kvote.report.figures.samples import RIBBON_X, RIBBON_Y
from kvote.report.figures.strips import HEAT, RIGHT, Track
from kvote.report.levels import Partition, cross_table
from kvote.report.style import EDGE, LINE, Drawing, shorten, text_colour, widest

MOST_SETS = 30
MAX_T = 6  # of a gene set, at the end of the colour scale
BAR = 0.03  # the width of a bar in a flow, as a share of the space between bars


def best_sets(enrichment: pd.DataFrame) -> pd.DataFrame:
    """Each cluster's most raised gene sets, each listed once."""
    best = enrichment.sort_values("t", ascending=False, kind="stable").drop_duplicates("gene_set")
    each = max(1, MOST_SETS // enrichment["cluster"].nunique())
    return best.groupby("cluster").head(each).sort_values("cluster", kind="stable")


def pathway_heatmap(enrichment: pd.DataFrame, partition: Partition) -> Drawing:
    """The t statistic of the best gene sets in every cluster, from enrichment.tsv."""
    sets = best_sets(enrichment)["gene_set"].tolist()
    shown = enrichment[enrichment["gene_set"].isin(sets)].pivot(index="gene_set", columns="cluster")
    t, fdr = (shown[name].loc[sets].to_numpy(float) for name in ("t", "fdr"))
    names, figure = [shorten(name, 50) for name in sets], Drawing()
    left = EDGE + widest(names) + 0.1
    width = min(0.7, (RIGHT - left) / t.shape[1])
    starts = left + width * np.arange(t.shape[1])
    y = figure.extend(LINE + 0.03)
    figure.boxes(
        [(x, y, x + width - 0.02, y + LINE) for x in starts], [*partition.colours.values()]
    )
    for x, (cluster, colour) in zip(starts, partition.colours.items(), strict=True):
        figure.write(x + width / 2, y + 0.09, str(cluster), ha="center", color=text_colour(colour))
    top = figure.extend(LINE * len(sets))
    tops = top + LINE * np.arange(len(sets))
    cells = [(x, y, x + width - 0.02, y + LINE - 0.01) for y in tops for x in starts]
    figure.boxes(cells, HEAT(t.ravel() / (2 * MAX_T) + 0.5))
    dots = np.array(cells)[fdr.ravel() < ALPHA].reshape(-1, 2, 2).mean(axis=1)
    figure.boxes(
        np.hstack([dots - 0.018, dots + 0.018]), "black", edgecolors="white", linewidths=0.4
    )
    for y, name in zip(tops, names, strict=True):
        figure.write(left - 0.06, y + LINE / 2, name, ha="right")
    scale = {str(tick): to_hex(HEAT(tick / (2 * MAX_T) + 0.5)) for tick in range(-6, 7, 3)}
    figure.key("Enrichment (t)", scale | {f"dot: FDR < {ALPHA}": "#ffffff"})
    if partition.names:
        figure.key(
            "Cluster",
            {partition.title(number): colour for number, colour in partition.colours.items()},
        )
    return figure


def flow_plot(partition: Partition, tracks: list[Track], sheet: pd.DataFrame) -> Drawing:
    """For each labelling, ribbons from the clusters on the left to its classes on the right."""
    figure = Drawing()
    for track in tracks:
        counts = cross_table(partition.labels, sheet[track.name])
        counts = counts.iloc[
            :, np.argsort(counts.index.to_numpy() @ (counts / counts.sum()), kind="stable")
        ]
        colours = track.colours.groupby(sheet[track.name]).first()
        sides = (
            {cluster: partition.title(cluster) for cluster in counts.index},
            {name: name for name in counts},
        )
        _draw_flow(figure, counts, sides, partition.colours | colours.to_dict(), track.name)
    return figure


def _draw_flow(
    figure: Drawing, counts: pd.DataFrame, sides: tuple[dict, dict], colours: Mapping, title: str
) -> None:
    """`counts` is clusters x classes, and `sides` holds the labels of its rows and its columns."""
    sizes, height = counts.to_numpy(), max(1.8, LINE * max(counts.shape) * 1.5)
    gap = sizes.sum() * 0.6 / max(counts.shape) * (0.3 + 0.7 * (max(counts.shape) > 6))
    y = figure.extend(0.22) + 0.1
    figure.write(1.8, y, "Cluster", ha="right")
    figure.write(RIGHT - 1.7, y, shorten(title))
    axes = figure.panel(1.85, figure.extend(height + 0.1), RIGHT - 1.75, height)
    shapes, fills, tops = [], [], []
    for x, labels, totals in zip(
        (0, 1), sides, (sizes.sum(axis=1), sizes.sum(axis=0)), strict=True
    ):
        tops.append((totals + gap).cumsum() - totals - gap * (len(totals) + 1) / 2)
        for (key, label), top, size in zip(labels.items(), tops[-1], totals, strict=True):
            edge = x + BAR * (2 * x - 1)
            shapes.append([(x, top), (edge, top), (edge, top + size), (x, top + size)])
            fills.append(to_rgba(colours[key]))
            text, side = f"{shorten(label, 22)} ({size:,})", "left" if x else "right"
            axes.text(edge + 0.01 * (2 * x - 1), top + size / 2, text, ha=side, va="center", size=7)
    leaves, arrives = tops[0][:, None] + sizes.cumsum(axis=1), tops[1] + sizes.cumsum(axis=0)
    for row, column in zip(*sizes.nonzero(), strict=True):
        start, end = leaves[row, column], arrives[row, column]
        side_points = np.column_stack([RIBBON_X, start + (end - start) * RIBBON_Y])
        shapes.append([*side_points, *(side_points[::-1] - [0, sizes[row, column]])])
        fills.append(to_rgba(colours[counts.index[row]], 0.55))
    axes.add_collection(PolyCollection(shapes, facecolors=fills, linewidths=0))
    axes.margins(0, 0.02)
    axes.autoscale_view()
    axes.invert_yaxis()
    axes.set_axis_off()

"""The evidence for k: index curves, the vote, and the test against no clusters."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from kvote.indices.scores import CRITERIA
from kvote.report.figures.parts import bare, panel_grid, thin
from kvote.report.style import (
    FAINT,
    HIGHLIGHT,
    INK,
    SHAPES,
    algorithm_title,
    index_title,
    new_figure,
    text_colour,
)

# Lines of algorithms must not be taken for clusters, so they have colours of their own.
ALGORITHM_COLOURS = ("#1c2530", "#bb5566", "#4477aa", "#ddaa33", "#228833", "#aa3377", "#999999")
FRAME = "#f0a500"
MOST_WRITTEN_VOTES = 130
NULL_TITLES = {"gaussian": "Against one Gaussian group", "gradient": "Against one even gradient"}


def index_curves(indices: pd.DataFrame, k: int | None = None) -> Figure:
    """Each index against k, one line an algorithm, from indices.tsv. A band marks `k`."""
    names, algorithms = indices["index"].unique(), indices["algorithm"].unique()
    ks = sorted(indices["k"].unique())
    columns = 2 if len(names) in (2, 4) else min(len(names), 3)
    figure = new_figure(0.6 + (2.3 if columns < 3 else 1.9) * math.ceil(len(names) / columns))
    for axes, name in zip(panel_grid(figure, len(names), columns), names, strict=True):
        rows = indices[indices["index"] == name]
        curves = rows.pivot(index="k", columns="algorithm", values="value")
        curves = curves.reindex(index=ks, columns=algorithms).astype(float)
        lines = [
            axes.plot(
                ks,
                curves[algorithm].to_numpy(),
                color=ALGORITHM_COLOURS[i % len(ALGORITHM_COLOURS)],
                marker=SHAPES[i % len(SHAPES)],
                markersize=3.5 if len(ks) < 16 else 2,
                label=algorithm_title(algorithm),
            )[0]
            for i, algorithm in enumerate(algorithms)
        ]
        if k is not None and k in ks:
            axes.axvspan(k - 0.35, k + 0.35, color=HIGHLIGHT, zorder=0)
        better = f" ({CRITERIA[name].better} is better)" if name in CRITERIA else ""
        axes.set_title(index_title(name) + better, size=8)
        axes.set_xticks(thin(ks, 10, k))
        axes.locator_params(axis="y", nbins=4)
        axes.set_xlabel("Number of clusters, k")
    figure.legend(handles=lines, loc="outside upper center", ncols=min(len(lines), 3))
    return figure


def vote_heatmap(
    votes: pd.DataFrame, k: int | None = None, mean_votes: Mapping | None = None
) -> Figure:
    """Every voter's vote for every k, from votes.tsv, with `k` framed.

    `mean_votes` maps k to the mean vote, as in summary.json, and adds a last row.
    """
    voters = pd.MultiIndex.from_frame(votes[["algorithm", "index"]].drop_duplicates())
    grid = votes.pivot(index=["algorithm", "index"], columns="k", values="vote").reindex(voters)
    ks, cells = list(grid.columns), grid.to_numpy(float)
    labels = [f"{algorithm_title(algorithm)} · {index_title(index)}" for algorithm, index in voters]
    if mean_votes:
        means = pd.Series(mean_votes, dtype=float).rename(int).reindex(ks)
        cells, labels = np.vstack([cells, means]), [*labels, "Mean vote"]

    figure = new_figure(0.75 + len(labels) * (0.26 if len(labels) < 13 else 0.17))
    axes = figure.add_subplot()
    mesh = axes.pcolormesh(cells, cmap=colormaps["Blues"].with_extremes(bad=FAINT), ec="w", lw=0.4)
    written = np.isfinite(cells) & (len(ks) <= 16)
    if cells.size > MOST_WRITTEN_VOTES:
        written[: len(voters)] = False
    shades = mesh.to_rgba(cells)
    for row, column in np.argwhere(written):
        text, colour = f"{round(cells[row, column], 2):g}", text_colour(to_hex(shades[row, column]))
        axes.text(column + 0.5, row + 0.53, text, ha="center", va="center", size=7, color=colour)
    if mean_votes:
        axes.axhline(len(voters), color="white", linewidth=3)
    if k in ks:
        frame = Rectangle((ks.index(k), 0), 1, len(labels), fill=False, ec=FRAME, lw=1.8, zorder=3)
        axes.add_patch(frame).set_clip_on(False)
    ticks = thin(ks, 20, k)
    axes.set_xticks([ks.index(tick) + 0.5 for tick in ticks], map(str, ticks))
    axes.set_yticks(np.arange(len(labels)) + 0.5, labels)
    axes.set(ylim=(len(labels), 0), xlabel="Number of clusters, k")
    bare(axes)
    bar = figure.colorbar(mesh, label="Vote", aspect=8 + len(labels), pad=0.02)
    bar.ax.spines[:].set_visible(False)
    return figure


def null_histogram(null: pd.DataFrame) -> Figure:
    """The data's statistic beside those of simulated data without clusters, from null.tsv."""
    figure = new_figure(2.1)
    panels = figure.subplots(1, null["null"].nunique(), squeeze=False, sharey=True)[0]
    for axes, (name, rows) in zip(panels, null.groupby("null"), strict=True):
        observed, simulated = rows["statistic"].iloc[0], rows["statistic"].iloc[1:]
        bins = int(np.clip(len(simulated) ** 0.5 * 1.5, 5, 30))
        counts, edges = np.histogram(simulated, bins=bins)
        axes.stairs(counts, edges, fill=True, color="#9aa5b1", label="Simulated, without clusters")
        axes.axvline(observed, color=INK, linewidth=1.8, label="This dataset")
        axes.set(xlabel="Test statistic", title=NULL_TITLES[name])
        axes.locator_params(axis="y", nbins=4, integer=True)
    panels[0].set_ylabel("Simulated datasets")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure

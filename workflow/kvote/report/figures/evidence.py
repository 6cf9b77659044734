"""The evidence for k: the test against no clusters, the vote, its indices, and resampling."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle, islice, pairwise

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex, to_rgba_array
from numpy.typing import NDArray

from kvote.geometry.graph import principal_coordinates
from kvote.indices.scores import CRITERIA
from kvote.report.html import algorithm_title, index_title
from kvote.report.levels import Partition
from kvote.report.style import (
    EDGE,
    FAINT,
    HIGHLIGHT,
    INK,
    LINE,
    SHAPES,
    WIDTH,
    Drawing,
    text_colour,
    widest,
)

# Lines of algorithms must not be taken for clusters, so they have colours of their own.
ALGORITHM_COLOURS = ("#1c2530", "#bb5566", "#4477aa", "#ddaa33", "#228833", "#aa3377", "#999999")
FRAME, SIMULATED = "#f0a500", "#9aa5b1"
MAX_LABELLED_COLUMNS = 16  # columns of votes that have room for numbers
BLUES = colormaps["Blues"].with_extremes(bad=FAINT)
GREYS = colormaps["Greys"].resampled(21).with_extremes(bad="#f3e3d3")


def _tick_values(ks: Sequence[int], most: int, keep: int | None) -> list[int]:
    """At most `most` evenly spaced values for ticks, with `keep` among them if it is in `ks`."""
    step = math.ceil(len(ks) / most)
    return list(ks[ks.index(keep) % step if keep in ks else 0 :: step])


def null_histogram(null: pd.DataFrame) -> Drawing:
    """The data's statistic beside those of simulated data without clusters, from null.tsv."""
    figure, observed, simulated = Drawing(), null["statistic"].iloc[0], null["statistic"].iloc[1:]
    axes = figure.plot(1.2, left=0.2)
    counts, edges = np.histogram(simulated, int(np.clip(len(simulated) ** 0.5 * 1.5, 5, 30)))
    axes.fill(edges.repeat(2), np.r_[0, counts.repeat(2), 0], color=SIMULATED, linewidth=0.5)
    axes.axvline(observed, color=INK, linewidth=1.8)
    axes.set(xlabel="Depth of the valleys between the clusters", yticks=[], ylim=(0, None))
    axes.spines["left"].set_visible(False)
    figure.key("", {"Simulated data without clusters": SIMULATED, "This dataset": INK})
    return figure


def index_curves(indices: pd.DataFrame, k: int | None = None) -> Drawing:
    """Each index against k, one line an algorithm, from indices.tsv. A band marks `k`."""
    names, algorithms = indices["index"].unique(), indices["algorithm"].unique()
    ks = sorted(indices["k"].unique())
    values = indices.pivot(index="k", columns=["index", "algorithm"], values="value")
    values = values.reindex(ks, columns=pd.MultiIndex.from_product([names, algorithms]))
    curves = values.to_numpy(float).T.reshape(len(names), len(algorithms), len(ks))
    colours = dict(zip(map(algorithm_title, algorithms), cycle(ALGORITHM_COLOURS)))
    marks: list[dict] = [{"marker": shape} for shape in islice(cycle(SHAPES), len(algorithms))]
    columns = 2 if len(names) in (2, 4) else min(len(names), 3)
    figure, width = Drawing(), (WIDTH - EDGE) / columns
    for position, name in enumerate(names):
        if not position % columns:
            top = figure.extend(1.95) + 0.32
        left = position % columns * width
        axes = figure.panel(left + 0.5, top, left + width - 0.05, 1.2)
        better = f"\n({CRITERIA[name].better} is better)"
        figure.write(left + 0.5, top - 0.17, index_title(name) + better, 7.5)
        for curve, colour, mark in zip(curves[position], colours.values(), marks, strict=True):
            axes.plot(ks, curve, color=colour, markersize=3 if len(ks) < 16 else 1.5, **mark)
        if k is not None and k in ks:
            axes.axvspan(k - 0.35, k + 0.35, color=HIGHLIGHT, zorder=0)
        axes.set(xticks=_tick_values(ks, 5, k), xlabel="k")
        axes.locator_params(axis="y", nbins=3)
    figure.key("Algorithm", colours, marks)
    if k in ks:
        figure.footnote(f"The band marks the best split, k = {k}.")
    return figure


def vote_heatmap(votes: pd.DataFrame, k: int | None, mean_votes: Mapping[str, float]) -> Drawing:
    """Every voter's vote for every k, from votes.tsv, with `k` framed.

    Each voter's highest vote is written out, as is the last row, of the mean votes.
    """
    is_soft = "log_k" in votes
    if is_soft:  # most of its many values of k get next to nothing
        votes = votes[votes["k"] <= max(10, k or 0, *votes.loc[votes["vote"] > 0.01, "k"])]
    voters = pd.MultiIndex.from_frame(votes[["algorithm", "index"]].drop_duplicates())
    grid = (
        votes.groupby(["algorithm", "index", "k"])["vote"]
        .sum(min_count=1)
        .unstack()
        .reindex(voters)
    )
    ks = list(grid.columns)
    means = [mean_votes.get(str(column), np.nan) for column in ks]
    cells = np.vstack([grid.to_numpy(float), means])
    labels = [f"{algorithm_title(algorithm)} · {index_title(index)}" for algorithm, index in voters]
    labels.append("Share of the vote" if is_soft else "Mean vote")

    figure, step = Drawing(), 0.2 if len(labels) <= 16 else LINE
    xs = np.linspace(EDGE + widest(labels) + 0.12, WIDTH - EDGE, len(ks) + 1)
    ys = figure.extend(step * len(labels) + 0.06) + step * np.arange(len(labels))
    ys[-1] += 0.06
    middles, highest = (xs[1:] + xs[:-1]) / 2, np.nan_to_num(cells).max(axis=1, keepdims=True)
    shades = BLUES(cells / (highest.max() or 1))
    boxes = [(a, y, b, y + step) for y in ys for a, b in pairwise(xs)]
    figure.boxes(boxes, shades.reshape(-1, 4), edgecolors="white", linewidths=0.5)
    for y, label in zip(ys, labels, strict=True):
        figure.write(xs[0] - 0.08, y + step / 2, label, ha="right")
    written = (cells == highest) & (highest > 0.005 * is_soft)
    written[-1] = np.isfinite(cells[-1])
    for row, column in np.argwhere(written & (len(ks) <= MAX_LABELLED_COLUMNS)):
        text, ink = f"{round(cells[row, column], 2):g}", text_colour(to_hex(shades[row, column]))
        figure.write(middles[column], ys[row] + step * 0.55, text, ha="center", color=ink)
    below = figure.extend(0.22) + 0.12
    figure.write(xs[0] - 0.08, below, "Number of clusters, k", ha="right")
    for tick in _tick_values(ks, 20, k):
        figure.write(middles[ks.index(tick)], below, str(tick), ha="center")
    if k in ks:
        frame = xs[ks.index(k)], ys[0], xs[ks.index(k) + 1], ys[-1] + step
        figure.boxes([frame], "none", edgecolors=FRAME, linewidths=1.8)
        figure.footnote(f"The frame marks the best split, k = {k}.")
    return figure


def consensus_heatmaps(consensus: pd.DataFrame, partitions: Mapping[int, Partition]) -> Drawing:
    """The matrix of each k of consensus.tsv, sorted by cluster, under a strip of the clusters."""
    by_k = {k: rows for k, rows in consensus.groupby("k") if k in partitions}
    columns = max(3, min(len(by_k), 5 if len(by_k) <= 15 else 7))
    figure, step = Drawing(), (WIDTH - EDGE) / columns
    side, height = step - EDGE, math.ceil(len(by_k) / columns) * (step + 0.22)
    top = figure.extend(height)
    # One set of axes holds every panel, which is several times faster than axes for each.
    axes = figure.panel(0, top, WIDTH, height)
    axes.set_axis_off()
    frames = []
    for position, (k, rows) in enumerate(by_k.items()):
        matrix = rows.iloc[:, 2 : 2 + len(rows)].to_numpy(float)
        labels = partitions[k].labels[rows["sample"]].to_numpy()
        order = np.concatenate([_order_by_pc1(matrix, labels == c) for c in np.unique(labels)])
        strip = to_rgba_array([partitions[k].colours[label] for label in labels[order]]) * 255
        body = GREYS(matrix[np.ix_(order, order)] * 0.9, bytes=True)
        picture = np.vstack([[strip.astype(np.uint8)] * math.ceil(len(order) / 16), body])
        x, y = EDGE + position % columns * step, top + position // columns * (step + 0.22) + LINE
        frames.append((x, y, x + side, y + side * 1.06))
        axes.imshow(picture, extent=(x, x + side, y + side * 1.06, y), aspect="auto")
        figure.write(x, y - 0.08, f"k = {k}")
    axes.set(xlim=(0, WIDTH), ylim=(top + height, top))
    figure.boxes(frames, "none", edgecolors=FAINT, linewidths=0.4)
    scale = {"Seldom": 0.15, "Half the time": 0.5, "Always": 1}
    legend = {name: to_hex(GREYS(share * 0.9)) for name, share in scale.items()}
    figure.key("Clustered together", legend)
    return figure


def _order_by_pc1(matrix: NDArray, chosen: NDArray) -> NDArray:
    """The chosen rows in the order of their first component, so that subgroups show as blocks."""
    along = principal_coordinates(np.nan_to_num(matrix[chosen]))[:, 0]
    return np.flatnonzero(chosen)[np.argsort(along.round(6), kind="stable")]


def consensus_cdfs(cdf: pd.DataFrame, k: int) -> Drawing:
    """The cumulative distribution of consensus values at each k, from consensus_cdf.tsv."""
    figure, curves = Drawing(), cdf.groupby("k")
    axes, colours = figure.plot(2.1), {}
    shades = colormaps["viridis"](np.linspace(0.15, 0.92, curves.ngroups))
    for shade, (shown, curve) in zip(shades, curves, strict=True):
        colours[str(shown)] = colour = INK if shown == k else to_hex(shade)
        width, layer = (2.4, 3) if shown == k else (1.2, 2)
        axes.plot(curve["consensus"], curve["share"], color=colour, lw=width, zorder=layer)
    axes.set(xlim=(0, 1), ylim=(0, 1.02), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    axes.set(xlabel="Consensus", ylabel="Cumulative share of pairs")
    figure.key("k", colours)
    return figure

"""Figures of the samples: principal components, silhouettes, and how clusters split with k."""

from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection
from numpy.typing import NDArray

from kvote.report.levels import Partition
from kvote.report.style import INK, MUTED, SHAPES, Drawing, shorten, text_colour

LABEL_GRID = (18, 12)  # columns and rows of candidate positions for the clusters' labels
MARGIN = 0.07  # of the plot's width, on each side of its points
BAR_HALF_WIDTH = 0.0035  # half the width of a cluster's bar, as a share of the figure's
GAPS = 0.35  # the height of all gaps at the largest k, as a share of the samples
RIBBON_X = np.linspace(0, 1, 10)
RIBBON_Y = RIBBON_X**2 * (3 - 2 * RIBBON_X)


def axis_names(shares: list[float]) -> list[str]:
    """Titles of the principal components, given their shares of the variance."""
    return [f"Component {i} ({share:.0%} of variance)" for i, share in enumerate(shares, 1)]


def map_points(components: pd.DataFrame) -> pd.DataFrame:
    """The first two components, rescaled to lie between 0 and 1 with a margin."""
    points = components.set_index("sample")[["pc1", "pc2"]]
    shares = ((points - points.min()) / (points.max() - points.min())).fillna(0.5)
    return MARGIN + shares * (1 - 2 * MARGIN)


def label_places(points: pd.DataFrame, labels: pd.Series) -> dict[int, list[float]]:
    """For each cluster, the x and y of a free spot for its label, then of its nearest member."""
    xy, clusters = points.to_numpy(), labels.reindex(points.index).to_numpy()
    axes = [(np.arange(count) + 0.5) / count for count in LABEL_GRID]
    spots = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 2)
    # A point occupies every grid cell that its marker overlaps.
    corners = np.vstack([xy + np.array([x, y]) for x in (-0.012, 0.012) for y in (-0.018, 0.018)])
    occupancy = np.histogramdd(corners, LABEL_GRID, [(0, 1)] * 2)[0].ravel()
    cost, places = 5.0 * (occupancy > 0) + np.log1p(occupancy), {}
    for cluster in np.unique(clusters).tolist():
        members = xy[clusters == cluster]
        away = np.linalg.norm((spots - np.median(members, axis=0)) * LABEL_GRID, axis=1)
        best = (cost + away).argmin()
        cost[best] = np.inf
        nearest = members[np.linalg.norm((members - spots[best]) * LABEL_GRID, axis=1).argmin()]
        places[cluster] = [*spots[best].tolist(), *nearest.tolist()]
    return places


def _cluster_key(figure: Drawing, partition: Partition, title: str, marks: list[dict]) -> None:
    sizes = partition.labels.value_counts()
    colours = {
        f"{shorten(partition.title(cluster), 40)} (n = {sizes[cluster]:,})": colour
        for cluster, colour in partition.colours.items()
    }
    figure.key(title, colours, marks)


def components_plot(components: pd.DataFrame, partition: Partition, shares: list[float]) -> Drawing:
    """Samples on the first two components, from components.tsv."""
    figure = Drawing()
    axes, xy = figure.plot(3.6), components[["pc1", "pc2"]].to_numpy()
    clusters = partition.labels[components["sample"]].to_numpy()
    size, marks = float(np.clip(18 / len(xy) ** 0.25, 1.5, 6)), []
    for cluster, colour in partition.colours.items():
        shape = SHAPES[(cluster - 1) % len(SHAPES)]
        mark: dict = {"marker": shape, "linestyle": "", "mec": "white"}
        axes.plot(*xy[clusters == cluster].T, c=colour, ms=size, mew=0.4 * (size > 3), **mark)
        marks.append(mark | {"markersize": 6})
    room = np.where(np.ptp(xy, axis=0), np.ptp(xy, axis=0), 1) * MARGIN / (1 - 2 * MARGIN)
    low, high = xy.min(axis=0) - room, xy.max(axis=0) + room
    across, up = axis_names(shares)
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xlabel=across, ylabel=up)
    if len(partition.colours) > 1:
        places, within = label_places(map_points(components), partition.labels), axes.transAxes
        leaders = np.array([[*ends, np.nan, np.nan] for ends in places.values()]).reshape(-1, 2)
        axes.plot(*leaders.T, color=MUTED, linewidth=0.5, transform=within, zorder=1)
        for cluster, (x, y, *_) in places.items():
            box: dict = {"boxstyle": "square,pad=0.3", "fc": partition.colours[cluster], "lw": 0}
            style = {"ha": "center", "va": "center", "color": text_colour(box["fc"])}
            axes.text(x, y, str(cluster), style, transform=within, bbox=box)
        _cluster_key(figure, partition, "Cluster", marks)
    return figure


def silhouette_plot(silhouettes: pd.Series, partition: Partition) -> Drawing:
    """Each sample's silhouette width, by cluster."""
    figure = Drawing()
    axes, n = figure.plot(1.7), len(silhouettes)
    start, middles, shapes = 0.0, {}, []
    for cluster, widths in silhouettes.groupby(partition.labels[silhouettes.index]):
        # A tiny cluster gets blank room on both sides, so that its number stays readable.
        room = max(len(widths), n / 45) + n * 0.008
        edges = start + (room - len(widths)) / 2 + np.arange(len(widths) + 1)
        heights = np.sort(widths.to_numpy())[::-1]
        shapes.append(np.column_stack([edges.repeat(2), np.r_[0, heights.repeat(2), 0]]))
        middles[cluster] = start + room / 2
        start += room
    colours = [partition.colours[cluster] for cluster in middles]
    axes.add_collection(PolyCollection(shapes, color=colours, lw=0.3))
    axes.axhline(mean := silhouettes.mean(), color=INK, linewidth=0.7, linestyle=(0, (4, 3)))
    axes.autoscale_view()
    for cluster, middle in middles.items():
        place = axes.get_xaxis_transform()
        axes.text(middle, -0.03, str(cluster), transform=place, ha="center", va="top", size=6.5)
    axes.set(xlim=(0, start), xticks=[], ylabel="Silhouette width")
    total = len(partition.labels)
    shown = f"{n:,} of {total:,} samples" if n < total else "Samples"
    axes.set_xlabel(f"{shown}, by cluster. The dashed line is the mean, {mean:.2f}.")
    axes.spines["bottom"].set_visible(False)
    return figure


def splits_plot(splits: pd.DataFrame, partition: Partition) -> Drawing:
    """Bars are the clusters of `splits` (samples x k); ribbons carry samples from k to k.

    Ribbons have the colour of the samples' cluster in `partition`.
    """
    labels = np.column_stack([np.ones(len(splits), int), splits.to_numpy(int)])
    ks, final = [1, *splits.columns], partition.labels.to_numpy(int)
    tops = cluster_tops(labels, final)
    heights = pd.Series(tops.mean(axis=1)).groupby(final).mean()
    half = BAR_HALF_WIDTH * len(ks)
    bars, ribbons, colours = [], [], []
    for x, top in enumerate(tops.T):
        for start, size in zip(*np.unique(top, return_counts=True), strict=True):
            left, right, end = x - half, x + half, start + size
            bars.append([(left, start), (right, start), (right, end), (left, end)])
    for x, (before, after) in enumerate(pairwise(tops.T)):
        flows, sizes = np.unique(np.c_[before, after, final], axis=0, return_counts=True)
        rank = heights[flows[:, 2]].to_numpy()
        leaves = _stack(flows[:, 0], rank, flows[:, 1], sizes)
        arrives = _stack(flows[:, 1], rank, flows[:, 0], sizes)
        across = x + half + RIBBON_X * (1 - 2 * half)
        for start, end, size in zip(leaves, arrives, sizes, strict=True):
            edge = np.column_stack([across, start + (end - start) * RIBBON_Y])
            ribbons.append(np.vstack([edge, edge[::-1] + np.array([0, size])]))
        colours += [partition.colours[cluster] for cluster in flows[:, 2]]

    figure = Drawing()
    axes = figure.plot(2.5 if len(ks) <= 14 else 3.9, left=0.2)
    axes.add_collection(PolyCollection(ribbons, facecolors=colours, linewidths=0, alpha=0.85))
    axes.add_collection(PolyCollection(bars, facecolors=INK, linewidths=0))
    axes.margins(y=0.01)
    axes.autoscale_view()
    ticks = range(0, len(ks), -(-len(ks) // 20))
    axes.set_xticks(ticks, [str(ks[tick]) for tick in ticks])
    axes.set(xlim=(-0.1, len(ks) - 0.9), xlabel="Number of clusters, k", yticks=[])
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    if (k := len(partition.colours)) > 1:
        _cluster_key(figure, partition, f"Cluster at k = {k}", [])
    return figure


def cluster_tops(labels: NDArray[np.int64], final: NDArray[np.int64]) -> NDArray[np.float64]:
    """For each sample and k, where its cluster's bar starts.

    Bars are sorted by where their members stood at the previous k, which keeps crossings few.
    """
    n = len(labels)
    gap = GAPS * n / labels.max()
    tops, previous = np.empty(labels.shape), pd.Series(np.zeros(n))
    for x, column in enumerate(labels.T):
        members = (previous + final * 1e-6).groupby(column)
        sizes = members.size()[members.mean().sort_values(kind="stable").index]
        starts = (sizes + gap).cumsum() - sizes - gap * (len(sizes) + 1) / 2
        tops[:, x] = starts[column]
        previous = pd.Series(tops[:, x] + sizes[column].to_numpy() / 2)
    return tops


def _stack(bar: NDArray, rank: NDArray, other: NDArray, sizes: NDArray) -> NDArray[np.float64]:
    """Where each ribbon meets its bar, stacked by colour (`rank`) and then by its other end."""
    order = np.lexsort([other, rank, bar])
    stacked = pd.Series(sizes[order]).groupby(bar[order]).cumsum().to_numpy()
    return bar + stacked[np.argsort(order)] - sizes

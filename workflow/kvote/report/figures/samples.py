"""Where the samples lie: components, silhouettes, and how they regroup as k grows."""

from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray

from kvote.report.figures.parts import bare, thin
from kvote.report.style import INK, MUTED, SHAPES, cluster_colour, new_figure

MOST_VECTOR_POINTS = 2_000
MOST_TOLD_BY_COLOUR = 8
BAR = 0.0035  # half the width of a cluster's bar, as a share of the figure's
GAPS = 0.35  # the height of all gaps at the largest k, as a share of the samples
ALONG = np.linspace(0, 1, 14)
EASED = ALONG**2 * (3 - 2 * ALONG)


def axis_names(shares: list[float]) -> list[str]:
    """Titles of the principal components, given their shares of the variance."""
    return [f"Component {i} ({share:.0%} of variance)" for i, share in enumerate(shares, 1)]


def components_plot(components: pd.DataFrame, clusters: pd.Series, shares: list[float]) -> Figure:
    """Samples on the first two components, from components.tsv. `clusters` is indexed by sample."""
    figure = new_figure(4.2)
    axes = figure.add_subplot()
    k, n = clusters.nunique(), len(components)
    area = float(np.clip(260 / n**0.5, 2.5, 40))
    for cluster, points in components.groupby(components["sample"].map(clusters)):
        axes.scatter(
            points["pc1"],
            points["pc2"],
            s=area,
            color=cluster_colour(cluster),
            marker=SHAPES[(cluster - 1) % len(SHAPES)],
            edgecolors="white",
            linewidths=0.4 if area > 10 else 0,
            rasterized=n > MOST_VECTOR_POINTS,
            label=f"{cluster} ({len(points):,})",
        )
    if k > MOST_TOLD_BY_COLOUR:
        _number_clusters(axes, components.set_index("sample"), clusters)
    across, up = axis_names(shares)
    axes.set(xlabel=across, ylabel=up)
    axes.locator_params(nbins=5)
    figure.legend(
        title="Cluster (samples)",
        loc="outside right upper",
        ncols=-(-k // 20),
        markerscale=(30 / area) ** 0.5,
        handletextpad=0.2,
        columnspacing=0.6,
    )
    return figure


def _number_clusters(axes: Axes, points: pd.DataFrame, clusters: pd.Series) -> None:
    """Write each cluster's number at its centre, unless another's would overlap it."""
    centres = points.groupby(clusters).median()
    scaled = (centres / (points.max() - points.min())).to_numpy()
    neighbours = (np.abs(scaled[:, None] - scaled).max(axis=2) < 0.03).sum(axis=1)
    box = {"boxstyle": "round,pad=0.12", "fc": "white", "ec": "none", "alpha": 0.75}
    for cluster, x, y in centres[neighbours <= 1].itertuples():
        axes.text(x, y, str(cluster), ha="center", va="center", size=6.5, bbox=box)


def silhouette_plot(silhouettes: pd.Series, clusters: pd.Series) -> Figure:
    """Each sample's silhouette width, by cluster. Both series are indexed by sample."""
    figure = new_figure(2.4)
    axes = figure.add_subplot()
    k, n = clusters.nunique(), len(clusters)
    start, middles = 0.0, {}
    for cluster, widths in silhouettes.groupby(clusters):
        # A tiny cluster gets blank room on both sides, so that its number stays readable.
        room = max(len(widths), n / 45) + n * 0.008
        edges = start + (room - len(widths)) / 2 + np.arange(len(widths) + 1)
        heights = np.sort(widths.to_numpy())[::-1]
        colour = cluster_colour(cluster)
        axes.fill_between(edges, np.r_[heights, heights[-1]], step="post", color=colour, lw=0.3)
        middles[str(cluster)] = start + room / 2
        start += room
    mean = silhouettes.mean()
    line = axes.axhline(mean, color=INK, lw=0.7, ls=(0, (4, 3)), label=f"Mean {mean:.2f}")
    axes.axhline(0, color=MUTED, linewidth=0.6)
    axes.set_xticks(list(middles.values()), list(middles), size=7 if k <= 20 else 6)
    axes.set(xlim=(0, start), xlabel="Samples, by cluster", ylabel="Silhouette width")
    axes.locator_params(axis="y", nbins=5)
    axes.tick_params(axis="x", length=0)
    axes.spines["bottom"].set_visible(False)
    axes.legend(handles=[line], loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    return figure


def splits_plot(splits: pd.DataFrame, clusters: pd.Series, k: int) -> Figure:
    """Bars are the clusters of `splits` (samples x k); ribbons carry samples from k to k.

    Ribbons have the colour of the samples' reported cluster.
    """
    splits = splits.drop(columns=1, errors="ignore")
    labels = np.column_stack([np.ones(len(splits), int), splits.to_numpy(int)])
    ks, final = [1, *splits.columns], clusters[splits.index].to_numpy(int)
    tops = cluster_tops(labels, final)
    heights = pd.Series(tops.mean(axis=1)).groupby(final).mean()
    half = BAR * len(ks)
    bars, ribbons, colours = [], [], []
    for x, top in enumerate(tops.T):
        for start, size in zip(*np.unique(top, return_counts=True), strict=True):
            left, right, end = x - half, x + half, start + size
            bars.append([(left, start), (right, start), (right, end), (left, end)])
    for x, (before, after) in enumerate(pairwise(tops.T)):
        flows, sizes = np.unique(
            np.column_stack([before, after, final]), axis=0, return_counts=True
        )
        rank = heights[flows[:, 2]].to_numpy()
        leaves = _stack(flows[:, 0], rank, flows[:, 1], sizes)
        arrives = _stack(flows[:, 1], rank, flows[:, 0], sizes)
        across = x + half + ALONG * (1 - 2 * half)
        for start, end, size in zip(leaves, arrives, sizes, strict=True):
            edge = np.column_stack([across, start + (end - start) * EASED])
            ribbons.append(np.vstack([edge, edge[::-1] + np.array([0, size])]))
        colours += [cluster_colour(cluster) for cluster in flows[:, 2]]

    figure = new_figure(3.2 if len(ks) <= 14 else 4.6)
    axes = figure.add_subplot()
    axes.add_collection(PolyCollection(ribbons, facecolors=colours, linewidths=0, alpha=0.85))
    axes.add_collection(PolyCollection(bars, facecolors=INK, linewidths=0))
    axes.autoscale_view()
    ticks = thin(ks, 20, k)
    axes.set_xticks([ks.index(tick) for tick in ticks], map(str, ticks))
    axes.set(
        xlim=(-0.2, len(ks) - 0.8), xlabel="Number of clusters, k", yticks=[], ylabel="Samples"
    )
    axes.margins(y=0.01)
    axes.invert_yaxis()
    bare(axes)
    if k > 1:
        key = [Patch(fc=cluster_colour(c), label=str(c)) for c in np.unique(final)]
        title, columns = f"Cluster\nat k = {k}", -(-len(key) // 18)
        figure.legend(
            handles=key, title=title, loc="outside right upper", ncols=columns, handlelength=1
        )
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

"""How the samples regroup as k grows."""

from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray

from kvote.report.figures.parts import bare, thin
from kvote.report.palette import INK, cluster_colour
from kvote.report.style import new_figure

BAR = 0.0035  # half the width of a cluster's bar, as a share of the figure's
GAPS = 0.35  # the height of all gaps at the largest k, as a share of the samples
ALONG = np.linspace(0, 1, 14)
EASED = ALONG**2 * (3 - 2 * ALONG)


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

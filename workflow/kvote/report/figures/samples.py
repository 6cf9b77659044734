"""Where the samples lie and how well they fit their clusters."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kvote.report.palette import INK, MUTED, SHAPES, cluster_colour
from kvote.report.style import new_figure

MOST_VECTOR_POINTS = 2_000
MOST_TOLD_BY_COLOUR = 8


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

"""How often samples cluster together under resampling."""

import math

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.figure import Figure
from numpy.typing import NDArray

from kvote.geometry.graph import principal_coordinates
from kvote.report.style import FAINT, INK, MISSING, WIDTH, cluster_colour, new_figure

SHADES = colormaps["Greys"].with_extremes(bad="#f3e3d3")


def consensus_pictures(consensus: pd.DataFrame, splits: pd.DataFrame) -> dict[int, NDArray]:
    """For each k of consensus.tsv, an RGBA image of the matrix under a strip of its clusters.

    Samples are sorted by their cluster in `splits` (samples x k).
    """
    if consensus.empty:
        return {}
    pictures = {}
    for k, rows in consensus[consensus["k"].isin(splits.columns)].groupby("k"):
        matrix = rows.iloc[:, 2 : 2 + len(rows)].to_numpy(float)
        labels = splits[k].reindex(rows["sample"]).to_numpy()
        order = np.concatenate([_alike_together(matrix, labels == c) for c in np.unique(labels)])
        zoom = math.ceil(100 / len(order))
        strip = to_rgba_array([cluster_colour(label) for label in labels[order]]).repeat(zoom, 0)
        body = SHADES(matrix[np.ix_(order, order)] * 0.9).repeat(zoom, 0).repeat(zoom, 1)
        gap = to_rgba_array([MISSING] * len(strip))
        head = [strip] * (len(strip) // 16) + [gap] * (len(strip) // 70)
        pictures[int(k)] = (np.vstack([head, body]) * 255).round().astype(np.uint8)
    return pictures


def _alike_together(matrix: NDArray, chosen: NDArray) -> NDArray:
    """The chosen rows in the order of their first component, so that subgroups show as blocks."""
    along = principal_coordinates(np.nan_to_num(matrix[chosen]))[:, 0]
    return np.flatnonzero(chosen)[np.argsort(along.round(6), kind="stable")]


def consensus_heatmaps(pictures: dict[int, NDArray], k: int) -> Figure:
    """All of `consensus_pictures` side by side, with the title of `k` in bold."""
    columns = min(len(pictures), 5 if len(pictures) <= 15 else 7)
    rows = math.ceil(len(pictures) / columns)
    figure = new_figure(0.1 + rows * min(8.3 / columns, 3.4), min(WIDTH, 1.4 + 2.6 * columns))
    axes = figure.add_subplot()
    # One set of axes holds every panel, which is several times faster than axes for each.
    for i, (shown, picture) in enumerate(pictures.items()):
        left, top = i % columns * 1.1, i // columns * 1.36
        axes.imshow(picture, extent=(left, left + 1, top + 1.08, top))
        right, bottom = left + 1, top + 1.08
        axes.plot([left, left, right, right], [top, bottom, bottom, top], color=FAINT, lw=0.4)
        axes.text(left, top - 0.05, f"k = {shown}", weight="bold" if shown == k else "normal")
    axes.set(xlim=(-0.02, columns * 1.1 - 0.08), ylim=(rows * 1.36 - 0.26, -0.2))
    axes.set_axis_off()
    scale = ScalarMappable(Normalize(0, 1 / 0.9), SHADES)
    bar = figure.colorbar(scale, ax=axes, shrink=min(0.8, 1.2 / rows), pad=0.02, ticks=[0, 0.5, 1])
    bar.ax.set(ylim=(0, 1), ylabel="Consensus")
    return figure


def consensus_cdfs(cdf: pd.DataFrame, k: int) -> Figure:
    """The cumulative distribution of consensus values at each k, from consensus_cdf.tsv."""
    figure = new_figure(3)
    axes = figure.add_subplot()
    curves = cdf.groupby("k")
    shades = colormaps["viridis"](np.linspace(0.15, 0.92, curves.ngroups))
    for shade, (shown, curve) in zip(shades, curves, strict=True):
        style = {"color": INK, "linewidth": 2.4, "zorder": 3} if shown == k else {"color": shade}
        axes.plot(curve["consensus"], curve["share"], label=str(shown), **style)
    axes.set(xlim=(0, 1), ylim=(0, 1.02), xlabel="Consensus", ylabel="Cumulative share of pairs")
    figure.legend(title="k", loc="outside right upper", ncols=-(-curves.ngroups // 13))
    return figure

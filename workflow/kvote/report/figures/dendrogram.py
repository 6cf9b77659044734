"""Dendrograms, from tree.tsv."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation, blended_transform_factory
from numpy.typing import NDArray

from kvote.report.figures.parts import name_samples, paint_clusters, paint_strip, swatches
from kvote.report.style import MUTED, category_colours, cluster_colour, new_figure, shorten

STRIP_INCHES = 0.13


def dendrogram(
    tree: pd.DataFrame,
    clusters: pd.Series | None = None,
    classes: pd.Series | None = None,
    linkage: str = "",
) -> Figure:
    """The tree as a figure of its own, with sample ids if they fit."""
    figure = new_figure(4)
    axes = figure.add_subplot()
    draw_dendrogram(axes, tree, clusters, classes, ids=True)
    axes.set_ylabel(f"{linkage.capitalize()} linkage height" if linkage else "Height")
    return figure


def draw_dendrogram(
    axes: Axes,
    tree: pd.DataFrame,
    clusters: pd.Series | None = None,
    classes: pd.Series | None = None,
    *,
    cut: int | None = None,
    ids: bool = False,
) -> None:
    """Draw the tree on `axes`, with strips of `clusters` and `classes` (by sample) beneath.

    A branch within one cluster takes its colour. `cut` draws a line where the tree has that many
    branches, and `ids` names the samples if they fit.
    """
    children = tree[["left", "right"]].dropna().to_numpy(int)
    n, height = len(children) + 1, tree["height"].to_numpy(float)
    x = node_positions(children, tree["size"].to_numpy(int))
    samples = tree["sample"].iloc[np.argsort(x[:n])]

    owner = np.zeros(len(tree), int)
    if clusters is not None:
        owner[:n] = tree["sample"].iloc[:n].map(clusters).fillna(0)
    for node, (left, right) in enumerate(children, n):
        owner[node] = owner[left] if owner[left] == owner[right] else 0
    child, parent = children.ravel(), np.repeat(np.arange(n, len(tree)), 2)
    elbows = np.stack([x[[child, child, parent]].T, height[[child, parent, parent]].T], axis=-1)
    colours = [cluster_colour(cluster) if cluster else MUTED for cluster in owner[child]]
    widths = np.clip(9 * (tree["size"].to_numpy()[child] / n) ** 0.5, 0.25, 1)
    axes.add_collection(LineCollection(list(elbows), colors=colours, linewidths=widths))
    if cut is not None and 1 < cut <= n:
        axes.axhline(height[-cut:][:2].mean(), color=MUTED, linestyle=(0, (4, 3)), linewidth=0.7)
    axes.set(xlim=(0, n), ylim=(0, height.max() * 1.03 or 1), xticks=[], ylabel="Height")
    axes.locator_params(axis="y", nbins=4)
    axes.spines["bottom"].set_visible(False)

    lowest = axes
    if clusters is not None:
        lowest = _strip_beneath(axes)
        paint_clusters(lowest, samples.map(clusters))
    if classes is not None:
        lowest, known = _strip_beneath(axes), samples.map(classes)
        key = category_colours(known.dropna())
        paint_strip(lowest, known, key, "Class")
        axes.legend(
            handles=swatches(key),
            title=shorten(classes.name or "Class", 20),
            alignment="left",
            loc="upper left",
            bbox_to_anchor=(1, 1),
            ncols=1 if len(key) <= 18 else 2,
            fontsize=7.5 if len(key) <= 12 else 6,
            handlelength=1,
        ).set_visible(0 < len(key) <= 44)
    if ids:
        name_samples(lowest, list(samples))


def node_positions(children: NDArray[np.int64], sizes: NDArray[np.int64]) -> NDArray[np.float64]:
    """Each node's place along the axis. The leaves fall at 0.5, 1.5 and so on."""
    n = len(children) + 1
    x = np.full(len(sizes), 0.5)
    for node in reversed(range(n, len(sizes))):  # downwards: the place of each node's first leaf
        left, right = children[node - n]
        x[left], x[right] = x[node], x[node] + sizes[left]
    for node, (left, right) in enumerate(children, n):  # upwards: a merge lies between its parts
        x[node] = (x[left] + x[right]) / 2
    return x


def _strip_beneath(axes: Axes) -> Axes:
    """New axes of a fixed height below `axes` and any earlier strips."""
    corner = ScaledTranslation(0, 0, axes.transAxes)  # type: ignore[arg-type]
    place = blended_transform_factory(axes.transAxes, axes.figure.dpi_scale_trans + corner)
    bottom = -(len(axes.child_axes) + 1) * (STRIP_INCHES + 0.03) - 0.02
    return axes.inset_axes((0, bottom, 1, STRIP_INCHES), transform=place)

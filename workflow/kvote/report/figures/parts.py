"""Pieces that several figures share."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from kvote.report.style import MISSING, cluster_colour, shorten, text_colour

MOST_NAMED_SAMPLES = 64


def panel_grid(figure: Figure, count: int, columns: int) -> list[Axes]:
    """`count` panels, filling rows of `columns`."""
    grid = figure.add_gridspec(math.ceil(count / columns), columns)
    return [figure.add_subplot(grid[i]) for i in range(count)]


def thin(ks: Sequence[int], most: int, keep: int | None = None) -> list[int]:
    """At most `most` evenly spaced values for ticks, with `keep` among them if it is in `ks`."""
    step = math.ceil(len(ks) / most)
    return list(ks[ks.index(keep) % step if keep in ks else 0 :: step])


def bare(axes: Axes) -> None:
    """Remove the frame and the tick marks, but not the labels."""
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)


def paint_strip(axes: Axes, labels: pd.Series, colours: Mapping, name: str) -> None:
    """Fill `axes` with a band of colour, sample i spanning i to i + 1, named on the left."""
    band = to_rgba_array([colours.get(label, MISSING) for label in labels])
    axes.imshow(band[None], aspect="auto", extent=(0, len(labels), 0, 1))
    axes.set_xticks([])
    axes.set_yticks([0.5], [shorten(name, 18)])
    bare(axes)


def paint_clusters(axes: Axes, clusters: pd.Series) -> None:
    """A strip of clusters, with the number on each cluster's longest run if it fits."""
    colours = {cluster: cluster_colour(cluster) for cluster in clusters.dropna().unique()}
    paint_strip(axes, clusters, colours, "Cluster")
    values = clusters.to_numpy()
    starts = np.flatnonzero(np.r_[True, values[1:] != values[:-1]])
    runs = pd.DataFrame({"start": starts, "length": np.diff(starts, append=len(values))})
    runs["cluster"] = values[starts]
    longest = runs.dropna().sort_values("length", kind="stable").groupby("cluster").tail(1)
    for start, length, cluster in longest.itertuples(index=False):
        number = str(int(cluster))
        if length / len(values) > 0.0095 * len(number):
            colour = text_colour(colours[cluster])
            axes.text(start + length / 2, 0.45, number, ha="center", va="center", c=colour, size=6)


def name_samples(axes: Axes, samples: Sequence[str]) -> None:
    """Write the ids under a strip or heatmap if there is room, or else their number."""
    if len(samples) > MOST_NAMED_SAMPLES:
        axes.set_xticks([])
        axes.set_xlabel(f"{len(samples):,} samples")
    else:
        labels = [shorten(sample) for sample in samples]
        size = 7 if len(samples) <= 40 else 5.5
        axes.set_xticks(np.arange(len(samples)) + 0.5, labels, rotation=90, size=size)


def swatches(colours: Mapping[str, str]) -> list[Artist]:
    """Legend entries for an annotation's levels."""
    return [Patch(fc=c, label=shorten(level, 20)) for level, c in colours.items()]

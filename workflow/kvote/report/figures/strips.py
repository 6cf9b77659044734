"""Figures with a column for each sample, under strips of colour: heatmaps and dendrograms."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgba_array
from numpy.typing import NDArray

from kvote.report.levels import Partition
from kvote.report.style import (
    EDGE,
    FAINT,
    LINE,
    MUTED,
    WIDTH,
    Drawing,
    shorten,
    text_colour,
    widest,
)

RIGHT = WIDTH - EDGE
MAX_NAMED_SAMPLES = 64
MAX_CATEGORIES = 24  # of a track; the rarest of more share a colour
CALLS = "Calls"  # the scale of an oncoprint
ALTERATIONS = {
    "deep loss": "#08519c",
    "loss": "#6baed6",
    "none": "#dfe3e8",
    "mutation or gain": "#d6604d",
    "amplification": "#8b0a1e",
    "not measured": "#ffffff",
}
OTHERS = "(others)"
LONGEST_NAME = 48  # beside a strip; its key has up to LONGEST_VALUE
LONGEST_VALUE = 70
MISSING = "#9aa3ad"  # white is a z-score of 0
MAX_Z = 2.5  # of the heatmap's z-scores
HEAT = colormaps["RdBu_r"].resampled(31).with_extremes(bad=MISSING)
PALETTE = np.vstack(
    [colormaps[name](range(colormaps[name].N)) for name in ("tab20b", "tab20c", "Set3")]
)[:, :3]


class Track(NamedTuple):
    """An annotation strip: its name, each sample's colour, its legend, and a label for colours."""

    name: str
    colours: pd.Series
    key: dict[str, str]
    numbers: dict[str, str]


def cluster_track(partition: Partition, name: str = "Cluster") -> Track:
    colours = partition.colours
    key = {shorten(partition.title(number), LONGEST_VALUE): colours[number] for number in colours}
    numbers = {colour: str(number) for number, colour in colours.items()}
    unique = numbers if len(numbers) == len(key) else {}
    return Track(name, partition.labels.map(colours), key, unique)


def annotation_tracks(
    columns: pd.DataFrame, palettes: Mapping[str, Mapping[str, str]]
) -> list[Track]:
    """A track for each typed column, in the colours of `choose_palettes`."""
    tracks = []
    for name, column in columns.items():
        if (known := column.dropna()).empty:
            continue
        palette = palettes[str(name)]
        if known.dtype.kind == "f":
            ramp = LinearSegmentedColormap.from_list("", ["#f0f0f0", palette[OTHERS]], 9)
            steps = pd.Series([to_hex(ramp(step)) for step in range(9)])
            shares = (known - known.min()) / (known.max() - known.min() or 1)
            colours = (shares * 8).round().astype(int).map(steps)
            marks = np.linspace(known.min(), known.max(), 3)
            key = {f"{mark:.4g}": colour for mark, colour in zip(marks, steps[::4], strict=True)}
        else:
            known = known.where(known.isin(list(palette)), OTHERS)
            colours = known.map(palette)
            key = {
                shorten(value, LONGEST_VALUE): palette[value] for value in sorted(known.unique())
            }
        tracks.append(Track(str(name), colours, key, {}))
    return tracks


def choose_palettes(
    columns: Mapping[str, pd.Series], taken: Iterable[str]
) -> dict[str, dict[str, str]]:
    """A colour for each class of each typed column. None is shared, nor among those `taken`.

    Numbers, and the rarest of many classes, have the colour under `OTHERS`.
    """
    others, palettes = [*taken], {}
    for name, column in columns.items():
        is_number, own = column.dtype.kind == "f", ["#ffffff"]
        values = [OTHERS] if is_number else sorted(column.value_counts().index[:MAX_CATEGORIES])
        pool = PALETTE[PALETTE.mean(axis=1) < 0.55] if is_number else PALETTE
        for _ in values:
            # It matters most that the classes of one column can be told apart.
            gaps = np.minimum(_distances(pool, own), 2 * _distances(pool, others or own))
            own.append(to_hex(pool[gaps.argmax()]))
        palettes[name] = {OTHERS: MUTED} | dict(zip(values, own[1:], strict=True))
        others += own[1:]
    return palettes


def _distances(pool: NDArray, used: Sequence[str]) -> NDArray:
    """From each colour of the pool to the nearest of those in use."""
    return np.linalg.norm(pool[:, None] - to_rgba_array(used)[:, :3], axis=2).min(axis=1)


def _margin(tracks: Sequence[Track], minimum: float) -> float:
    return max(minimum, EDGE + widest(shorten(track.name, LONGEST_NAME) for track in tracks) + 0.12)


def _draw_track(figure: Drawing, track: Track, samples: Sequence[str], left: float) -> None:
    """A strip, with a cluster's number on its longest run if it fits. White is unknown."""
    top, colours = figure.extend(LINE + 0.02), track.colours.reindex(samples).fillna("#ffffff")
    starts = np.flatnonzero(colours != colours.shift())
    edges = left + np.r_[starts, len(samples)] / len(samples) * (RIGHT - left)
    runs = list(zip(edges[:-1], edges[1:], colours.iloc[starts], strict=True))
    figure.boxes([(a, top, b, top + LINE) for a, b, _ in runs], list(colours.iloc[starts]))
    figure.write(left - 0.1, top + LINE / 2, shorten(track.name, LONGEST_NAME), ha="right")
    longest = {colour: (a, b) for a, b, colour in sorted(runs, key=lambda run: run[1] - run[0])}
    for colour, (a, b) in longest.items():
        if (number := track.numbers.get(colour)) and b - a > 0.065 * len(number):
            ink = text_colour(colour)
            figure.write((a + b) / 2, top + 0.09, number, 6.5, ha="center", color=ink)


def _name_samples(figure: Drawing, samples: Sequence[str], left: float, total: int) -> None:
    """The ids if there is room, or else their number."""
    if len(samples) > MAX_NAMED_SAMPLES:
        count = f"{len(samples):,}" + f" of {total:,}" * (total > len(samples))
        figure.write((left + RIGHT) / 2, figure.extend(0.2) + 0.1, f"{count} samples", ha="center")
        return
    labels, size = list(map(shorten, samples)), 6.5 if len(samples) <= 40 else 5.5
    top = figure.extend(widest(labels, size) + 0.1) + 0.04
    for place, label in enumerate(labels):
        x = left + (place + 0.5) / len(labels) * (RIGHT - left)
        figure.write(x, top, label, size, rotation=90, ha="center", va="top")


def marker_heatmap(
    expression: pd.DataFrame,
    partition: Partition,
    tracks: Sequence[Track],
    scale_name: str = "Expression",
) -> Drawing:
    """Z-scores from marker_expression.tsv, under the annotations' strips and the clusters'."""
    genes, samples = expression.drop_duplicates("row"), expression["sample"].unique()
    z = expression["z"].to_numpy(float).reshape(len(genes), len(samples))
    clusters = partition.labels.reindex(samples).fillna(np.inf).to_numpy()
    order = np.argsort(clusters, kind="stable")
    samples, clusters, z = list(samples[order]), clusters[order], z[:, order]
    names = (
        genes["symbol"]
        .mask(genes["symbol"] == "")
        .fillna(genes["gene"])
        .map(lambda name: shorten(name, 44))
        .tolist()
    )
    size, step = (6.5, 0.115) if len(genes) <= 40 else (5.5, 0.092)
    tracks = [*tracks, cluster_track(partition)]

    figure, left = Drawing(), _margin(tracks, EDGE + widest(names, size) + 0.15)
    for track in tracks:
        _draw_track(figure, track, samples, left)
    top = figure.extend(step * len(genes) + 0.02) + 0.02
    axes = figure.panel(left, top, RIGHT, step * len(genes))
    axes.set_axis_off()
    picture = HEAT(z / (2 * MAX_Z) + 0.5, bytes=True)
    if are_calls := scale_name == CALLS:
        colours = np.array([*ALTERATIONS.values()])[
            np.nan_to_num(z.clip(-2, 2) + 2, nan=5).astype(int)
        ]
        picture = (255 * to_rgba_array(colours.ravel())).astype(np.uint8).reshape(*z.shape, 4)
    axes.imshow(picture, aspect="auto", extent=(0, len(samples), len(genes), 0))
    lines: dict = {"colors": "w", "linewidths": 1 if len(partition.colours) <= 12 else 0.4}
    axes.vlines(np.flatnonzero(clusters[1:] != clusters[:-1]) + 1, 0, len(genes), **lines)
    axes.hlines(np.flatnonzero(np.diff(genes["cluster"])) + 1, 0, len(samples), **lines)
    if are_calls:
        axes.hlines(range(len(genes)), 0, len(samples), colors="w", linewidths=1.5)
    axes.set(xlim=(0, len(samples)), ylim=(len(genes), 0))
    rows = top + step * np.arange(len(genes))
    for y, name in zip(rows, names, strict=True):
        figure.write(left - 0.1, y + step * 0.55, name, size, ha="right")
    marked = [partition.colours[cluster] for cluster in genes["cluster"]]
    figure.boxes([(left - 0.07, y, left - 0.025, y + step) for y in rows], marked)
    _name_samples(figure, samples, left, len(partition.labels))
    scale = {str(tick): to_hex(HEAT(tick / (2 * MAX_Z) + 0.5)) for tick in range(-2, 3)}
    if are_calls:
        figure.key(
            "Call", {name: colour for name, colour in ALTERATIONS.items() if colour in colours}
        )
    else:
        figure.key(
            f"{scale_name} (z-score)",
            scale | ({"not measured": MISSING} if np.isnan(z).any() else {}),
        )
    for track in tracks if partition.names or len(partition.colours) > 4 else tracks[:-1]:
        figure.key(shorten(track.name, LONGEST_VALUE), track.key)
    return figure


def draw_dendrogram(
    figure: Drawing,
    tree: pd.DataFrame,
    branches: Partition | None,
    tracks: Sequence[Track],
    *,
    label: str = "Height",
    height: float = 2.4,
    cut: int | None = None,
    total: int | None = None,
) -> None:
    """Add the tree of tree.tsv to a figure, above its `tracks`.

    A branch within one cluster of `branches` takes its colour. `cut` draws a line where the tree
    has that many branches. With the `total` of samples, they are named or counted.
    """
    children = tree[["left", "right"]].dropna().to_numpy(int)
    n, heights = len(children) + 1, tree["height"].to_numpy(float)
    x = node_positions(children, tree["size"].to_numpy(int))
    samples = tree["sample"].iloc[np.argsort(x[:n])].tolist()
    owner, colours = np.zeros(len(tree), int), {0: MUTED}
    if branches:
        owner[:n] = tree["sample"].iloc[:n].map(branches.labels).fillna(0)
        colours |= branches.colours
    for node, (first, second) in enumerate(children, n):
        owner[node] = owner[first] if owner[first] == owner[second] else 0

    left = _margin(tracks, 0.72)
    axes = figure.panel(left, figure.extend(height + 0.04), RIGHT, height)
    child, parent = children.ravel(), np.repeat(np.arange(n, len(tree)), 2)
    elbows = np.stack([x[[child, child, parent]].T, heights[[child, parent, parent]].T])
    broken = np.pad(elbows, [(0, 0), (0, 0), (0, 1)], constant_values=np.nan)
    for cluster in np.unique(owner[child]):
        xs, ys = broken[:, owner[child] == cluster].reshape(2, -1)
        axes.plot(xs, ys, color=colours[cluster], linewidth=np.clip(10 / n**0.5, 0.25, 1))
    if cut is not None and 1 < cut <= n:
        axes.axhline(heights[-cut:][:2].mean(), color=FAINT, linestyle=(0, (4, 3)), linewidth=0.9)
    axes.set(xlim=(0, n), ylim=(0, heights.max() * 1.03 or 1), xticks=[], ylabel=label)
    axes.spines["bottom"].set_visible(False)
    for track in tracks:
        _draw_track(figure, track, samples, left)
    if total:
        _name_samples(figure, samples, left, total)
    for track in tracks:
        if not track.numbers or set(track.key) != set(track.numbers.values()):
            figure.key(shorten(track.name, LONGEST_VALUE), track.key)


def dendrogram(
    tree: pd.DataFrame,
    levels: Mapping[int, Partition],
    k: int,
    tracks: Sequence[Track],
    linkage: str,
    total: int,
) -> Drawing:
    """The tree in the colours of level `k`, above a strip for every level."""
    figure, label = Drawing(), f"{linkage.capitalize()} linkage height"
    strips = [cluster_track(partition, f"k = {level}") for level, partition in levels.items()]
    draw_dendrogram(figure, tree, levels.get(k), [*strips, *tracks], label=label, total=total)
    return figure


def node_positions(children: NDArray[np.int64], sizes: NDArray[np.int64]) -> NDArray[np.float64]:
    """Each node's x coordinate. The leaves fall at 0.5, 1.5 and so on."""
    n = len(children) + 1
    x = np.full(len(sizes), 0.5)
    for node in reversed(range(n, len(sizes))):  # downwards: the x of each node's first leaf
        left, right = children[node - n]
        x[left], x[right] = x[node], x[node] + sizes[left]
    for node, (left, right) in enumerate(children, n):  # upwards: a merge lies between its parts
        x[node] = (x[left] + x[right]) / 2
    return x

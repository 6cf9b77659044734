"""Algorithms built on a tree, which is grown once and cut at every k."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import islice

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import DBSCAN

from kvote.arrays import Floats, Ints
from kvote.geometry.space import Geometry
from kvote.settings.protocol import Clustering


class NoPartition(Exception):
    """The algorithm cannot divide this data into k clusters; the message says why."""


def cut_tree(tree: Floats, k: int) -> Ints:
    """Undo the last k - 1 merges, as R's `cutree` does, so tied heights still give k clusters."""
    n = len(tree) + 1
    root = np.arange(2 * n - k)
    root[tree[: n - k, :2].astype(int)] = np.arange(n, 2 * n - k)[:, None]
    for _ in range(n.bit_length()):
        root = root[root]
    return root[:n]


def grow(geometry: Geometry, method: str) -> Floats:
    """A tree as SciPy's linkage matrix, by one of its methods or else `divisive`."""
    if method == "divisive":
        return geometry.once(method, lambda: _divisive(geometry.square))
    return geometry.once(method, lambda: linkage(geometry.distances, method))


def cut(
    method: str, geometry: Geometry, k: int, rng: np.random.Generator, settings: Clustering
) -> Ints:
    return cut_tree(grow(geometry, method), k)


def diana(geometry: Geometry, k: int, rng: np.random.Generator, settings: Clustering) -> Ints:
    """Split the widest cluster until there are k, which is far less work than the whole tree."""
    done: list[tuple[float, Ints, Ints]] = geometry.once("done", list)
    splits = geometry.once("splits", lambda: _splits(geometry.square))
    done.extend(islice(splits, max(0, k - 1 - len(done))))
    labels = np.zeros(geometry.n_samples, int)
    for number, (_, splinter, _) in enumerate(done[: k - 1], 1):
        labels[splinter] = number
    return labels


def _splits(square: Floats) -> Iterator[tuple[float, Ints, Ints]]:
    """DIANA's splits, widest cluster first: its diameter, the splinter group and the rest.

    The most remote sample leaves, and then, one by one, any that is nearer to those who left.
    """
    waiting = [(-square.max(), 0, np.arange(len(square)))]
    while waiting:
        width, _, rows = heappop(waiting)
        inside = square[np.ix_(rows, rows)]
        to_rest, to_splinter = inside.sum(axis=1), np.zeros(len(rows))
        has_left, leaver = np.zeros(len(rows), bool), to_rest.argmax()
        for staying in range(len(rows) - 1, 0, -1):
            has_left[leaver] = True
            to_rest -= inside[leaver]
            to_splinter += inside[leaver]
            pull = to_rest / max(1, staying - 1) - to_splinter / (len(rows) - staying)
            pull[has_left] = -np.inf
            if pull[leaver := pull.argmax()] <= 0:
                break
        yield -width, rows[has_left], rows[~has_left]
        for part in (has_left, ~has_left):
            if part.sum() > 1:
                heappush(waiting, (-inside[np.ix_(part, part)].max(), rows[part][0], rows[part]))


def _divisive(square: Floats) -> Floats:
    """The splits in reverse are merges. A cluster is known by its first sample."""
    nodes = list(range(len(square)))
    merges: list[list[float]] = []
    for width, *parts in reversed(list(_splits(square))):
        firsts = [int(part[0]) for part in parts]
        merges.append([*(nodes[it] for it in firsts), width, sum(map(len, parts))])
        nodes[min(firsts)] = len(square) + len(merges) - 1
    return np.array(merges, dtype=float)


def dbscan(geometry: Geometry, k: int, rng: np.random.Generator, settings: Clustering) -> Ints:
    """Use the largest radius that gives k clusters, which leaves the least noise.

    Each noise sample then joins the cluster of its nearest clustered sample.
    """
    square, min_samples = geometry.square, min(settings.dbscan_min_samples, geometry.n_samples)
    radii, counts = geometry.once(("radii", min_samples), lambda: _radii(square, min_samples))
    if k not in counts:
        raise NoPartition(f"no radius gives {k} clusters; the most is {counts.max()}")

    radius = max(radii[counts == k][-1], np.finfo(float).tiny)
    labels = DBSCAN(radius, min_samples=min_samples, metric="precomputed").fit_predict(square)
    noise = labels < 0
    labels[noise] = labels[~noise][square[np.ix_(noise, ~noise)].argmin(axis=1)]
    return labels


def _radii(square: Floats, min_samples: int) -> tuple[Floats, Ints]:
    """Every radius at which the number of clusters can change, and that number.

    A sample adds a cluster when it becomes a core sample, and a link between two core samples
    removes one, so a single tree stands in for a search.
    """
    core = np.partition(square, min_samples - 1, axis=1)[:, min_samples - 1]
    reach = np.maximum(square, np.maximum.outer(core, core))
    links = linkage(squareform(reach, checks=False), "single")[:, 2]
    radii = np.union1d(core, links)
    return radii, np.sort(core).searchsorted(radii, "right") - links.searchsorted(radii, "right")

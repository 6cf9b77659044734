"""Hierarchical clustering and DBSCAN. A tree is built once, and cut at every k."""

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
    """Build a SciPy linkage matrix, by one of SciPy's methods or by `divisive` (DIANA)."""
    if method == "divisive":
        return geometry.cached(method, lambda: _divisive(geometry.square))
    return geometry.cached(method, lambda: linkage(geometry.distances, method))


def cut(
    method: str, geometry: Geometry, k: int, rng: np.random.Generator, settings: Clustering
) -> Ints:
    return cut_tree(grow(geometry, method), k)


def diana(geometry: Geometry, k: int, rng: np.random.Generator, settings: Clustering) -> Ints:
    """Split the widest cluster until there are k, which is far less work than the whole tree."""
    done: list[tuple[float, Ints, Ints]] = geometry.cached("done", list)
    splits = geometry.cached("splits", lambda: _splits(geometry.square))
    done.extend(islice(splits, max(0, k - 1 - len(done))))
    labels = np.zeros(geometry.n_samples, int)
    for number, (_, splinter, _) in enumerate(done[: k - 1], 1):
        labels[splinter] = number
    return labels


def _splits(square: Floats) -> Iterator[tuple[float, Ints, Ints]]:
    """DIANA's splits, widest cluster first: its diameter, the splinter group and the rest.

    The most remote sample starts the splinter group. Others join it one at a time, while any is
    closer on average to that group than to the rest.
    """
    heap: list[tuple[float, int, Ints]] = [(-float(square.max()), 0, np.arange(len(square)))]
    while heap:
        width, _, rows = heappop(heap)
        inside = square[np.ix_(rows, rows)]
        to_rest, to_splinter = inside.sum(axis=1), np.zeros(len(rows))
        in_splinter, mover = np.zeros(len(rows), bool), to_rest.argmax()
        for n_rest in range(len(rows) - 1, 0, -1):
            in_splinter[mover] = True
            to_rest -= inside[mover]
            to_splinter += inside[mover]
            gain = to_rest / max(1, n_rest - 1) - to_splinter / (len(rows) - n_rest)
            gain[in_splinter] = -np.inf
            if gain[mover := gain.argmax()] <= 0:
                break
        yield -width, rows[in_splinter], rows[~in_splinter]
        for part in (in_splinter, ~in_splinter):
            if part.sum() > 1:
                heappush(
                    heap, (-float(inside[np.ix_(part, part)].max()), int(rows[part][0]), rows[part])
                )


def _divisive(square: Floats) -> Floats:
    """DIANA's splits in reverse, as a linkage matrix. Clusters are keyed by their first sample."""
    nodes = list(range(len(square)))
    merges: list[list[float]] = []
    for width, *parts in reversed(list(_splits(square))):
        firsts = [int(part[0]) for part in parts]
        merges.append([*(nodes[first] for first in firsts), width, sum(map(len, parts))])
        nodes[min(firsts)] = len(square) + len(merges) - 1
    return np.array(merges, dtype=float)


def dbscan(geometry: Geometry, k: int, rng: np.random.Generator, settings: Clustering) -> Ints:
    """Use the largest radius that gives k clusters, which leaves the least noise.

    Each noise sample then joins the cluster of its nearest clustered sample.
    """
    square, min_samples = geometry.square, min(settings.dbscan_min_samples, geometry.n_samples)
    radii, counts = geometry.cached(("radii", min_samples), lambda: _radii(square, min_samples))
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
    removes one, so the single-linkage tree of mutual reachability gives every count.
    """
    core_distances = np.partition(square, min_samples - 1, axis=1)[:, min_samples - 1]
    reachability = np.maximum(square, np.maximum.outer(core_distances, core_distances))
    links = linkage(squareform(reachability, checks=False), "single")[:, 2]
    radii = np.union1d(core_distances, links)
    n_core_samples = np.sort(core_distances).searchsorted(radii, "right")
    return radii, n_core_samples - links.searchsorted(radii, "right")

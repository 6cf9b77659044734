"""The test against "no clusters": one group with the data's own covariance.

A random rotation of the samples keeps the genes' means and covariance exactly, and destroys any
groups. For Gaussian data, the rotated matrix is as likely as the one observed. A second null
spreads the samples evenly along the main axis: a gradient is not Gaussian, but is no split either.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Ints, group_means, one_hot, stream
from kvote.choose.vote import SMALLEST_CLUSTER
from kvote.cluster.centroids import cut_graph, settle
from kvote.geometry.graph import fix_signs, neighbour_graph, spectrum, view_distances
from kvote.geometry.space import Geometry
from kvote.progress import tracked

MOST_TESTED = 600  # the first samples in canonical order are a fair subset
VALLEY_WIDTH = 0.15  # of the kernel, as a share of the distance between two centroids
PSEUDOCOUNT = 0.1


def null_statistics(values: Floats, ks: Sequence[int], seed: int, replicates: int) -> pd.DataFrame:
    """For each null, the statistic of the data (replicate 0) and of each rotation.

    `values` must not have been scaled sample by sample, which no rotation would preserve.
    """
    values = values[Geometry(values).distinct[:MOST_TESTED]]  # copies are no evidence
    ks = sorted({min(k, len(values) // 2) for k in ks})
    views = Geometry(values).views
    # A rotation keeps the genes' variances and principal axes, so only the views need rotating.
    basis = np.linalg.svd(np.hstack(list(views)), full_matrices=False)[0]
    basis = fix_signs(basis[:, : len(values) - 1])
    loadings, observed = basis.T @ views, _evidence(views, ks)
    tables = []
    for null in ("gaussian", "gradient"):
        evidence = [observed]
        for replicate in tracked(range(1, replicates + 1), f"{null} replicates"):
            rng = stream(seed, null, 0, replicate)
            noise = rng.standard_normal(basis.shape)
            if null == "gradient":
                noise[:, 0] = rng.random(len(noise))
            frame, triangle = np.linalg.qr(noise - noise.mean(axis=0))
            evidence.append(_evidence(frame * np.sign(triangle.diagonal()) @ loadings, ks))
        rows = {"null": null, "replicate": range(replicates + 1)}
        tables.append(pd.DataFrame(rows | {"statistic": _statistics(np.array(evidence))}))
    return pd.concat(tables, ignore_index=True)


def _statistics(evidence: Floats) -> Floats:
    """For each replicate, at its own best k: how unusual the split is, times its valley.

    A clean cut or a deep valley can be unusual. A long tail also cuts cleanly, but has no valley.
    """
    unusual = (evidence - evidence.mean(axis=0)) / evidence.std(axis=0).clip(1e-6)
    return (unusual.max(axis=2) * evidence[..., 1].clip(0)).max(axis=1).round(6)


def _evidence(views: Floats, ks: Sequence[int]) -> list[tuple[float, float]]:
    """For each k: how cleanly the graph cuts, and the depth of the valleys in that cut."""
    graphs = [neighbour_graph(view_distances(view)) for view in views]
    values, vectors = spectrum(reduce(np.add, graphs), max(ks))
    points = np.hstack(list(views))
    return [
        (values[:k].sum(), _valley(points, settle(points, cut_graph(vectors[:, :k])))) for k in ks
    ]


def _valley(points: Floats, labels: Ints) -> float:
    """How much emptier it is between clusters than at their centres, as a log ratio.

    Each two clusters are projected on the line through their centroids, which lie at 0 and 1.
    The density at 1/2 is compared with that at the thinner end. The result is the mean, over
    clusters, of each one's shallowest valley; a tiny cluster, which any heavy tail makes, has none.
    """
    members, centroids = one_hot(labels), group_means(points, labels)
    if len(centroids) < 2:
        return 0.0
    along = (points - members @ centroids) @ centroids.T
    along -= (along * members).sum(axis=1, keepdims=True)
    lengths = ((centroids[:, None] - centroids) ** 2).sum(axis=2)
    positions = along / (members @ lengths + 1e-12)
    kernels = (np.exp(-(((positions - at) / VALLEY_WIDTH) ** 2) / 2) for at in (0, 0.5))
    end, middle = (members.T @ kernel for kernel in kernels)
    depths = np.log((np.minimum(end, end.T) + PSEUDOCOUNT) / (middle + middle.T + PSEUDOCOUNT))
    np.fill_diagonal(depths, np.inf)
    return float(np.mean(depths.min(axis=1) * (members.sum(axis=0) >= SMALLEST_CLUSTER)))

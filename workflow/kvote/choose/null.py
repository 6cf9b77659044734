"""The test against "no clusters": one Gaussian group with the data's own covariance.

A random rotation of the samples keeps the genes' means and covariance exactly, and destroys any
groups. For Gaussian data, the rotated matrix is as likely as the one observed.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Ints, group_means, one_hot
from kvote.choose.limits import MOST_TESTED
from kvote.cluster.kmeans import settle
from kvote.cluster.spectral import cut_graph
from kvote.geometry.space import Geometry
from kvote.progress import tracked
from kvote.seeds import stream

VALLEY_WIDTH = 0.15  # of the kernel, as a share of the distance between two centroids
PSEUDOCOUNT = 0.1


def null_statistics(values: Floats, ks: Sequence[int], seed: int, replicates: int) -> pd.DataFrame:
    """The statistic of the data (replicate 0) and of each rotation, each at its own best k.

    It is how unusually cleanly the graph cuts, times the depth of the valleys between the parts.
    A long tail or a gradient also cuts cleanly, but has no valley.
    """
    cuts, valleys = null_evidence(values, ks, seed, replicates)
    unusual = (cuts - cuts.mean(axis=0)) / cuts.std(axis=0).clip(1e-6)
    statistics = (unusual * valleys.clip(0)).max(axis=1)
    return pd.DataFrame({"replicate": range(replicates + 1), "statistic": statistics.round(6)})


def null_evidence(values: Floats, ks: Sequence[int], seed: int, replicates: int) -> Floats:
    """Cuts and valleys x replicates x k. `values` must not have been scaled sample by sample."""
    values = values[:MOST_TESTED]
    n = len(values)
    ks = sorted({min(k, n // 2) for k in ks})
    views = Geometry({"values": values}).views
    # A rotation keeps the genes' variances and principal axes, so only the views need rotating.
    basis = np.linalg.svd(np.hstack(list(views)), full_matrices=False)[0][:, : n - 1]
    loadings = basis.T @ views
    evidence = [_evidence(views, ks)]
    for replicate in tracked(range(1, replicates + 1), "null replicates"):
        noise = stream(seed, "null", 0, replicate).standard_normal(basis.shape)
        frame, triangle = np.linalg.qr(noise - noise.mean(axis=0))
        evidence.append(_evidence(frame * np.sign(triangle.diagonal()) @ loadings, ks))
    return np.transpose(evidence, (2, 0, 1))


def _evidence(views: Floats, ks: Sequence[int]) -> list[tuple[float, float]]:
    values, vectors = Geometry({"views": views}).pooled_spectrum(max(ks))
    points = np.hstack(list(views))
    return [
        (values[:k].sum(), _valley(points, settle(points, cut_graph(vectors[:, :k])))) for k in ks
    ]


def _valley(points: Floats, labels: Ints) -> float:
    """How much emptier it is between clusters than at their centres, as a log ratio.

    Each two clusters are projected on the line through their centroids, which lie at 0 and 1.
    The density at 1/2 is compared with that at the thinner end. The result is the mean, over
    clusters, of each one's shallowest valley.
    """
    members, centroids = one_hot(labels), group_means(points, labels)
    if len(centroids) < 2:
        return 0.0
    along = (points - members @ centroids) @ centroids.T
    along -= (along * members).sum(axis=1, keepdims=True)
    lengths = ((centroids[:, None] - centroids) ** 2).sum(axis=2)
    positions = along / (members @ lengths + 1e-12)
    end, middle = (
        members.T @ np.exp(-(((positions - at) / VALLEY_WIDTH) ** 2) / 2) for at in (0, 0.5)
    )
    depths = np.log((np.minimum(end, end.T) + PSEUDOCOUNT) / (middle + middle.T + PSEUDOCOUNT))
    np.fill_diagonal(depths, np.inf)
    return float(depths.min(axis=1).mean())

"""Spectral clustering on the shared-neighbour graph. Nothing in it is random."""

import numpy as np
from scipy.linalg import qr

from kvote.arrays import Floats, Ints, Settings
from kvote.cluster.kmeans import settle
from kvote.geometry.space import Geometry


def spectral(geometry: Geometry, k: int, rng: np.random.Generator, settings: Settings) -> Ints:
    """With Euclidean distance, k-means steps on the samples finish the job.

    They move the samples that the graph left between clusters, and make each cluster the cell of
    its centroid, which is how new samples are assigned.
    """
    labels = cut_graph(geometry.embedding[:, :k])
    return settle(geometry.coordinates, labels) if geometry.metric == "euclidean" else labels


def cut_graph(vectors: Floats) -> Ints:
    """K-means on the eigenvectors' unit rows, from a pivoted-QR start (Damle et al. 2019)."""
    k = vectors.shape[1]
    pivots = qr(vectors.T, mode="r", pivoting=True, check_finite=False)[1][:k]
    left, _, right = np.linalg.svd(vectors[pivots].T)
    labels = np.abs(vectors @ (left @ right)).argmax(axis=1)
    return settle(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12), labels)

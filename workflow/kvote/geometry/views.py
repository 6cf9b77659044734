"""Views of the samples: the leading components of more and of fewer of the most variable genes."""

import numpy as np

from kvote.arrays import Floats, row_blocks
from kvote.geometry.coordinates import principal_coordinates

GENE_SHARES = (1, 1 / 4, 1 / 16)
SMALLEST_VIEW = 50  # genes
FEWEST_COMPONENTS = 15  # or the square root of the number of samples, if that is more
RADIUS_POWER = 0.5


def make_views(values: Floats, coordinates: Floats) -> Floats:
    """Views x samples x components, given the principal `coordinates` of all the genes."""
    n, genes = values.shape
    views = np.zeros((len(GENE_SHARES), n, max(FEWEST_COMPONENTS, round(n**0.5))))
    by_variance = np.argsort(-values.var(axis=0), kind="stable")
    for view, share in zip(views, GENE_SHARES, strict=True):
        some = by_variance[: max(SMALLEST_VIEW, int(share * genes))]
        found = coordinates if len(some) == genes else principal_coordinates(values[:, some])
        view[:, : found.shape[1]] = found[:, : view.shape[1]]
    return views


def view_distances(view: Floats) -> Floats:
    """Squared distances, once each sample's distance from the centre is cut to its square root.

    That is half way to the cosine distance, and keeps far samples from forming a group.
    """
    radii = np.linalg.norm(view, axis=1, keepdims=True)
    points = view * radii.clip(1e-12) ** (RADIUS_POWER - 1)
    square = points @ points.T
    norms = square.diagonal().copy()
    for rows in row_blocks(len(view), len(view)):
        square[rows] = (norms[rows, None] + norms - 2 * square[rows]).clip(0)
    return square

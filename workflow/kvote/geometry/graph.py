"""Shared-neighbour graphs and their spectra."""

import warnings

import numpy as np
from scipy.linalg import eigh

from kvote.arrays import Floats, row_blocks

NEIGHBOURHOODS = (0.5, 1, 2)  # times the square root of the number of samples
OVERLAP_POWER = 2
EIGENVECTORS = 101  # one more than the largest k allowed, so that a geometry serves every k
MOST_DENSE = 2000  # samples; above this, sparse products and iterative eigenvectors are faster


def neighbour_graph(square: Floats) -> Floats:
    """Weigh each pair by the squared Jaccard overlap of their neighbourhoods.

    `square` holds distances, or their squares. Each size of neighbourhood adds equal weight. A
    sample is its own neighbour, and a neighbourhood takes in every sample tied with its last.
    """
    n = len(square)
    sizes = np.array(
        [min(max(2, min(round(share * n**0.5), n // 2)), n) for share in NEIGHBOURHOODS]
    )
    radii = np.vstack([np.sort(square[rows])[:, sizes - 1] for rows in row_blocks(n, n)])
    graph = np.zeros((n, n), np.float32)
    for radius in radii.T + 1e-9 * square.max():
        overlap = _shared(square <= radius[:, None])
        counts = overlap.diagonal().copy()
        for rows in row_blocks(n, n):
            overlap[rows] /= counts[rows, None] + counts - overlap[rows]
        overlap **= OVERLAP_POWER
        overlap *= np.float32(n / overlap.sum(dtype=float))
        graph += overlap
    return graph


def spectrum(graph: Floats, count: int | None = None) -> tuple[Floats, Floats]:
    """The degree-normalised graph's largest eigenvalues, largest first, and their vectors.

    An eigenvalue is 1 for each group that is cut off from the rest.
    """
    n = len(graph)
    count = min(count or EIGENVECTORS, n)
    scale = graph.sum(axis=1, dtype=float)[:, None] ** -0.5
    if n <= MOST_DENSE:
        normalised = graph * scale * scale.T
        if count > n / 4:  # finding them all is faster, and safe when many are equal
            values, vectors = np.linalg.eigh(normalised)
        else:
            values, vectors = eigh(normalised, subset_by_index=[n - count, n - 1], driver="evx")
    else:
        from scipy.sparse.linalg import lobpcg

        # A block method, since Lanczos would miss some of the repeats of the eigenvalue 1.
        start = np.random.default_rng(0).standard_normal((n, count + 10))
        with warnings.catch_warnings(action="ignore"):  # the last, crowded ones converge slowly
            values, vectors = lobpcg(
                lambda block: scale * (graph @ (scale * block).astype(np.float32)),
                start,
                tol=1e-4,
                maxiter=40,
            )
    order = np.argsort(-values, kind="stable")[:count]
    return values[order], vectors[:, order]


def _shared(near: np.ndarray) -> Floats:
    """How many neighbours each two samples share."""
    if len(near) <= MOST_DENSE:
        dense = near.astype(np.float32)
        return dense @ dense.T
    from scipy.sparse import csr_array

    sparse = csr_array(near, dtype=np.float32)
    return (sparse @ sparse.T).toarray()

"""Principal coordinates, shared-nearest-neighbour graphs and their spectra.

A view is the leading principal coordinates of all genes, or of a most variable fraction of them.
"""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array
from scipy.sparse.linalg import lobpcg
from sklearn.utils.extmath import randomized_svd

from kvote.arrays import Floats, row_blocks

MAX_COMPONENTS = 100  # of a large cohort: enough to hold the largest k
# PCA is exact up to this many genes, since a randomised SVD can miss the axis of a rare group.
MAX_EXACT_GENES = 5000
GENE_FRACTIONS = (1, 1 / 4, 1 / 16)
MIN_VIEW_GENES = 50  # genes
MIN_COMPONENTS = 15  # or the square root of the number of samples, if that is more
RADIUS_POWER = 0.5
NEIGHBOURHOODS = (0.5, 1, 2)  # times the square root of the number of samples
OVERLAP_POWER = 2
EIGENVECTORS = 101  # one more than the largest k allowed, so that a geometry serves every k
MAX_DENSE_SAMPLES = (
    2000  # samples; above this, sparse products and iterative eigenvectors are faster
)


def principal_coordinates(values: Floats) -> Floats:
    """Samples x components, largest variance first, with every Euclidean distance kept."""
    centred = values - values.mean(axis=0)
    wide = centred.shape[0] <= centred.shape[1]
    variances, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    rank = max(1, int((variances > variances[-1] * 1e-13).sum()))
    variances, vectors = variances[::-1][:rank], vectors[:, ::-1][:, :rank]
    return fix_signs(vectors * np.sqrt(variances.clip(0)) if wide else centred @ vectors)


def leading_coordinates(values: Floats) -> Floats:
    """The first `MAX_COMPONENTS` principal coordinates of a large cohort."""
    centred = np.subtract(values, values.mean(axis=0), dtype=np.float32)
    genes = centred.shape[1]
    count = min(MAX_COMPONENTS, *centred.shape)
    if genes <= MAX_EXACT_GENES:
        axes = eigh(centred.T @ centred, subset_by_index=[genes - count, genes - 1])[1][:, ::-1]
    else:
        axes = randomized_svd(centred, count, random_state=0)[2].T
    return fix_signs((centred @ axes).astype(float))


def fix_signs(columns: Floats) -> Floats:
    """An eigenvector's sign is arbitrary: make each column's largest entry positive."""
    largest = columns[np.abs(columns).argmax(axis=0), np.arange(columns.shape[1])]
    return np.ascontiguousarray(columns * np.where(largest < 0, -1, 1))


def make_views(
    values: Floats, coordinates: Floats, size: int, project: Callable[[Floats], Floats]
) -> Floats:
    """Views x samples x components, given the principal `coordinates` of all the genes.

    The views are for a graph of `size` samples, and `project` gives the coordinates of fewer genes.
    """
    n, genes = values.shape
    views = np.zeros((len(GENE_FRACTIONS), n, max(MIN_COMPONENTS, round(size**0.5))))
    by_variance = np.argsort(-values.var(axis=0), kind="stable")
    for view, share in zip(views, GENE_FRACTIONS, strict=True):
        columns = by_variance[: max(MIN_VIEW_GENES, int(share * genes))]
        scores = coordinates if len(columns) == genes else project(values.take(columns, axis=1))
        view[:, : scores.shape[1]] = scores[:, : view.shape[1]]
    return views


def shrink(view: Floats) -> Floats:
    """Shrink each sample's norm to its square root.

    This is half way to the cosine distance, and keeps outlying samples from forming a cluster.
    """
    radii = np.linalg.norm(view, axis=1, keepdims=True)
    return view * radii.clip(1e-12) ** (RADIUS_POWER - 1)


def view_distances(view: Floats) -> Floats:
    """Squared distances between the shrunk samples."""
    points = shrink(view)
    square = points @ points.T
    norms = square.diagonal().copy()
    for rows in row_blocks(len(view), len(view)):
        square[rows] = (norms[rows, None] + norms - 2 * square[rows]).clip(0)
    return square


def neighbour_graph(square: Floats) -> Floats:
    """Weigh each pair by the squared Jaccard overlap of their neighbourhoods.

    `square` holds distances, or their squares. Each size of neighbourhood adds equal weight. A
    sample is its own neighbour, and a neighbourhood takes in every sample tied with its last.
    """
    n = len(square)
    sizes = np.clip([min(round(share * n**0.5), n // 2) for share in NEIGHBOURHOODS], 2, n)
    radii = np.vstack([np.sort(square[rows])[:, sizes - 1] for rows in row_blocks(n, n)])
    graph = np.zeros((n, n), np.float32)
    for radius in radii.T + 1e-9 * square.max():
        overlap = _shared_neighbours(square <= radius[:, None])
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
    if n <= MAX_DENSE_SAMPLES:
        normalised = graph * scale * scale.T
        if count > n / 4:  # finding them all is faster, and safe when many are equal
            values, vectors = np.linalg.eigh(normalised)
        else:
            values, vectors = eigh(normalised, subset_by_index=[n - count, n - 1], driver="evx")
    else:
        # A block method, since Lanczos would miss some of the repeats of the eigenvalue 1.
        start = np.random.default_rng(0).standard_normal((n, count + 10))
        with warnings.catch_warnings(action="ignore"):  # the last ones converge slowly
            values, vectors = lobpcg(
                lambda block: scale * (graph @ (scale * block).astype(np.float32)),
                start,
                tol=1e-4,
                maxiter=40,
            )
    order = np.argsort(-values, kind="stable")[:count]
    return values[order], vectors[:, order]


def _shared_neighbours(near: np.ndarray) -> Floats:
    """How many neighbours each two samples share."""
    if len(near) <= MAX_DENSE_SAMPLES:
        dense = near.astype(np.float32)
        return dense @ dense.T
    sparse = csr_array(near, dtype=np.float32)
    return (sparse @ sparse.T).toarray()

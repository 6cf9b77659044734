"""The grid of the soft vote, in which spectral clustering and k-means also cut each view."""

from collections.abc import Iterable, Iterator, Sequence

from kvote.arrays import Ints, number_by_size, random_stream
from kvote.cluster.centroids import cut_graph, kmeans
from kvote.cluster.grid import Cell, fit_cell, fit_grid
from kvote.geometry.space import Geometry
from kvote.progress import with_progress
from kvote.settings.parameters import PARAMETERS
from kvote.settings.protocol import AlgorithmName, Protocol

VIEWS = ("all genes", "top 1/4", "top 1/16")


def largest_k(geometry: Geometry, settings: Protocol) -> int:
    """The most clusters that these samples support, or else the fewest that the user allows."""
    subsample = geometry.subsample
    supported = max(subsample.n_samples // settings.samples_per_cluster, settings.ks[0])
    return min(supported, subsample.n_samples - 1, len(subsample.distinct))


def fit_candidates(
    geometry: Geometry,
    algorithms: Iterable[AlgorithmName],
    ks: Sequence[int],
    seed: int,
    settings: Protocol,
) -> list[Cell]:
    """Each algorithm's ordinary cell at each k; and under the soft vote, those of the views."""
    if settings.vote != "soft":
        return fit_grid(geometry, algorithms, ks, seed, settings)
    cells, one_start = [], settings.model_copy(update={"kmeans_starts": 1})
    places = [(algorithm, k) for algorithm in algorithms for k in ks]
    for algorithm, k in with_progress(places, "clustering"):
        if k > geometry.subsample_size // 2 and k not in settings.main_ks:
            continue
        effort = settings if k in settings.main_ks else one_start
        cells.append(cell := fit_cell(geometry, algorithm, k, seed, effort))
        if cell.status != "skipped" and geometry.metric == "euclidean":
            found = _cut_views(geometry.subsample, algorithm, k, seed, effort)
            for view, labels in zip(VIEWS, found, strict=False):
                labels = number_by_size(labels[geometry.subsample.duplicates])
                cells.append(Cell(algorithm, k, "ok", labels=labels, view=view))
    return cells


def _cut_views(
    geometry: Geometry, algorithm: AlgorithmName, k: int, seed: int, settings: Protocol
) -> Iterator[Ints]:
    if algorithm == "spectral":
        yield from (cut_graph(vectors[:, :k]) for vectors in geometry.view_eigenvectors)
    elif algorithm == "kmeans":
        starts = min(settings.kmeans_starts, PARAMETERS.view_starts)
        rng = random_stream(seed, "views", k)
        brief = settings.model_copy(update={"kmeans_starts": starts})
        yield from (kmeans(view, k, rng, brief) for view in geometry.shrunk_views)

"""The algorithms, and the grid of algorithm x k. A cell holds a partition or a reason for none."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from kvote.arrays import Ints, Texts, number_by_size, stream
from kvote.cluster import centroids, gaussians, trees
from kvote.geometry.space import Geometry
from kvote.progress import tracked
from kvote.settings.protocol import AlgorithmName, Clustering


@dataclass(frozen=True)
class Algorithm:
    title: str
    fit: Callable[[Geometry, int, np.random.Generator, Clustering], Ints]  # or raises NoPartition
    source: str
    random: bool = False


ALGORITHMS: dict[AlgorithmName, Algorithm] = {
    "kmeans": Algorithm(
        "K-means", centroids.kmeans, "Lloyd 1982, IEEE Trans Inf Theory 28:129", random=True
    ),
    "hierarchical-single": Algorithm(
        "Single linkage", partial(trees.cut, "single"), "Johnson 1967, Psychometrika 32:241"
    ),
    "hierarchical-complete": Algorithm(
        "Complete linkage", partial(trees.cut, "complete"), "Johnson 1967, Psychometrika 32:241"
    ),
    "hierarchical-average": Algorithm(
        "Average linkage",
        partial(trees.cut, "average"),
        "Sokal and Michener 1958, Univ Kansas Sci Bull 38:1409",
    ),
    "hierarchical-ward": Algorithm(
        "Ward linkage", partial(trees.cut, "ward"), "Ward 1963, J Am Stat Assoc 58:236"
    ),
    "som": Algorithm("SOM", centroids.som, "Kohonen 1982, Biol Cybern 43:59", random=True),
    "em": Algorithm(
        "EM", gaussians.em, "Dempster, Laird and Rubin 1977, J R Stat Soc B 39:1", random=True
    ),
    "density": Algorithm(
        "Density-based", gaussians.density, "Hall et al. 2009, SIGKDD Explor 11(1):10", random=True
    ),
    "dbscan": Algorithm("DBSCAN", trees.dbscan, "Ester et al. 1996, Proc KDD 2:226"),
    "spectral": Algorithm("Spectral", centroids.spectral, "Ng, Jordan and Weiss 2001, NIPS 14:849"),
}


@dataclass(frozen=True)
class Cell:
    algorithm: AlgorithmName
    k: int
    status: str  # ok; failed, if the algorithm did not reach k; skipped, if none could
    note: str = ""
    labels: Ints | None = None  # from 1, by size


def fit_cell(
    geometry: Geometry,
    algorithm: AlgorithmName,
    k: int,
    seed: int,
    settings: Clustering,
    replicate: int = 0,
) -> Cell:
    """Run one algorithm at one k, with the random stream that belongs to that cell."""
    # Some cluster must hold two samples, and identical samples must stay together.
    if k > (most := min(geometry.n_samples - 1, len(geometry.distinct))):
        return Cell(algorithm, k, "skipped", f"these samples allow at most {most} clusters")
    rng = stream(seed, algorithm, k, replicate)
    try:
        labels = number_by_size(ALGORITHMS[algorithm].fit(geometry, k, rng, settings))
    except trees.NoPartition as reason:
        return Cell(algorithm, k, "failed", str(reason))
    if labels.max() != k:
        return Cell(algorithm, k, "failed", f"only {labels.max()} of {k} clusters hold samples")
    return Cell(algorithm, k, "ok", labels=labels)


def fit_grid(
    geometry: Geometry,
    algorithms: Iterable[AlgorithmName],
    ks: Sequence[int],
    seed: int,
    settings: Clustering,
) -> list[Cell]:
    """Run each algorithm at each k."""
    places = [(algorithm, k) for algorithm in algorithms for k in ks]
    return [fit_cell(geometry, *place, seed, settings) for place in tracked(places, "clustering")]


def grid_table(cells: Sequence[Cell], samples: Texts) -> pd.DataFrame:
    """One row for each sample of a partition, and one for a cell that has none."""
    none = np.zeros(1, int)
    labels = [none if cell.labels is None else cell.labels for cell in cells]
    about = pd.DataFrame([vars(cell) for cell in cells]).drop(columns="labels")
    table = about.loc[about.index.repeat(list(map(len, labels)))].reset_index(drop=True)
    table.insert(0, "sample", np.concatenate([[""] if it is none else samples for it in labels]))
    table.insert(3, "cluster", np.concatenate(labels))
    return table


def grid_cells(table: pd.DataFrame) -> list[Cell]:
    """The inverse of `grid_table`."""
    cells = table.fillna({"note": ""}).groupby(["algorithm", "k", "status", "note"], sort=False)
    return [
        Cell(name, int(k), status, note, rows.to_numpy() if status == "ok" else None)
        for (name, k, status, note), rows in cells["cluster"]
    ]

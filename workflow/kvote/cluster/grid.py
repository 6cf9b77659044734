"""The algorithms, and the grid of algorithm x k. A cell holds a partition or a reason for none."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Ints, Texts, group_means, number_by_size, random_stream
from kvote.cluster import centroids, factors, gaussians, trees
from kvote.cluster.prototypes import Prototypes
from kvote.geometry.distances import between
from kvote.geometry.space import Geometry
from kvote.progress import with_progress
from kvote.settings.protocol import AlgorithmName, Clustering, MetricName


@dataclass(frozen=True)
class Algorithm:
    title: str
    fit: Callable[[Geometry, int, np.random.Generator, Clustering], Ints]  # or raises NoPartition
    source: str
    random: bool = False
    prototypes: Callable[[Floats, Ints, MetricName], Prototypes] = centroids.centres
    tree: str | None = None  # the method of its dendrogram, if it has one


def _linkage(method: str, source: str) -> Algorithm:
    return Algorithm(f"{method.title()} linkage", partial(trees.cut, method), source, tree=method)


_KAUFMAN = "Kaufman and Rousseeuw 1990, Finding Groups in Data"
ALGORITHMS: dict[AlgorithmName, Algorithm] = {
    "kmeans": Algorithm(
        "K-means", centroids.kmeans, "Lloyd 1982, IEEE Trans Inf Theory 28:129", random=True
    ),
    "hierarchical-single": _linkage("single", "Johnson 1967, Psychometrika 32:241"),
    "hierarchical-complete": _linkage("complete", "Johnson 1967, Psychometrika 32:241"),
    "hierarchical-average": _linkage(
        "average", "Sokal and Michener 1958, Univ Kansas Sci Bull 38:1409"
    ),
    "hierarchical-ward": _linkage("ward", "Ward 1963, J Am Stat Assoc 58:236"),
    "som": Algorithm("SOM", centroids.som, "Kohonen 1982, Biol Cybern 43:59", random=True),
    "em": Algorithm(
        "EM", gaussians.em, "Dempster, Laird and Rubin 1977, J R Stat Soc B 39:1", random=True
    ),
    "density": Algorithm(
        "Density-based", gaussians.density, "Hall et al. 2009, SIGKDD Explor 11(1):10", random=True
    ),
    "dbscan": Algorithm("DBSCAN", trees.dbscan, "Ester et al. 1996, Proc KDD 2:226"),
    "spectral": Algorithm("Spectral", centroids.spectral, "Ng, Jordan and Weiss 2001, NIPS 14:849"),
    "nmf": Algorithm(
        "NMF",
        factors.nmf,
        "Brunet et al. 2004, PNAS 101:4164",
        random=True,
        prototypes=factors.metagenes,
    ),
    "pam": Algorithm(
        "PAM",
        centroids.pam,
        f"{_KAUFMAN}; FasterPAM: Schubert and Rousseeuw 2021, Inf Syst 101:101804",
        prototypes=centroids.medoids,
    ),
    "diana": Algorithm("DIANA", trees.diana, _KAUFMAN, tree="divisive"),
    "skmeans": Algorithm(
        "Spherical k-means",
        centroids.skmeans,
        "Dhillon and Modha 2001, Mach Learn 42:143",
        random=True,
        prototypes=lambda values, labels, _: centroids.centres(values, labels, "cosine"),
    ),
}

BY_CENTROID = {"kmeans", "hierarchical-ward", "som", "spectral"}


@dataclass(frozen=True)
class Cell:
    algorithm: AlgorithmName
    k: int
    status: str  # ok; failed, if the algorithm did not reach k; skipped, if none could
    note: str = ""
    labels: Ints | None = None  # from 1, by size
    view: str = ""  # if set, the labels are of the subsample, and come from that view of the genes


def fit_cell(
    geometry: Geometry,
    algorithm: AlgorithmName,
    k: int,
    seed: int,
    settings: Clustering,
    replicate: int = 0,
) -> Cell:
    """Run one algorithm at one k, with the random stream that belongs to that cell."""
    subsample = geometry.subsample
    # Some cluster must hold two samples, and identical samples must stay together.
    if k > (most := min(subsample.n_samples - 1, len(subsample.distinct))):
        return Cell(algorithm, k, "skipped", f"these samples allow at most {most} clusters")
    rng = random_stream(seed, algorithm, k, replicate)
    try:
        labels = number_by_size(ALGORITHMS[algorithm].fit(subsample, k, rng, settings))
    except trees.NoPartition as reason:
        return Cell(algorithm, k, "failed", str(reason))
    if labels.max() != k:
        return Cell(algorithm, k, "failed", f"only {labels.max()} of {k} clusters hold samples")
    if geometry.is_sampled:
        labels = number_by_size(extend_labels(geometry, labels, algorithm in BY_CENTROID))
    return Cell(algorithm, k, "ok", labels=labels)


def extend_labels(geometry: Geometry, labels: Ints, by_centroid: bool = True) -> Ints:
    """Other samples join the nearest centroid, or else their nearest in the subsample."""
    if not geometry.is_sampled:
        return labels
    if by_centroid and geometry.metric == "euclidean":
        means = group_means(geometry.subsample.coordinates, labels)
        everyone = between(geometry.coordinates, means, "euclidean").argmin(axis=1) + 1
    else:
        everyone = labels[geometry.nearest_in_subsample]
    everyone[geometry.subsample_rows] = labels
    return everyone


def fit_prototypes(
    values: Floats, labels: Ints, algorithm: AlgorithmName, metric: MetricName
) -> Prototypes:
    """What stands for each cluster of a samples x genes matrix, under this algorithm and metric."""
    return ALGORITHMS[algorithm].prototypes(values, labels, metric)


def fit_grid(
    geometry: Geometry,
    algorithms: Iterable[AlgorithmName],
    ks: Sequence[int],
    seed: int,
    settings: Clustering,
) -> list[Cell]:
    """Run each algorithm at each k."""
    places = [(algorithm, k) for algorithm in algorithms for k in ks]
    return [
        fit_cell(geometry, *place, seed, settings) for place in with_progress(places, "clustering")
    ]


def grid_table(cells: Sequence[Cell], samples: Texts) -> pd.DataFrame:
    """One row for each sample of a partition, and one for a cell that has none."""
    if not cells:
        return pd.DataFrame(columns=["sample", "algorithm", "k", "cluster", "status", "note"])
    none = np.zeros(1, int)
    labels = [none if cell.labels is None else cell.labels for cell in cells]
    about = pd.DataFrame([vars(cell) for cell in cells]).drop(columns=["labels", "view"])
    table = about.loc[about.index.repeat(list(map(len, labels)))].reset_index(drop=True)
    table.insert(
        0, "sample", np.concatenate([[""] if found is none else samples for found in labels])
    )
    table.insert(3, "cluster", np.concatenate(labels))
    return table

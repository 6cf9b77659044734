"""The clustering algorithms.

Each is a function `(geometry, k, rng, settings) -> labels`, which may raise `NoPartition`.
"""

from dataclasses import dataclass


class NoPartition(Exception):
    """The algorithm cannot divide this data into k clusters; the message says why."""


@dataclass(frozen=True)
class Algorithm:
    title: str
    function: str
    source: str
    euclidean_only: bool = False  # it averages samples, which no other distance allows
    random: bool = False
    graph: bool = False
    settings: tuple[str, ...] = ()  # the protocol's keys that it reads


_KMEANS = ("kmeans_seeding", "kmeans_components")
_STARTS = ("kmeans_starts", *_KMEANS)

ALGORITHMS = {
    "kmeans": Algorithm(
        "K-means",
        "kvote.cluster.kmeans.kmeans",
        "Lloyd 1982, IEEE Trans Inf Theory 28:129",
        euclidean_only=True,
        random=True,
        settings=_STARTS,
    ),
    "hierarchical-single": Algorithm(
        "Single linkage", "kvote.cluster.trees.single", "Johnson 1967, Psychometrika 32:241"
    ),
    "hierarchical-complete": Algorithm(
        "Complete linkage", "kvote.cluster.trees.complete", "Johnson 1967, Psychometrika 32:241"
    ),
    "hierarchical-average": Algorithm(
        "Average linkage",
        "kvote.cluster.trees.average",
        "Sokal and Michener 1958, Univ Kansas Sci Bull 38:1409",
    ),
    "hierarchical-ward": Algorithm(
        "Ward linkage",
        "kvote.cluster.trees.ward",
        "Ward 1963, J Am Stat Assoc 58:236",
        euclidean_only=True,
    ),
    "som": Algorithm(
        "SOM",
        "kvote.cluster.som.som",
        "Kohonen 1982, Biol Cybern 43:59",
        euclidean_only=True,
        random=True,
    ),
    "em": Algorithm(
        "EM",
        "kvote.cluster.gaussians.em",
        "Dempster, Laird and Rubin 1977, J R Stat Soc B 39:1",
        euclidean_only=True,
        random=True,
        settings=_KMEANS,
    ),
    "density": Algorithm(
        "Density-based",
        "kvote.cluster.gaussians.density",
        "Hall et al. 2009, SIGKDD Explor 11(1):10",
        euclidean_only=True,
        random=True,
        settings=_STARTS,
    ),
    "dbscan": Algorithm(
        "DBSCAN",
        "kvote.cluster.dbscan.dbscan",
        "Ester et al. 1996, Proc KDD 2:226",
        settings=("dbscan_min_samples",),
    ),
    "spectral": Algorithm(
        "Spectral",
        "kvote.cluster.spectral.spectral",
        "Ng, Jordan and Weiss 2001, NIPS 14:849",
        graph=True,
    ),
}

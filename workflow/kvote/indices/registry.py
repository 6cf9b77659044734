"""The validity indices.

Each is a function of one `Partition` that returns a number or raises `Undefined`.
"""

from dataclasses import dataclass


class Undefined(Exception):
    """The index has no value for this partition; the message says why."""


def ratio(numerator: float, denominator: float, reason: str) -> float:
    if denominator == 0:
        raise Undefined(reason)
    return numerator / denominator


@dataclass(frozen=True)
class Index:
    title: str
    better: str  # low or high
    function: str
    source: str
    euclidean_only: bool = False  # it measures distances to centroids
    graph: bool = False  # it judges k on the neighbour graph, whatever the partition


_GAP = "von Luxburg 2007, Stat Comput 17:395"

INDICES = {
    "c_index": Index(
        "C-index",
        "low",
        "kvote.indices.ranked.c_index",
        "Hubert and Schultz 1976, Br J Math Stat Psychol 29:190",
    ),
    "goodman_kruskal": Index(
        "Goodman-Kruskal",
        "high",
        "kvote.indices.ranked.goodman_kruskal",
        "Goodman and Kruskal 1954, J Am Stat Assoc 49:732",
    ),
    "g_plus": Index(
        "G+", "low", "kvote.indices.ranked.g_plus", "Rohlf 1974, Annu Rev Ecol Syst 5:101"
    ),
    "tau": Index("Tau", "high", "kvote.indices.ranked.tau", "Milligan 1981, Psychometrika 46:187"),
    "silhouette": Index(
        "Silhouette",
        "high",
        "kvote.indices.pairwise.silhouette",
        "Rousseeuw 1987, J Comput Appl Math 20:53",
    ),
    "dunn": Index("Dunn", "high", "kvote.indices.pairwise.dunn", "Dunn 1974, J Cybern 4:95"),
    "connectivity": Index(
        "Connectivity",
        "low",
        "kvote.indices.pairwise.connectivity",
        "Handl, Knowles and Kell 2005, Bioinformatics 21:3201",
    ),
    "point_biserial": Index(
        "Point-biserial",
        "high",
        "kvote.indices.pairwise.point_biserial",
        "Milligan 1981, Psychometrika 46:187",
    ),
    "mcclain_rao": Index(
        "McClain-Rao",
        "low",
        "kvote.indices.pairwise.mcclain_rao",
        "McClain and Rao 1975, J Mark Res 12:456",
    ),
    "davies_bouldin": Index(
        "Davies-Bouldin",
        "low",
        "kvote.indices.centroids.davies_bouldin",
        "Davies and Bouldin 1979, IEEE Trans Pattern Anal Mach Intell 1:224",
        euclidean_only=True,
    ),
    "calinski_harabasz": Index(
        "Calinski-Harabasz",
        "high",
        "kvote.indices.centroids.calinski_harabasz",
        "Calinski and Harabasz 1974, Commun Stat 3:1",
        euclidean_only=True,
    ),
    "pbm": Index(
        "PBM",
        "high",
        "kvote.indices.centroids.pbm",
        "Pakhira, Bandyopadhyay and Maulik 2004, Pattern Recognit 37:487",
        euclidean_only=True,
    ),
    "ray_turi": Index(
        "Ray-Turi",
        "low",
        "kvote.indices.centroids.ray_turi",
        "Ray and Turi 1999, Proc ICAPRDT 4:137",
        euclidean_only=True,
    ),
    "wemmert_gancarski": Index(
        "Wemmert-Gancarski",
        "high",
        "kvote.indices.centroids.wemmert_gancarski",
        "Desgraupes 2013, Clustering Indices (R package clusterCrit)",
        euclidean_only=True,
    ),
    "eigengap": Index("Eigengap", "high", "kvote.indices.eigengap.all_genes", _GAP, graph=True),
    "eigengap_quarter": Index(
        "Eigengap on top 1/4", "high", "kvote.indices.eigengap.top_quarter", _GAP, graph=True
    ),
    "eigengap_sixteenth": Index(
        "Eigengap on top 1/16",
        "high",
        "kvote.indices.eigengap.top_sixteenth",
        _GAP,
        graph=True,
    ),
}

"""The criteria that can vote, and the scoring of many partitions by many of them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from kvote.arrays import Ints
from kvote.cluster.grid import Cell, grid_table
from kvote.geometry.embedding import Embedding
from kvote.geometry.space import Geometry
from kvote.indices import centroids, pairwise
from kvote.indices.partition import Batch, Partition, Undefined
from kvote.outputs import ScoredGrid
from kvote.progress import with_progress
from kvote.settings.protocol import ON_THE_GRAPH, CriterionName

Score = tuple[float, str]  # a value, or NaN and the reason
COLUMNS = ["algorithm", "k", "index", "value", "note"]


@dataclass(frozen=True)
class Criterion:
    title: str
    better: Literal["low", "high"]
    score: Callable[[Partition], float] | None  # None if it needs many partitions
    source: str


_MILLIGAN, _LUXBURG = "Milligan 1981, Psychometrika 46:187", "von Luxburg 2007, Stat Comput 17:395"
CRITERIA: dict[CriterionName, Criterion] = {
    "c_index": Criterion(
        "C-index", "low", pairwise.c_index, "Hubert and Schultz 1976, Br J Math Stat Psychol 29:190"
    ),
    "goodman_kruskal": Criterion(
        "Goodman-Kruskal",
        "high",
        pairwise.goodman_kruskal,
        "Goodman and Kruskal 1954, J Am Stat Assoc 49:732",
    ),
    "g_plus": Criterion("G+", "low", pairwise.g_plus, "Rohlf 1974, Annu Rev Ecol Syst 5:101"),
    "tau": Criterion("Tau", "high", pairwise.tau, _MILLIGAN),
    "silhouette": Criterion(
        "Silhouette", "high", pairwise.silhouette, "Rousseeuw 1987, J Comput Appl Math 20:53"
    ),
    "dunn": Criterion("Dunn", "high", pairwise.dunn, "Dunn 1974, J Cybern 4:95"),
    "connectivity": Criterion(
        "Connectivity",
        "low",
        pairwise.connectivity,
        "Handl, Knowles and Kell 2005, Bioinformatics 21:3201",
    ),
    "point_biserial": Criterion("Point-biserial", "high", pairwise.point_biserial, _MILLIGAN),
    "mcclain_rao": Criterion(
        "McClain-Rao", "low", pairwise.mcclain_rao, "McClain and Rao 1975, J Mark Res 12:456"
    ),
    "davies_bouldin": Criterion(
        "Davies-Bouldin",
        "low",
        centroids.davies_bouldin,
        "Davies and Bouldin 1979, IEEE Trans Pattern Anal Mach Intell 1:224",
    ),
    "calinski_harabasz": Criterion(
        "Calinski-Harabasz",
        "high",
        centroids.calinski_harabasz,
        "Calinski and Harabasz 1974, Commun Stat 3:1",
    ),
    "pbm": Criterion(
        "PBM",
        "high",
        centroids.pbm,
        "Pakhira, Bandyopadhyay and Maulik 2004, Pattern Recognit 37:487",
    ),
    "ray_turi": Criterion(
        "Ray-Turi", "low", centroids.ray_turi, "Ray and Turi 1999, Proc ICAPRDT 4:137"
    ),
    "wemmert_gancarski": Criterion(
        "Wemmert-Gancarski",
        "high",
        centroids.wemmert_gancarski,
        "Desgraupes 2013, Clustering Indices (R package clusterCrit)",
    ),
    "eigengap": Criterion("Eigengap", "high", partial(pairwise.eigengap, 0), _LUXBURG),
    "eigengap_quarter": Criterion(
        "Eigengap on top 1/4", "high", partial(pairwise.eigengap, 1), _LUXBURG
    ),
    "eigengap_sixteenth": Criterion(
        "Eigengap on top 1/16", "high", partial(pairwise.eigengap, 2), _LUXBURG
    ),
    "pac": Criterion("PAC", "low", None, "Senbabaoglu, Michailidis and Li 2014, Sci Rep 4:6207"),
    "gap": Criterion(
        "Gap statistic", "high", None, "Tibshirani, Walther and Hastie 2001, J R Stat Soc B 63:411"
    ),
    "cophenetic": Criterion(
        "Cophenetic correlation", "high", None, "Brunet et al. 2004, PNAS 101:4164"
    ),
}


def score_partitions(
    geometry: Geometry, partitions: Sequence[Ints], indices: Sequence[CriterionName]
) -> list[dict[CriterionName, Score]]:
    """For each partition, its score by each index."""
    codes = [np.unique(labels, return_inverse=True)[1] for labels in partitions]
    usable = [i for i, labels in enumerate(codes) if 0 < labels.max() < len(labels) - 1]
    unusable = (math.nan, "an index needs two clusters, and a cluster of two samples")
    scores = [dict.fromkeys(indices, unusable) for _ in partitions]
    batch = Batch(geometry, [codes[i] for i in usable])
    for place, i in enumerate(with_progress(usable, "scoring partitions")):
        partition = Partition(batch, place)
        scores[i] = {name: _score(name, partition) for name in indices}
    return scores


def score_cells(
    geometry: Geometry, cells: Sequence[Cell], criteria: Sequence[CriterionName]
) -> pd.DataFrame:
    """One row for each cell and index; a cell without a partition keeps its reason.

    Criteria that need many partitions are left to their own stages.
    """
    indices = [name for name in criteria if CRITERIA[name].score]
    partitions = [cell.labels[geometry.subsample_rows] for cell in cells if cell.labels is not None]
    scored = iter(score_partitions(geometry.subsample, partitions, indices))
    # An index of the graph is the same for every algorithm, so it is listed, and votes, once.
    algorithms = [cell.algorithm for cell in cells]
    owner = next((name for name in algorithms if name in ON_THE_GRAPH), algorithms[0])
    by_cell = [None if cell.labels is None else next(scored) for cell in cells]
    by_k = {cell.k: scores for cell, scores in zip(cells, by_cell, strict=True) if scores}
    rows = []
    for cell, found in zip(cells, by_cell, strict=True):
        scores = found or dict.fromkeys(indices, (math.nan, f"{cell.status}: {cell.note}"))
        # The graph keeps its vote where the algorithm that it is listed under failed.
        scores |= {
            name: score for name, score in by_k.get(cell.k, {}).items() if name in ON_THE_GRAPH
        }
        rows += [
            (cell.algorithm, cell.k, name, *score)
            for name, score in scores.items()
            if cell.algorithm == owner or name not in ON_THE_GRAPH
        ]
    return pd.DataFrame(rows, columns=COLUMNS)


def score_grid(
    embedding: Embedding, cells: Sequence[Cell], ks: range, criteria: Sequence[CriterionName]
) -> ScoredGrid:
    """The algorithms' ordinary partitions at these k, and their scores, as tables."""
    cells = [cell for cell in cells if cell.k in ks and not cell.view]
    if not cells:
        return ScoredGrid()
    table = grid_table(cells, embedding.samples)
    return ScoredGrid(
        indices=score_cells(embedding.geometry, cells, criteria),
        cells=table[["algorithm", "k", "status", "note"]].drop_duplicates(ignore_index=True),
        grid=table.loc[table["status"] == "ok", ["sample", "algorithm", "k", "cluster"]],
    )


def all_scores(indices: pd.DataFrame, others: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The scores of single partitions, followed by those of resampling and the gap statistic."""
    scores = [indices, *(table for table in others.values() if "index" in table)]
    return pd.concat([table for table in scores if len(table)] or [indices], ignore_index=True)


def _score(name: CriterionName, partition: Partition) -> Score:
    function = CRITERIA[name].score
    assert function
    try:
        return function(partition), ""
    except Undefined as reason:
        return math.nan, f"undefined: {reason}"

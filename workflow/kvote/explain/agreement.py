"""Where the samples lie, and how well partitions agree with known classes."""

import math

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from kvote.arrays import Floats


def compare(clusters: pd.Series, classes: pd.Series | None) -> dict[str, object]:
    """A partition's sizes (as "44/18"), adjusted Rand index and adjusted mutual information.

    Both series are indexed by sample. Samples of unknown class count only towards the sizes, and
    the two scores are NaN unless at least two classes are present.
    """
    sizes = "/".join(map(str, clusters.value_counts()))
    known = pd.Series() if classes is None else classes.reindex(clusters.index).dropna()
    if known.nunique() < 2:
        return {"sizes": sizes, "ari": math.nan, "ami": math.nan}
    pair = clusters[known.index].to_numpy(), pd.factorize(known)[0]
    return {
        "sizes": sizes,
        "ari": adjusted_rand_score(*pair),
        "ami": adjusted_mutual_info_score(*pair),
    }


def partition_agreement(grid: pd.DataFrame, classes: pd.Series | None) -> pd.DataFrame:
    """One row for each partition of a (sample, algorithm, k, cluster) table."""
    cells = grid.set_index("sample").groupby(["algorithm", "k"], sort=False)["cluster"]
    return pd.DataFrame(
        {"algorithm": algorithm, "k": k} | compare(clusters, classes)
        for (algorithm, k), clusters in cells
    )


def contingency_table(splits: pd.DataFrame, classes: pd.Series) -> pd.DataFrame:
    """The samples of each class in each cluster of `splits` (samples x k), omitting zeros."""
    long = splits.melt(var_name="k", value_name="cluster", ignore_index=False)
    long["class"] = long.index.map(classes)
    return long.groupby(["k", "cluster", "class"]).size().reset_index(name="samples")


def first_components(coordinates: Floats, samples: pd.Index) -> tuple[pd.DataFrame, list[float]]:
    """The first two principal coordinates, and the share of the variance along each."""
    if coordinates.shape[1] < 2:
        coordinates = np.pad(coordinates, [(0, 0), (0, 2)])
    variances = np.einsum("ij,ij->j", coordinates, coordinates)
    table = pd.DataFrame({"sample": samples, "pc1": coordinates[:, 0], "pc2": coordinates[:, 1]})
    return table, (variances[:2] / (variances.sum() or 1)).tolist()


def dendrogram_table(distances: Floats, samples: pd.Index, method: str) -> pd.DataFrame:
    """The tree over condensed `distances`, one row a node: the samples, then each merge."""
    leaves = pd.DataFrame({"sample": list(samples), "height": 0.0, "size": 1})
    merges = pd.DataFrame(linkage(distances, method), columns=["left", "right", "height", "size"])
    nodes = pd.concat([leaves, merges], ignore_index=True).reset_index(names="node")
    nodes = nodes.astype({"left": "Int64", "right": "Int64", "size": int})
    return nodes[["node", "sample", "left", "right", "height", "size"]]

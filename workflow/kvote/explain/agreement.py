"""Agreement with known classes, and the tables of principal components and the dendrogram."""

import math

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

from kvote.arrays import Floats, adjusted_rand_index
from kvote.geometry.space import Geometry
from kvote.prepare.transform import gene_variances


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
        "ari": adjusted_rand_index(*pair),
        "ami": adjusted_mutual_info_score(*pair),
    }


def partition_agreement(grid: pd.DataFrame, classes: pd.Series | None) -> pd.DataFrame:
    """One row for each partition of a (sample, algorithm, k, cluster) table."""
    cells = grid.set_index("sample").groupby(["algorithm", "k"], sort=False)["cluster"]
    return pd.DataFrame(
        {"algorithm": algorithm, "k": k} | compare(clusters, classes)
        for (algorithm, k), clusters in cells
    ).reindex(columns=["algorithm", "k", "sizes", "ari", "ami"])


def class_agreement(levels: pd.DataFrame, classes: pd.DataFrame) -> pd.DataFrame:
    """One row for each column of known classes and each level."""
    return pd.DataFrame(
        {"column": name, "k": k} | compare(levels[k], classes[name].dropna())
        for name in classes
        for k in levels
    ).drop(columns="sizes")


def contingency_table(splits: pd.DataFrame, classes: pd.Series) -> pd.DataFrame:
    """The samples of each class in each cluster of `splits` (samples x k), omitting zeros."""
    long = splits.melt(var_name="k", value_name="cluster", ignore_index=False)
    long["class"] = long.index.map(classes)
    return long.groupby(["k", "cluster", "class"]).size().reset_index(name="samples")


def first_components(geometry: Geometry, samples: pd.Index) -> tuple[pd.DataFrame, list[float]]:
    """The first two principal coordinates, and the share of the variance along each."""
    first = np.pad(geometry.coordinates[:, :2], [(0, 0), (0, 1)])[:, :2]
    table = pd.DataFrame({"sample": samples, "pc1": first[:, 0], "pc2": first[:, 1]})
    return table, (first.var(axis=0) / (gene_variances(geometry.values).sum() or 1)).tolist()


def dendrogram_table(tree: Floats, samples: pd.Index) -> pd.DataFrame:
    """SciPy's linkage matrix, one row a node: the samples, then each merge."""
    leaves = pd.DataFrame({"sample": list(samples), "height": 0.0, "size": 1})
    merges = pd.DataFrame(tree, columns=["left", "right", "height", "size"])
    nodes = pd.concat([leaves, merges], ignore_index=True).reset_index(names="node")
    nodes = nodes.astype({"left": "Int64", "right": "Int64", "size": int})
    return nodes[["node", "sample", "left", "right", "height", "size"]]

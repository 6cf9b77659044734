"""Where each sample lies: its principal components and its silhouette at every k."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import squareform

from kvote.explain.agreement import compare
from kvote.indices.pairwise import sample_silhouettes

SPLIT_COLUMNS = ["k", "sizes", "ari", "ami", "silhouette"]


def first_components(
    coordinates: NDArray[np.floating], samples: pd.Index
) -> tuple[pd.DataFrame, list[float]]:
    """The first two principal coordinates, and the share of the variance along each."""
    if coordinates.shape[1] < 2:
        coordinates = np.pad(coordinates, [(0, 0), (0, 2)])
    variances = np.einsum("ij,ij->j", coordinates, coordinates)
    table = pd.DataFrame({"sample": samples, "pc1": coordinates[:, 0], "pc2": coordinates[:, 1]})
    return table, (variances[:2] / (variances.sum() or 1)).tolist()


def silhouette_widths(distances: NDArray[np.floating], splits: pd.DataFrame) -> pd.DataFrame:
    """Each sample's silhouette width in each column of `splits` (samples x k)."""
    square = squareform(distances)
    widths = {k: sample_silhouettes(square, splits[k].to_numpy()) for k in splits}
    return pd.DataFrame(widths, index=splits.index)


def split_table(
    splits: pd.DataFrame, widths: pd.DataFrame, classes: pd.Series | None
) -> pd.DataFrame:
    """For each k: the clusters' sizes, their agreement with the classes and the mean silhouette."""
    rows = [(k, *compare(splits[k], classes), widths[k].mean()) for k in splits]
    return pd.DataFrame(rows, columns=SPLIT_COLUMNS)

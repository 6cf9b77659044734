"""Splits that are all but perfect. The graph can overlook them when some groups are small."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kvote.arrays import Ints
from kvote.choose.limits import SMALLEST_CLUSTER
from kvote.cluster.cells import Cell

BONUS = 1.0  # as much as a unanimous vote by margin


def clean_splits(cells: Sequence[Cell], scores: pd.DataFrame, limit: float) -> dict[int, Ints]:
    """By k, the partition with the lowest C-index, where that is under `limit`.

    Only a dip counts: merging or splitting one small cluster of many leaves the index low too.
    So does setting a sample or two apart, so tiny clusters do not count either.
    """
    c_index = scores[scores["index"] == "c_index"].set_index(["algorithm", "k"])["value"].to_dict()
    best: dict[int, tuple[float, Ints]] = {}
    for cell in cells:
        if cell.labels is not None and np.bincount(cell.labels)[1:].min() >= SMALLEST_CLUSTER:
            value = c_index.get((cell.algorithm, cell.k), np.nan)
            if value < (best[cell.k][0] if cell.k in best else limit):
                best[cell.k] = value, cell.labels
    return {
        k: labels
        for k, (value, labels) in best.items()
        if all(value <= best[other][0] for other in (k - 1, k + 1) if other in best)
    }

"""Splits that are all but perfect. The graph can overlook them when some groups are small."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kvote.arrays import Ints
from kvote.choose.limits import SMALLEST_CLUSTER
from kvote.cluster.cells import Cell

BONUS = 1.0  # as much as a unanimous vote by margin


def clean_splits(cells: Sequence[Cell], scores: pd.DataFrame, limit: float) -> dict[int, Ints]:
    """By k, the partitions that share the lowest C-index, if it is under `limit`.

    Setting a sample or two apart also lowers the index, so tiny clusters do not count.
    """
    c_index = scores[scores["index"] == "c_index"].set_index(["algorithm", "k"])["value"].to_dict()
    clean = [
        (value, cell.k, cell.labels)
        for cell in cells
        if cell.labels is not None
        and (value := c_index.get((cell.algorithm, cell.k), np.nan)) < limit
        and np.bincount(cell.labels)[1:].min() >= SMALLEST_CLUSTER
    ]
    lowest = min((value for value, _, _ in clean), default=0)
    return {k: labels for value, k, labels in reversed(clean) if value <= lowest + 1e-12}

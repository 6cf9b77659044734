"""Score many partitions by many indices."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from kvote.arrays import Ints
from kvote.cluster.cells import Cell
from kvote.cluster.registry import ALGORITHMS
from kvote.geometry.space import Geometry
from kvote.indices.partition import Batch, Partition
from kvote.indices.registry import INDICES, Undefined
from kvote.lazy import function_at
from kvote.progress import tracked

Score = tuple[float, str]  # a value, or NaN and the reason
COLUMNS = ["algorithm", "k", "index", "value", "note"]


def score_partitions(
    geometry: Geometry, partitions: Sequence[Ints], indices: Sequence[str]
) -> list[dict[str, Score]]:
    codes = [np.unique(labels, return_inverse=True)[1] for labels in partitions]
    usable = [i for i, labels in enumerate(codes) if 0 < labels.max() < len(labels) - 1]
    unusable = (math.nan, "an index needs two clusters, and a cluster of two samples")
    scores = [dict.fromkeys(indices, unusable) for _ in partitions]
    batch = Batch(geometry, [codes[i] for i in usable])
    for place, i in enumerate(tracked(usable, "scoring partitions")):
        partition = Partition(batch, place)
        scores[i] = {name: _score(name, partition) for name in indices}
    return scores


def score_cells(geometry: Geometry, cells: Sequence[Cell], indices: Sequence[str]) -> pd.DataFrame:
    """One row for each cell and index; a cell without a partition keeps its reason."""
    partitions = [cell.labels for cell in cells if cell.labels is not None]
    scored = iter(score_partitions(geometry, partitions, indices))
    # An index of the graph is the same for every algorithm, so it is listed, and votes, once.
    algorithms = [cell.algorithm for cell in cells]
    owner = next((name for name in algorithms if ALGORITHMS[name].graph), algorithms[0])
    rows = []
    for cell in cells:
        missing = dict.fromkeys(indices, (math.nan, f"{cell.status}: {cell.note}"))
        scores = missing if cell.labels is None else next(scored)
        rows += [
            (cell.algorithm, cell.k, name, *score)
            for name, score in scores.items()
            if cell.algorithm == owner or not INDICES[name].graph
        ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _score(name: str, partition: Partition) -> Score:
    try:
        return function_at(INDICES[name].function)(partition), ""
    except Undefined as reason:
        return math.nan, f"undefined: {reason}"

"""The eigengap: how much more cleanly the neighbour graph cuts into k parts than into k + 1."""

from functools import partial

from kvote.indices.partition import Partition
from kvote.indices.registry import Undefined


def _eigengap(view: int, partition: Partition) -> float:
    by_view = partition.geometry.eigenvalues
    values = by_view[min(view, len(by_view) - 1)]  # other metrics than Euclidean have one view
    if partition.k == len(values):
        raise Undefined("each distinct sample is a cluster")
    return float(values[partition.k - 1] - values[partition.k])


all_genes = partial(_eigengap, 0)
top_quarter = partial(_eigengap, 1)
top_sixteenth = partial(_eigengap, 2)

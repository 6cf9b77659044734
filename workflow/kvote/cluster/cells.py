"""One cell of the grid: a partition, or the reason why there is none."""

from dataclasses import dataclass

from kvote.arrays import Ints, Settings, number_by_size
from kvote.cluster.registry import ALGORITHMS, NoPartition
from kvote.geometry.space import Geometry
from kvote.lazy import function_at
from kvote.seeds import stream


@dataclass(frozen=True)
class Cell:
    algorithm: str
    k: int
    status: str  # ok; failed, if the algorithm did not reach k; skipped, if none could
    note: str = ""
    labels: Ints | None = None  # from 1, by size


def largest_k(geometry: Geometry) -> int:
    """Some cluster must hold two samples, and identical samples must stay together."""
    return min(geometry.n_samples - 1, len(geometry.distinct))


def fit_cell(
    geometry: Geometry, algorithm: str, k: int, seed: int, settings: Settings, replicate: int = 0
) -> Cell:
    if k > largest_k(geometry):
        note = f"these samples allow at most {largest_k(geometry)} clusters"
        return Cell(algorithm, k, "skipped", note)
    fit = function_at(ALGORITHMS[algorithm].function)
    try:
        labels = number_by_size(fit(geometry, k, stream(seed, algorithm, k, replicate), settings))
    except NoPartition as reason:
        return Cell(algorithm, k, "failed", str(reason))
    if labels.max() != k:
        return Cell(algorithm, k, "failed", f"only {labels.max()} of {k} clusters hold samples")
    return Cell(algorithm, k, "ok", labels=labels)

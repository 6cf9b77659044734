"""The size of jobs: blocks of k, and memory and time from the size of a dataset."""

import math
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from kvote.files import read_json
from kvote.settings.base import as_list

BASE_MB = 700
SMALL_FILE = 5_000_000  # bytes; however it is packed, it fits in the base
BASE_MINUTES = 10


@dataclass(frozen=True)
class Cost:
    """Peak memory in copies of the matrix and of a samples x samples table; minutes likewise."""

    matrices: float = 0
    squares: float = 0


COSTS = {
    "read": Cost(matrices=3),
    "prepare": Cost(matrices=4, squares=6),
    "choose": Cost(matrices=2, squares=4),
    "cluster": Cost(matrices=0.5, squares=4),
    "score": Cost(matrices=0.5, squares=5),
    "replicate": Cost(matrices=0.5, squares=2),
    "explain": Cost(matrices=2, squares=3),
    "light": Cost(matrices=0.2),
}


@dataclass(frozen=True)
class Size:
    cells: int
    paired: int = 0  # the samples of which every pair is compared

    @classmethod
    def of(cls, described: Path, pairwise_samples: int | str) -> Size:
        """From a dataset's input.json, and a protocol's setting."""
        facts = read_json(described)
        samples = facts["n_samples"]
        most = pairwise_samples if isinstance(pairwise_samples, int) else samples
        return cls(samples * facts["n_genes"], min(samples, most))

    @classmethod
    def of_source(cls, source: str | list[str], measured: Path) -> Size:
        """Before reading. Counts, the densest text, take about three bytes a value."""
        if is_measured(source):
            return cls(read_json(measured)["cells"] if measured.exists() else 0)
        files = map(Path, as_list(source))
        return cls(sum(file.stat().st_size // 3 for file in files if file.is_file()))

    def mem_mb(self, stage: str, attempt: int) -> int:
        """Each retry doubles it."""
        return (BASE_MB + math.ceil(self._megabytes(stage))) * 2 ** (attempt - 1)

    def minutes(self, stage: str, attempt: int) -> int:
        return (BASE_MINUTES + math.ceil(self._megabytes(stage) / 100)) * 2 ** (attempt - 1)

    def _megabytes(self, stage: str) -> float:
        cost = COSTS[stage]
        return 8e-6 * (cost.matrices * self.cells + cost.squares * self.paired**2)


def is_measured(source: str | list[str]) -> bool:
    """Whether a matrix needs fetching or opening to know its size: it is remote or packed."""
    if isinstance(source, list):
        return any(map(is_measured, source))
    is_big = Path(source).is_file() and Path(source).stat().st_size > SMALL_FILE
    is_text = source.lower().endswith((".tsv", ".csv", ".txt", ".gct"))
    return "://" in source or ".h5ad" in source.lower() or (is_big and not is_text)


def k_blocks(ks: range, k_per_job: int) -> list[str]:
    """Names such as `2-10` and `3`. Boundaries count from 2, so a wider range keeps full blocks."""
    blocks = [list(block) for _, block in groupby(ks, lambda k: (k - 2) // k_per_job)]
    return [f"{block[0]}-{block[-1]}" if len(block) > 1 else str(block[0]) for block in blocks]


def block_ks(block: str) -> list[int]:
    first, _, last = block.partition("-")
    return list(range(int(first), int(last or first) + 1))

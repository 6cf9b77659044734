"""Threads, memory and run time for a job, from the size of its dataset."""

import math
from dataclasses import dataclass
from pathlib import Path

from kvote.files import read_json

BASE_MB = 500
BASE_MINUTES = 10
MANY_SAMPLES = 2000  # below this, more threads gain nothing


@dataclass(frozen=True)
class Cost:
    """Peak memory in copies of the matrix and of a samples x samples table; minutes likewise."""

    matrices: float = 0
    squares: float = 0
    threads: int = 1


COSTS = {
    "read": Cost(matrices=3),
    "prepare": Cost(matrices=4),
    "geometry": Cost(matrices=0.5, squares=6, threads=4),
    "cluster": Cost(matrices=0.5, squares=4),
    "score": Cost(matrices=0.5, squares=5, threads=2),
    "replicate": Cost(matrices=0.5, squares=2),
    "explain": Cost(matrices=2, squares=3),
    "light": Cost(matrices=0.2),
}


@dataclass(frozen=True)
class Size:
    samples: int
    cells: int

    @classmethod
    def of(cls, described: Path, source: Path) -> "Size":
        """From input.json once it exists, and until then from the size of the user's file."""
        if described.exists():
            facts = read_json(described)
            return cls(facts["n_samples"], facts["n_samples"] * facts["n_genes"])
        return cls.of_file(source)

    @classmethod
    def of_file(cls, source: Path) -> "Size":
        """Counts, the densest input, take about four bytes a value, or two if compressed."""
        density = 4 if source.suffix in (".tsv", ".csv", ".txt", ".gct") else 2
        return cls(0, source.stat().st_size // density if source.is_file() else 0)

    def threads(self, stage: str) -> int:
        return COSTS[stage].threads if self.samples > MANY_SAMPLES else 1

    def mem_mb(self, stage: str, attempt: int) -> int:
        """Each retry doubles it."""
        return (BASE_MB + math.ceil(self._megabytes(stage))) * 2 ** (attempt - 1)

    def minutes(self, stage: str, attempt: int) -> int:
        return (BASE_MINUTES + math.ceil(self._megabytes(stage) / 100)) * 2 ** (attempt - 1)

    def _megabytes(self, stage: str) -> float:
        cost = COSTS[stage]
        return 8e-6 * (cost.matrices * self.cells + cost.squares * self.samples**2)

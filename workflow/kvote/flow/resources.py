"""The size of jobs: blocks of k, and threads, memory and time from the size of a dataset."""

import math
from dataclasses import dataclass
from itertools import groupby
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
    "prepare": Cost(matrices=4, squares=6, threads=4),
    "choose": Cost(matrices=2, squares=4, threads=2),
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
    def of(cls, folder: Path, source: str) -> "Size":
        """From input.json once it exists, and until then from the size of the user's file."""
        if (described := folder / "input.json").exists():
            facts = read_json(described)
            return cls(facts["n_samples"], facts["n_samples"] * facts["n_genes"])
        return cls.of_file(Path(source))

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


def k_blocks(ks: range, k_per_job: int) -> list[str]:
    """Names such as `2-10` and `3`. Boundaries count from 2, so a wider range keeps full blocks."""
    blocks = [list(block) for _, block in groupby(ks, lambda k: (k - 2) // k_per_job)]
    return [f"{block[0]}-{block[-1]}" if len(block) > 1 else str(block[0]) for block in blocks]


def block_ks(block: str) -> list[int]:
    first, _, last = block.partition("-")
    return list(range(int(first), int(last or first) + 1))

"""Blocks of k, the unit of one clustering job."""

from itertools import groupby


def k_blocks(ks: range, k_per_job: int) -> list[str]:
    """Names such as `2-10` and `3`. Boundaries count from 2, so a wider range keeps full blocks."""
    blocks = [list(block) for _, block in groupby(ks, lambda k: (k - 2) // k_per_job)]
    return [f"{block[0]}-{block[-1]}" if len(block) > 1 else str(block[0]) for block in blocks]


def block_ks(block: str) -> list[int]:
    first, _, last = block.partition("-")
    return list(range(int(first), int(last or first) + 1))

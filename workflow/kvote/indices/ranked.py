"""Indices that ask whether the within-cluster pairs are the closest pairs.

Nw, Nb and Nt count the within-cluster, between-cluster and all pairs; s+ and s- count the
concordant and discordant comparisons. Tied comparisons count for neither.
"""

import math

from kvote.indices.partition import Partition
from kvote.indices.registry import Undefined, ratio

ALL_EQUAL = "all distances are equal"


def c_index(partition: Partition) -> float:
    """(S - Smin) / (Smax - Smin), where Smin and Smax sum the Nw smallest and largest distances."""
    tally, sums = partition.tally, partition.batch.prefix_sums
    if not tally.discordant:  # exactly 0, however the sums were rounded
        if not tally.concordant:
            raise Undefined(ALL_EQUAL)
        return 0.0
    smallest = sums[tally.within]
    largest = sums[tally.within + tally.between] - sums[tally.between]
    return min(1.0, max(0.0, ratio(tally.within_sum - smallest, largest - smallest, ALL_EQUAL)))


def goodman_kruskal(partition: Partition) -> float:
    """(s+ - s-) / (s+ + s-)."""
    plus, minus = partition.tally.concordant, partition.tally.discordant
    return ratio(plus - minus, plus + minus, ALL_EQUAL)


def g_plus(partition: Partition) -> float:
    """2 s- / (Nt (Nt - 1))."""
    tally = partition.tally
    return tally.discordant / math.comb(tally.within + tally.between, 2)


def tau(partition: Partition) -> float:
    """(s+ - s-) / sqrt(Nw Nb Nt (Nt - 1) / 2)."""
    tally = partition.tally
    comparisons = tally.within * tally.between * math.comb(tally.within + tally.between, 2)
    return (tally.concordant - tally.discordant) / math.sqrt(comparisons)

"""A partition to be scored, with caches for the work that indices and partitions share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kvote.arrays import Floats, Ints, group_means
from kvote.geometry.space import Geometry
from kvote.indices.pair_counts import PairCounts, RankedPairs, count_pairs, rank_pairs


class Undefined(Exception):
    """The index has no value for this partition; the message says why."""


def ratio(numerator: float, denominator: float, reason: str) -> float:
    if denominator == 0:
        raise Undefined(reason)
    return numerator / denominator


@dataclass
class Batch:
    """All the partitions of one geometry that are scored together."""

    geometry: Geometry
    partitions: Sequence[Ints]  # labels from 0

    @cached_property
    def pairs(self) -> RankedPairs:
        return rank_pairs(self.geometry.distances)

    @cached_property
    def pair_counts(self) -> list[PairCounts]:
        return count_pairs(self.pairs, self.partitions)

    @cached_property
    def prefix_sums(self) -> dict[int, float]:
        """The sum of the m smallest distances, for every m that an index asks for."""
        distances = self.pairs.distances
        sizes = {size for counts in self.pair_counts for size in (counts.within, counts.between)}
        ends = sorted(sizes | {len(distances)})
        sums = np.add.reduceat(distances, [0, *ends[:-1]]).cumsum()
        return dict(zip(ends, sums.tolist(), strict=True))


class Partition:
    """The partition at `position` in a batch. Each index takes one as its argument."""

    def __init__(self, batch: Batch, position: int) -> None:
        self.batch, self.position = batch, position
        self.geometry, self.labels = batch.geometry, batch.partitions[position]
        self.k = int(self.labels.max()) + 1

    @property
    def pair_counts(self) -> PairCounts:
        return self.batch.pair_counts[self.position]

    @cached_property
    def centroids(self) -> Floats:
        """Averaged as offsets from a member, so a cluster of identical samples has no scatter."""
        values = self.geometry.values
        members = values[np.unique(self.labels, return_index=True)[1]]
        return members + group_means(values - members[self.labels], self.labels)

    @cached_property
    def to_own_centroid(self) -> Floats:
        offsets = self.geometry.values - self.centroids[self.labels]
        return np.sqrt(np.einsum("ij,ij->i", offsets, offsets))

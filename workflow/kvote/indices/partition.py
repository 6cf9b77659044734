"""A partition as the indices see it, with the work that partitions share done only once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kvote.arrays import Floats, Ints, group_means
from kvote.geometry.space import Geometry
from kvote.indices.tallies import RankedPairs, Tally, rank_pairs, tally_partitions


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
    def tallies(self) -> list[Tally]:
        return tally_partitions(self.pairs, self.partitions)

    @cached_property
    def prefix_sums(self) -> dict[int, float]:
        """The sum of the m smallest distances, for every m that an index asks for."""
        distances = self.pairs.distances
        counts = {m for tally in self.tallies for m in (tally.within, tally.between)}
        ends = sorted(counts | {len(distances)})
        sums = np.add.reduceat(distances, [0, *ends[:-1]]).cumsum()
        return dict(zip(ends, sums.tolist(), strict=True))


@dataclass
class Partition:
    batch: Batch
    place: int

    @property
    def geometry(self) -> Geometry:
        return self.batch.geometry

    @property
    def labels(self) -> Ints:
        return self.batch.partitions[self.place]

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def tally(self) -> Tally:
        return self.batch.tallies[self.place]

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

"""Counts and sums of within-cluster pairs for many partitions, in one pass over the ranked pairs.

Each pair gets a bitmask, with a bit for every partition in which its samples share a cluster.
Pairs with the same mask are added up together, and a partition's sum is that of the masks
which have its bit.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kvote.arrays import Floats, Ints, row_blocks

MASK_BITS = 32
BIN_BITS = 16


@dataclass(frozen=True)
class RankedPairs:
    order: Ints  # positions in the condensed vector, closest pair first
    distances: Floats  # in that order
    ranks: Ints  # from 0 and doubled, so that the mean rank of a tie is a whole number
    tied: Ints | slice  # the positions in that order whose distance is not unique
    run_lengths: Ints  # how `tied` divides into runs of one distance


def rank_pairs(condensed: Floats) -> RankedPairs:
    order, distances = _sort(condensed)
    total = len(order)
    starts_run = np.ones(total + 1, dtype=bool)
    np.not_equal(distances[1:], distances[:-1], out=starts_run[1:-1])
    is_tied = ~(starts_run[:-1] & starts_run[1:])
    firsts = np.flatnonzero(is_tied & starts_run[:-1])
    lasts = np.flatnonzero(is_tied & starts_run[1:])
    lengths = lasts - firsts + 1
    tied = slice(None) if is_tied.all() else np.flatnonzero(is_tied)
    ranks = np.arange(0, 2 * total, 2)
    ranks[tied] = np.repeat(firsts + lasts, lengths)
    return RankedPairs(order, distances, ranks, tied, lengths)


def _sort(condensed: Floats) -> tuple[Ints, Floats]:
    """`argsort`, several times faster: sort keys that hold the distance above the position.

    Floats of one sign sort as their bits do. The position displaces the last bits, so
    distances that differ only there are put right afterwards.
    """
    position_mask = (1 << len(condensed).bit_length()) - 1
    keys = condensed.view(np.int64) & ~position_mask
    keys |= np.arange(len(keys))
    keys.sort()
    order = keys & position_mask
    distances = condensed.take(order)
    inversions = np.flatnonzero(distances[1:] < distances[:-1])
    if len(inversions):
        prefixes = np.unique(keys[inversions] & ~position_mask)
        starts = keys.searchsorted(prefixes)
        lengths = keys.searchsorted(prefixes | position_mask, side="right") - starts
        shifts = np.repeat(starts - lengths.cumsum() + lengths, lengths)
        positions = np.arange(lengths.sum()) + shifts
        resorted = positions[distances[positions].argsort()]
        order[positions], distances[positions] = order[resorted], distances[resorted]
    return order, distances


@dataclass(frozen=True)
class PairCounts:
    """One partition's pairs. A comparison is of a within-cluster with a between-cluster pair."""

    within: int
    between: int
    within_sum: float
    concordant: int  # comparisons in which the within-cluster pair is closer
    discordant: int
    largest_within: float
    smallest_between: float


def count_pairs(pairs: RankedPairs, partitions: Sequence[Ints]) -> list[PairCounts]:
    """Each partition's labels must count from 0, and give it both kinds of pair."""
    counts: list[PairCounts] = []
    for start in range(0, len(partitions), MASK_BITS):
        group = partitions[start : start + MASK_BITS]
        halves = _masks(group).take(pairs.order).view("<u2").reshape(-1, 2)
        for half, first in enumerate(range(0, len(group), BIN_BITS)):
            masks = np.ascontiguousarray(halves[:, half])
            counts += _count(pairs, masks, group[first : first + BIN_BITS])
    return counts


def _masks(partitions: Sequence[Ints]) -> Ints:
    """The masks in condensed order."""
    n = len(partitions[0])
    dtype = np.min_scalar_type(max(labels.max() for labels in partitions))
    table = np.zeros((n, MASK_BITS), dtype)
    table[:, : len(partitions)] = np.transpose(partitions)
    masks = np.empty(n * (n - 1) // 2, "<u4")
    end = 0
    for row in range(n - 1):
        later = table[row + 1 :].ravel()
        # Flat comparison is several times faster than broadcasting over so short an axis.
        own = np.frombuffer(table[row].tobytes() * (n - row - 1), dtype)
        start, end = end, end + n - row - 1
        masks[start:end] = np.packbits(later == own, bitorder="little").view("<u4")
    return masks


def _count(pairs: RankedPairs, masks: Ints, partitions: Sequence[Ints]) -> Iterator[PairCounts]:
    masks &= (1 << len(partitions)) - 1
    rank_sums = np.zeros(1 << len(partitions), np.int64)
    distance_sums = np.zeros(1 << len(partitions))
    for block in row_blocks(len(masks), cells=1 << 16):
        bins = masks[block].astype(np.intp)
        np.add.at(rank_sums, bins, pairs.ranks[block])
        np.add.at(distance_sums, bins, pairs.distances[block])
    tied_masks = masks[pairs.tied]

    for position, labels in enumerate(partitions):
        bit = 1 << position
        sizes = np.bincount(labels)
        within = int(sizes @ (sizes - 1)) // 2
        between = len(masks) - within
        ties = _tied_comparisons((tied_masks & bit) != 0, pairs.run_lengths)
        # Mann-Whitney: the rank sum counts the discordant comparisons and half of the ties.
        doubled_ranks = int(rank_sums.reshape(-1, 2, bit)[:, 1].sum())
        discordant = (doubled_ranks - within * (within - 1) - ties) // 2
        concordant = within * between - ties - discordant
        within_sum = float(distance_sums.reshape(-1, 2, bit)[:, 1].sum())
        largest = float(pairs.distances[-1 - _first(masks[::-1], bit, bit)])
        smallest = float(pairs.distances[_first(masks, bit, 0)])
        yield PairCounts(within, between, within_sum, concordant, discordant, largest, smallest)


def _tied_comparisons(is_within: np.ndarray, run_lengths: Ints) -> int:
    if not len(run_lengths):
        return 0
    if len(is_within) > 500 * len(run_lengths):  # counting is fastest, once it outweighs the loop
        runs = np.split(is_within, run_lengths.cumsum()[:-1])
        within = np.array([np.count_nonzero(run) for run in runs])
    else:
        within = np.add.reduceat(is_within, run_lengths.cumsum() - run_lengths, dtype=np.int32)
    return int(within @ (run_lengths - within))


def _first(masks: Ints, bit: int, state: int) -> int:
    """The first pair whose `bit` is in `state`. It comes early, so look a block at a time."""
    for block in row_blocks(len(masks), cells=1 << 14):
        found = (masks[block] & bit) == state
        if found.any():
            return block.start + int(found.argmax())
    raise ValueError("the partition lacks within-cluster or between-cluster pairs")

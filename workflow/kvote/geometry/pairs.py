"""The pairs of samples in order of distance."""

from dataclasses import dataclass

import numpy as np

from kvote.arrays import Floats, Ints


@dataclass(frozen=True)
class RankedPairs:
    order: Ints  # positions in the condensed vector, closest pair first
    distances: Floats  # in that order
    ranks: Ints  # from 0 and doubled, so that the mean rank of a tie is a whole number
    tied: Ints | slice  # the places in that order whose distance is not unique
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
        places = np.arange(lengths.sum()) + np.repeat(starts - lengths.cumsum() + lengths, lengths)
        mended = places[distances[places].argsort()]
        order[places], distances[places] = order[mended], distances[mended]
    return order, distances

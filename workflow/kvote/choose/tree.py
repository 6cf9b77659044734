"""From the vote's partition to a tree of groups, of which at most three levels are shown."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from kvote.arrays import Floats, Ints
from kvote.choose.cohort import Cohort
from kvote.choose.evidence import Evidence
from kvote.choose.search import best_split, many_groups, small_groups
from kvote.choose.separation import (
    clarity,
    codes,
    count,
    is_arbitrary,
    is_clear,
    members,
    mergers,
    widens,
)

VOTE_WEIGHT = 1.2  # how much clearer a merger must be than the vote's partition; docs/accuracy.md
NEARLY_TIED = 0.9  # of the headline's score
MOST_LEVELS = 3
DEPTH = 3  # of searches inside searches


@dataclass(frozen=True)
class Levels:
    """Nested partitions by their k, coarse to fine, with clusters numbered from 0 by size."""

    partitions: dict[int, Ints]
    headline: int
    evidence: Evidence | None = None  # for the headline, as a split of all the samples
    tied: int | None = None


def find_levels(cohort: Cohort, voted: Ints) -> Levels:
    """Merge the vote's clusters upward, choose the headline, and search inside its groups."""
    voted, settings = codes(voted), cohort.settings
    if not settings.null_replicates:
        return Levels({count(voted): voted}, count(voted))
    if settings.forced:
        return _first_levels(cohort, [voted])
    root = cohort.group(cohort.everyone)
    score = partial(_score, root.points, voted)
    start = _mended(cohort, voted)
    merged = _true_mergers(root.points, start)
    if start is not voted:  # its groups were found by their gaps, which a merger must widen
        merged = [it for it in merged if widens(root.points, it, start)]
    voted, coarser = start, sorted(filter(cohort.allows, merged), key=score, reverse=True)
    rivals = sorted([voted, *coarser[:1]], key=score, reverse=True)
    top = next(filter(cohort.is_distinct, rivals), None)
    if top is None and (top := _missed_by_the_vote(cohort, voted)) is not None:
        coarser = []
    if top is None:  # a clear split still comes first where samples are too few to prove it
        ranked = rivals if is_clear(root.points, rivals[0]) else [voted, *coarser[:1]]
        return _first_levels(cohort, ranked if root.varies else ranked[:1])

    between = [it for it in coarser if count(it) > count(top)]
    headline, *finer = _look_inside(cohort, top, max([voted, *between], key=score))
    above = [it for it in coarser if count(it) < count(top) and widens(root.points, it, headline)]
    shown = chain([headline], finer, filter(cohort.is_distinct, above[: MOST_LEVELS - 1]))
    levels = _first_levels(cohort, filter(cohort.allows, shown))
    others = {k: score(it) for k, it in levels.partitions.items() if k != levels.headline}
    close = [k for k in others if others[k] >= NEARLY_TIED * score(headline)]
    return replace(levels, tied=max(close, key=others.__getitem__, default=None))


def search(cohort: Cohort, rows: Ints, depth: int = DEPTH) -> Ints:
    """Labels for the finest distinct groups among `rows`; all 0 if there are none."""
    if depth and cohort.can_test(rows):
        points = cohort.group(rows).points
        for labels in (best_split(points), *small_groups(points)[:1]):
            if labels is not None and cohort.weigh(rows, labels).verdict == "distinct":
                inside = [search(cohort, rows[part], depth - 1) for part in members(labels)]
                return _divide(labels, inside)
    return np.zeros(len(rows), dtype=int)


def _score(points: Floats, voted: Ints, labels: Ints) -> float:
    return clarity(points, labels) * (VOTE_WEIGHT if np.array_equal(labels, voted) else 1)


def _mended(cohort: Cohort, voted: Ints) -> Ints:
    """The vote's partition, unless there are more groups than the grid, or it tears small ones."""
    points, settings = cohort.group(cohort.everyone).points, cohort.settings
    many = many_groups(points, settings.ks[-1]) if settings.k_grows else None
    if many is not None and cohort.is_distinct(many):
        return many
    for small in small_groups(points):
        shares = np.bincount(voted, weights=small) / np.bincount(voted)
        apart = codes(np.where(small, -1, voted))
        is_torn = np.count_nonzero(shares) > 1 and shares.max() < 0.5
        if is_torn and cohort.allows(apart) and cohort.is_distinct(small):
            voted = apart
    return voted


def _true_mergers(points: Floats, labels: Ints) -> list[Ints]:
    """The mergers of a partition, but for those that only lump equidistant groups."""
    ladder = [labels, *mergers(points, labels)]
    return [
        coarse
        for step, coarse in enumerate(ladder[1:], 1)
        if not any(is_arbitrary(points, coarse, fine) for fine in ladder[:step])
    ]


def _missed_by_the_vote(cohort: Cohort, voted: Ints) -> Ints | None:
    """Clear groups that are more, or smaller, than the vote's clusters."""
    points = cohort.group(cohort.everyone).points
    found = many_groups(points, count(voted)), *small_groups(points)[:1]
    clear = (it for it in found if it is not None and is_clear(points, it) and cohort.allows(it))
    return next(filter(cohort.is_distinct, clear), None)


def _look_inside(cohort: Cohort, top: Ints, voted: Ints) -> list[Ints]:
    """The headline, which is `top` unless that lumps equal groups; the leaves; a level between."""
    points, middle, headline = cohort.group(cohort.everyone).points, top, top
    # The vote's clusters stay as a level, unless they cut noise, or clear groups at random.
    if count(voted) > count(top) and (
        not is_clear(points, top) or cohort.weigh(cohort.everyone, voted).p_value < 0.5
    ):
        middle = _divide(top, [_unless_noise(cohort, rows, voted[rows]) for rows in members(top)])
    leaves = _divide(middle, [search(cohort, rows) for rows in members(middle)])
    finer = list(filter(cohort.allows, [leaves, *mergers(points, leaves, within=middle)]))
    as_clear = (it for it in finer if clarity(points, it) >= NEARLY_TIED * clarity(points, middle))
    middle = next((it for it in as_clear if is_arbitrary(points, middle, it)), middle)
    if is_arbitrary(points, top, middle) and cohort.is_distinct(middle):
        headline = middle
    if count(voted) == cohort.settings.ks[-1]:  # the vote could go no higher: finer levels compete
        clearest = max([headline, *finer], key=partial(_score, points, voted))
        headline = clearest if cohort.is_distinct(clearest) else headline
    return [headline, *finer[:1], middle]


def _first_levels(cohort: Cohort, ranked: Iterable[Ints]) -> Levels:
    """The first few of some nested partitions, of which the very first is the headline."""
    by_k: dict[int, Ints] = {}
    for labels in ranked:
        by_k[count(labels)] = labels
        if len(by_k) == MOST_LEVELS:
            break
    headline = next(iter(by_k))
    evidence = cohort.weigh(cohort.everyone, by_k[headline])
    return Levels(dict(sorted(by_k.items())), headline, evidence)


def _unless_noise(cohort: Cohort, rows: Ints, labels: Ints) -> Ints:
    is_split = np.ptp(labels) and cohort.weigh(rows, labels).verdict != "none"
    return labels if is_split else np.zeros_like(labels)


def _divide(labels: Ints, inside: list[Ints]) -> Ints:
    """Split each cluster by the labels that `inside` holds for it."""
    finer = np.zeros(len(labels), dtype=int)
    for rows, parts in zip(members(labels), inside, strict=True):
        finer[rows] = finer.max() + 1 + parts
    return codes(finer)

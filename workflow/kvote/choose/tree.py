"""From the vote's partition to a tree of groups, of which at most three levels are shown."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Ints, number_by_size
from kvote.choose.ensemble import own_margins
from kvote.choose.evidence import (
    FEWEST_TESTED,
    LEVEL,
    PATIENCE,
    Evidence,
    Group,
    has_structure,
    weigh_split,
)
from kvote.choose.search import MOST_LINKED, best_split, many_groups, small_group
from kvote.choose.separation import clarity, is_arbitrary, is_clear, mergers, widens
from kvote.geometry.space import Geometry
from kvote.prepare.pipeline import Preparation
from kvote.settings.protocol import Protocol

VOTE_WEIGHT = 1.2  # how much clearer a merger must be than the vote's partition; docs/accuracy.md
NEARLY_TIED = 0.9  # of the headline's weighted clarity
MOST_LEVELS = 3
DEPTH = 3  # of searches inside searches


@dataclass(frozen=True)
class Levels:
    """Nested partitions by their k, coarse to fine, with clusters numbered from 0 by size."""

    partitions: dict[int, Ints]
    headline: int
    evidence: Evidence | None = None  # for the headline, as a split of all the samples
    tied: int | None = None


class Cohort:
    """The samples of one analysis. Each group of them is prepared, and each split tested, once."""

    def __init__(
        self,
        preparation: Preparation,
        geometry: Geometry,
        settings: Protocol,
    ) -> None:
        self.preparation, self.geometry = preparation, geometry
        self.settings, self.subjects = settings, preparation.subjects
        self.everyone = np.arange(geometry.n_samples)
        self.searched: dict[bytes, Evidence] = {}  # by rows: the best split found inside
        self._groups: dict[bytes, Group] = {}
        self._tested: dict[tuple[bytes, bytes], Evidence] = {}

    def group(self, rows: Ints) -> Group:
        """Some samples, on the genes that vary most among them."""
        if rows.tobytes() not in self._groups:
            is_all = len(rows) == len(self.everyone)
            geometry = (
                self.geometry
                if is_all
                else Geometry(self.preparation.among(rows, self.settings), most=MOST_LINKED)
            )
            recipe = self.preparation.recipe
            is_scaled = recipe.sample_scaling == "standardise"
            self._groups[rows.tobytes()] = Group(
                geometry.coordinates,
                has_structure(geometry.values),
                len(recipe.genes) / np.mean(recipe.normalisation.spread**2)
                if is_scaled
                else np.inf,
                None if self.subjects is None else self.subjects[rows],
            )
        return self._groups[rows.tobytes()]

    def threshold(self, rows: Ints) -> float:
        """A group's share of the 5%, by size, as in Kimes et al. 2017, Biometrics 73:811."""
        return LEVEL * ((len(rows) - 1) / (len(self.everyone) - 1))

    def can_test(self, rows: Ints) -> bool:
        least_p = 1 / (PATIENCE * (self.settings.null_replicates + 1))
        return len(rows) >= FEWEST_TESTED and self.threshold(rows) >= least_p

    def weigh(self, rows: Ints, labels: Ints) -> Evidence:
        """The evidence for splitting the samples in `rows` as their `labels` say."""
        labels = _by_size(labels)
        key = rows.tobytes(), labels.tobytes()
        if key not in self._tested:
            threshold, replicates = self.threshold(rows), self.settings.null_replicates
            self._tested[key] = weigh_split(self.group(rows), labels, threshold, replicates)
        return self._tested[key]

    def allows(self, labels: Ints) -> bool:
        """Whether a partition has a k that the settings accept."""
        ks = self.settings.ks
        return _count(labels) in ks or (self.settings.k_grows and _count(labels) > ks[-1])

    def is_distinct(self, labels: Ints) -> bool:
        return self.weigh(self.everyone, labels).verdict == "distinct"

    def search(self, rows: Ints, depth: int = DEPTH) -> Ints:
        """Labels for the finest distinct groups among `rows`; all 0 if there are none."""
        if depth and self.can_test(rows):
            for find in (best_split, small_group):
                if (labels := find(self.group(rows).points)) is None:
                    continue
                self.searched[rows.tobytes()] = evidence = self.weigh(rows, labels)
                if evidence.verdict == "distinct":
                    inside = (self.search(rows[it], depth - 1) for it in _members(labels))
                    return _divide(labels, inside)
        return np.zeros(len(rows), dtype=int)


def find_levels(cohort: Cohort, voted: Ints) -> Levels:
    """Merge the vote's clusters upward, choose the headline, and search inside its groups."""
    voted, settings, everyone = _by_size(voted), cohort.settings, cohort.everyone
    if not settings.null_replicates:
        return Levels({_count(voted): voted}, _count(voted))
    if settings.forced:
        return _levels(cohort, [voted])
    points = cohort.group(everyone).points
    many = many_groups(points, settings.ks[-1]) if settings.k_grows else None
    if many is not None and cohort.is_distinct(many):
        voted = _by_size(many)

    def score(labels: Ints) -> float:
        return clarity(points, labels) * (VOTE_WEIGHT if np.array_equal(labels, voted) else 1)

    merged = sorted(filter(cohort.allows, _true_mergers(points, voted)), key=score, reverse=True)
    rivals = sorted([voted, *merged[:1]], key=score, reverse=True)
    headline = next(filter(cohort.is_distinct, rivals), None)
    if headline is None:
        missed = many_groups(points, _count(voted)), small_group(points)
        allowed = (it for it in missed if it is not None and cohort.allows(it))
        headline = next(filter(cohort.is_distinct, allowed), None)
        merged = merged if headline is None else []
    if headline is None:  # a clear split still comes first where samples are too few to prove it
        ranked = rivals if is_clear(points, rivals[0]) else [voted, *merged[:1]]
        return _levels(cohort, ranked if cohort.group(everyone).varies else ranked[:1])

    # The vote's clusters stay as a finer level, unless they cut noise, or no better than chance.
    middle = headline
    if _count(voted) > _count(headline) and cohort.weigh(everyone, voted).p_value < 0.5:
        parts = (_unless_noise(cohort, rows, voted[rows]) for rows in _members(headline))
        middle = _divide(headline, parts)
    leaves = _divide(middle, map(cohort.search, _members(middle)))
    finer = list(filter(cohort.allows, [leaves, *mergers(points, leaves, middle)]))
    middle = next((it for it in finer if is_arbitrary(points, middle, it)), middle)
    if is_arbitrary(points, headline, middle) and cohort.is_distinct(middle):
        headline = middle
    if _count(voted) == settings.ks[-1]:  # the vote could not go higher, so finer levels compete
        clearest = max([headline, *finer], key=score)
        headline = clearest if cohort.is_distinct(clearest) else headline
    above = [it for it in merged if _count(it) < _count(headline)]
    coarse = [it for it in above if widens(points, it, headline)][: MOST_LEVELS - 1]
    shown = chain([headline, *finer[:1], middle], filter(cohort.is_distinct, coarse))
    return _levels(cohort, filter(cohort.allows, shown), score)


def describe_groups(cohort: Cohort, levels: Levels) -> tuple[pd.DataFrame, dict[int, Floats]]:
    """The tree's table, root first; and for each level, each sample's least margin on its way."""
    partitions, is_tested = list(levels.partitions.values()), levels.evidence is not None
    margins, table = np.ones((len(partitions), len(cohort.everyone))), []
    waiting = [("all", "", 0, 1, cohort.everyone)]
    for name, parent, level, cluster, rows in waiting:
        below = next((i for i, it in enumerate(partitions) if np.ptp(it[rows])), None)
        evidence, children = cohort.searched.get(rows.tobytes()), []
        if below is not None:
            labels = partitions[below][rows]
            children = _members(labels)
            evidence = cohort.weigh(rows, labels) if is_tested else None
            settings, clusters = cohort.settings, number_by_size(labels)
            own = (
                own_margins(cohort.group(rows).points, clusters, "kmeans", "euclidean")
                if level
                else own_margins(
                    cohort.geometry.values, clusters, settings.algorithms[0], settings.metric
                )
            )
            margins[below:, rows] = np.minimum(margins[below:, rows], own)
            for number, child in enumerate(children, 1):
                full_name = f"{name}.{number}".removeprefix("all.")
                waiting.append((full_name, name, below + 1, labels[child[0]] + 1, rows[child]))
        row = {"group": name, "parent": parent, "level": level, "cluster": cluster}
        row |= {"size": len(rows), "children": len(children)}
        table.append(row | _columns(evidence, is_tested and not cohort.can_test(rows), children))
    return pd.DataFrame(table), dict(zip(levels.partitions, margins, strict=True))


def _columns(evidence: Evidence | None, is_small: bool, children: list[Ints]) -> dict[str, object]:
    if evidence is None:
        note = "too small to test" if is_small else "not tested"
        blank = {"verdict": None, "p_value": np.nan, "threshold": np.nan}
        return blank | {"replicates": 0, "note": note}
    note = "" if evidence.replicates else "too few independent samples to test"
    if evidence.verdict == "distinct" and not children:
        note = "its split is not shown, since it would exceed `k`"
    found = {key: getattr(evidence, key) for key in ("verdict", "p_value", "threshold")}
    return found | {"replicates": evidence.replicates, "note": note}


def _levels(
    cohort: Cohort, ranked: Iterable[Ints], score: Callable[[Ints], float] | None = None
) -> Levels:
    """The first few of some nested partitions, of which the very first is the headline."""
    by_k: dict[int, Ints] = {}
    for labels in ranked:
        by_k[_count(labels)] = _by_size(labels)
        if len(by_k) == MOST_LEVELS:
            break
    headline, *others = by_k
    tied = None
    if score and others:
        rival = max(others, key=lambda k: score(by_k[k]))
        tied = rival if score(by_k[rival]) >= NEARLY_TIED * score(by_k[headline]) else None
    evidence = cohort.weigh(cohort.everyone, by_k[headline])
    return Levels(dict(sorted(by_k.items())), headline, evidence, tied)


def _true_mergers(points: Floats, labels: Ints) -> list[Ints]:
    """The mergers of a partition, but for those that only lump equidistant groups."""
    ladder = [labels, *mergers(points, labels)]
    return [
        coarse
        for step, coarse in enumerate(ladder[1:], 1)
        if not any(is_arbitrary(points, coarse, fine) for fine in ladder[:step])
    ]


def _unless_noise(cohort: Cohort, rows: Ints, labels: Ints) -> Ints:
    is_split = np.ptp(labels) and cohort.weigh(rows, labels).verdict != "none"
    return labels if is_split else np.zeros_like(labels)


def _divide(labels: Ints, inside: Iterable[Ints]) -> Ints:
    """Split each cluster by the labels that `inside` holds for it."""
    finer = np.zeros(len(labels), dtype=int)
    for rows, parts in zip(_members(labels), inside, strict=True):
        finer[rows] = finer.max() + 1 + parts
    return _by_size(finer)


def _members(labels: Ints) -> list[Ints]:
    return [np.flatnonzero(labels == cluster) for cluster in np.unique(labels)]


def _by_size(labels: Ints) -> Ints:
    return number_by_size(labels) - 1


def _count(labels: Ints) -> int:
    return int(labels.max()) + 1

"""The groups of one cohort, the evidence for splitting each, and the table that lists them."""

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
from kvote.choose.search import MOST_LINKED
from kvote.choose.separation import CLEAR, codes, count, leading, members, separations
from kvote.geometry.embedding import Embedding
from kvote.geometry.space import Geometry
from kvote.prepare.layer import Layer
from kvote.settings.protocol import Protocol


class Cohort:
    """The samples of one analysis. Each group of them is prepared, and each split tested, once."""

    def __init__(self, layer: Layer, embedding: Embedding, settings: Protocol) -> None:
        self.layer, self.geometry, self.settings = layer, embedding.geometry, settings
        self.subjects = embedding.subjects
        self.everyone = np.arange(len(embedding.samples))
        self._groups: dict[bytes, Group] = {}
        self._tested: dict[bytes, dict[bytes, Evidence]] = {}  # by rows, and then by labels

    def group(self, rows: Ints) -> Group:
        """Some samples, on the genes that vary most among them."""
        if rows.tobytes() not in self._groups:
            geometry, recipe = self.geometry, self.layer.recipe
            if len(rows) < len(self.everyone):
                geometry = Geometry(self.layer.among(rows, self.settings), most=MOST_LINKED)
            norm = np.inf
            if recipe.sample_scaling == "standardise":
                norm = len(recipe.genes) / np.mean(recipe.normalisation.spread**2)
            subjects = self.subjects
            self._groups[rows.tobytes()] = Group(
                geometry.coordinates,
                has_structure(geometry.values),
                norm,
                None if subjects is None else subjects[rows],
            )
        return self._groups[rows.tobytes()]

    def threshold(self, rows: Ints) -> float:
        """A group's share of the 5%, by size, as in Kimes et al. 2017, Biometrics 73:811."""
        return LEVEL * ((len(rows) - 1) / (len(self.everyone) - 1))

    def can_test(self, rows: Ints) -> bool:
        """Whether any split of a group could meet its threshold."""
        most_drawn = PATIENCE * (self.settings.null_replicates + 1)
        return len(rows) >= FEWEST_TESTED and self.threshold(rows) * most_drawn >= 1

    def weigh(self, rows: Ints, labels: Ints) -> Evidence:
        """The evidence for splitting the samples in `rows` as their `labels` say."""
        labels = codes(labels)
        tested = self._tested.setdefault(rows.tobytes(), {})
        if labels.tobytes() not in tested:
            limits = self.threshold(rows), self.settings.null_replicates
            tested[labels.tobytes()] = weigh_split(self.group(rows), labels, *limits)
        return tested[labels.tobytes()]

    def is_distinct(self, labels: Ints) -> bool:
        """Whether a partition of the whole cohort is."""
        return self.weigh(self.everyone, labels).verdict == "distinct"

    def touching(self, labels: Ints) -> list[int]:
        """The numbers of the closest two of three or more clusters, if no gap is shown there.

        The evidence for a split is a mean over its clusters, so it does not vouch for each pair.
        """
        k = count(labels)
        apart = separations(leading(self.group(self.everyone).points, k), labels, k)
        if k == 2 or apart.min() >= CLEAR:
            return []
        pair = sorted(int(it) for it in np.unravel_index(apart.argmin(), apart.shape))
        rows = np.flatnonzero(np.isin(labels, pair))
        alone = weigh_split(
            self.group(rows), codes(labels[rows]), LEVEL, self.settings.null_replicates
        )
        return [] if alone.verdict == "distinct" else [it + 1 for it in pair]

    def allows(self, labels: Ints) -> bool:
        """Whether a partition has a k that the settings accept."""
        ks = self.settings.ks
        return count(labels) in ks or (self.settings.k_grows and count(labels) > ks[-1])

    def describe(self, levels: list[Ints]) -> tuple[pd.DataFrame, Floats]:
        """Walk down nested partitions, given coarse to fine.

        Returns:
            The tree's table, root first; and levels x samples, the least margin of each sample in
            the splits down to that level.
        """
        margins, table = np.ones((len(levels), len(self.everyone))), []
        waiting = [("all", "", 0, 1, self.everyone)]
        for name, parent, level, cluster, rows in waiting:
            row = {"group": name, "parent": parent, "level": level, "cluster": cluster}
            below = next((i for i, it in enumerate(levels) if np.ptp(it[rows])), None)
            if below is None:
                table.append(row | {"size": len(rows), "children": 0} | self._columns(rows))
                continue
            labels = levels[below][rows]
            children = members(labels)
            for number, child in enumerate(children, 1):
                child_name = f"{name}.{number}".removeprefix("all.")
                waiting.append((child_name, name, below + 1, labels[child[0]] + 1, rows[child]))
            margins[below:, rows] = np.minimum(margins[below:, rows], self._margins(rows, labels))
            row |= {"size": len(rows), "children": len(children)}
            table.append(row | self._columns(rows, labels))
        return pd.DataFrame(table), margins

    def _margins(self, rows: Ints, labels: Ints) -> Floats:
        """The root's suit the protocol's algorithm and distance; the others are by centroid."""
        clusters, settings = number_by_size(labels), self.settings
        if len(rows) < len(self.everyone):
            return own_margins(self.group(rows).points, clusters, "kmeans", "euclidean")
        return own_margins(self.geometry.values, clusters, settings.algorithms[0], settings.metric)

    def _columns(self, rows: Ints, labels: Ints | None = None) -> dict[str, object]:
        """The evidence for a group's split into `labels`; for a leaf, for the best one tried."""
        is_testing = self.settings.null_replicates > 0
        tried = list(self._tested.get(rows.tobytes(), {}).values())
        if labels is not None and is_testing:
            tried = [self.weigh(rows, labels)]
        if not tried:
            why = "no split was found" if self.can_test(rows) else "too small to test"
            note = why if is_testing else "not tested"
            blank = {"verdict": None, "p_value": np.nan, "threshold": np.nan, "replicates": 0}
            return blank | {"note": note}
        evidence = min(tried, key=lambda it: it.p_value)
        note = "" if evidence.replicates else "too few independent samples to test"
        if labels is None and evidence.verdict == "distinct":
            note = "its split is not shown, since it would exceed `k`"
        shown = ("verdict", "p_value", "threshold", "replicates")
        return {name: getattr(evidence, name) for name in shown} | {"note": note}

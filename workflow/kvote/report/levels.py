"""The partitions that a report can show, and how they match what was known of the samples."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex, to_rgb

from kvote.explain.associations import ALPHA
from kvote.results import Results
from kvote.words import joined

ONE_GROUP = "#7d8996"
# Annotations are shown unasked up to this number, if they have at most this many categories.
MAX_ANNOTATIONS, MAX_CATEGORIES = 3, 12
TINTS = (0, 0.45, -0.4, 0.7, -0.65, 0.25, -0.2)  # towards white, or if negative towards black


@dataclass(frozen=True)
class Partition:
    """Each sample's cluster, outliers apart, and each cluster's colour and any name."""

    labels: pd.Series
    colours: dict[int, str]
    names: dict[int, str]

    def title(self, cluster: int) -> str:
        """As in "2" or "2 Basal"."""
        return f"{cluster} {self.names.get(cluster, '')}".strip()


def levels_of(run: Results) -> dict[int, Results]:
    """Each level by its k, coarse to fine; of a run that shows one level, that one."""
    return {k: run.at(k) for k in ([run.shown] if run.shown else run.choice.levels)}


def first_k(run: Results) -> int:
    """The k that is shown first: the headline's, or 1 if there is nothing to explain."""
    return run.shown or (run.best_k if run.explained else 1)


def partitions_of(run: Results) -> dict[int, Partition]:
    """By k, with 1 for all the samples. A k that is no level borrows the headline's colours."""
    splits, found = run.partitions.drop(run.unclustered), {}
    for k, level in levels_of(run).items():
        clusters = level.clusters.set_index("cluster")
        names = {cluster: name for cluster, name in clusters["name"].dropna().items() if name}
        found[k] = Partition(splits[k], clusters["colour"].to_dict(), names)
    lender = found[run.shown or run.best_k]
    for k in splits.columns.difference(list(found)):
        found[k] = Partition(splits[k], _borrowed(splits[k], lender), {})
    found[1] = Partition(pd.Series(1, splits.index), {1: ONE_GROUP}, {})
    return dict(sorted(found.items()))


def _borrowed(labels: pd.Series, lender: Partition) -> dict[int, str]:
    """The colour of most of a cluster's samples, tinted if a larger cluster has it."""
    colours: dict[int, str] = {}
    used: list[np.intp] = []
    for cluster in np.unique(labels).tolist():
        source = np.bincount(lender.labels.to_numpy()[labels.to_numpy() == cluster]).argmax()
        tint = TINTS[used.count(source) % len(TINTS)]
        mixed = np.array(to_rgb(lender.colours[int(source)])) * (1 - abs(tint)) + max(tint, 0)
        colours[cluster] = to_hex(tuple(mixed.clip(0, 1)))
        used.append(source)
    return colours


def without_gap(level: Results) -> list[list[int]]:
    """The families of this level's clusters that a split made without showing a gap.

    A family from a coarser level counts for as long as its members stay whole.
    """
    k, tree, levels = first_k(level), level.tree, level.levels
    failed = tree.loc[tree["verdict"].isin(["continuous", "none"]), "group"]
    families = []
    for _, made in tree[tree["parent"].isin(failed)].groupby("parent"):
        first = levels.columns[made["level"].iloc[0] - 1]
        now = np.unique(levels.loc[levels[first].isin(made["cluster"]), k])
        if first <= k and len(now) == len(made):
            families.append(now.tolist())
    return families


def unproven(level: Results) -> str:
    """A sentence for all that rests on clusters which failed the test; else empty."""
    if level.choice.too_few:
        return "There are too few samples to tell whether a gap separates these clusters."
    if level.verdict == "none":
        return "No gap separates these clusters: noise would split as well."
    if level.verdict == "continuous":
        return "No gap separates these clusters: they may be overlapping subtypes, or a gradient."
    families = ", and that between ".join(
        joined(list(map(str, family))) for family in without_gap(level)
    )
    return (
        families
        and f"Tested on its own, the split between clusters {families} showed no clear gap."
    )


def caveats_of(run: Results) -> list[str]:
    """The dataset's caveat and the protocol's."""
    return [caveat for caveat in (run.study.caveat, run.settings.caveat) if caveat]


def followed(
    associations: pd.DataFrame, kinds: Collection[str] = ("category", "number")
) -> list[str]:
    """The annotations that the clusters follow, best supported first."""
    if associations.empty:
        return []
    chosen = (associations["fdr"] < ALPHA) & associations["kind"].isin(kinds)
    return associations.loc[chosen, "column"].tolist()


def class_columns(columns: dict[str, str]) -> list[str]:
    """Of the sheet's columns by role, those of known classes."""
    return [name for role, name in columns.items() if role.startswith("class")]


def telling_columns(
    sheet: pd.DataFrame, associations: pd.DataFrame, columns: dict[str, str]
) -> list[str]:
    """The known classes and the categories that the clusters follow, if they have few values."""
    names = dict.fromkeys([*class_columns(columns), *followed(associations, ["category"])])
    few = (name for name in names if name in sheet and 0 < sheet[name].nunique() <= MAX_CATEGORIES)
    return list(islice(few, max(MAX_ANNOTATIONS, len(class_columns(columns)))))


def cross_table(labels: pd.Series, values: pd.Series) -> pd.DataFrame:
    """Clusters x values, counting the samples that have both."""
    pairs = pd.DataFrame({"cluster": labels, "value": values.reindex(labels.index)})
    return pairs.value_counts().unstack(fill_value=0).sort_index()


def new_classes(run: Results) -> pd.Series | None:
    """The known classes of the classified samples.

    The sheet says nothing of samples from another file, even those of the same name.
    """
    if run.classes is None or (run.settings.classify and run.settings.classify.expression):
        return None
    return run.classes.reindex(run.classified["sample"]).dropna()


def count_matches(level: Results, partition: Partition) -> tuple[int, int]:
    """How many classified samples fall in a cluster mostly of their own class, and of how many."""
    known = new_classes(level)
    if known is None or level.classes is None or known.empty:
        return 0, 0
    commonest = cross_table(partition.labels, level.classes).idxmax(axis=1).rename(str)
    calls = level.classified.set_index("sample")["cluster"].astype(str)[known.index]
    return int((calls.map(commonest) == known).sum()), len(known)

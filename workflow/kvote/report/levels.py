"""The partitions that a report can show, and how they match what was known of the samples."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from kvote.explain.associations import ALPHA
from kvote.explain.names import inherit_colours
from kvote.results import Results
from kvote.words import joined

ONE_GROUP = "#7d8996"
# Annotations are shown unasked up to this number, if they have at most this many categories.
MAX_ANNOTATIONS, MAX_CATEGORIES = 3, 12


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
        found[k] = Partition(
            splits[k], inherit_colours(splits[k], lender.labels.map(lender.colours)), {}
        )
    found[1] = Partition(pd.Series(1, splits.index), {1: ONE_GROUP}, {})
    return dict(sorted(found.items()))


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


def split_verdicts(level: Results) -> set[str | None]:
    """The verdicts of the splits that make this level. The headline's was tested as a whole."""
    k, levels = first_k(level), level.choice.levels
    if k not in levels or k == level.best_k:
        return {level.verdict}
    after = levels.index(level.best_k) + 1 if k > level.best_k else 0
    made = level.tree[level.tree["level"].between(after + 1, levels.index(k) + 1)]
    verdicts = level.tree.loc[level.tree["group"].isin(made["parent"]), "verdict"].dropna()
    return {*verdicts, *[level.verdict] * bool(after)} or {None}


def unproven(level: Results) -> str:
    """A sentence for all that rests on clusters which failed the test; else empty."""
    verdicts = split_verdicts(level)
    if level.choice.too_few:
        return "There are too few samples to tell whether a gap separates these clusters."
    if verdicts == {"none"}:
        return "No gap separates these clusters: noise would split as well."
    if "continuous" in verdicts and "distinct" not in verdicts:
        return "No gap separates these clusters: they may be overlapping subtypes, or a gradient."
    if first_k(level) > level.best_k and level.verdict == "continuous":
        return f"These clusters divide the {level.best_k} between which no gap was shown."
    if verdicts <= {"distinct", None} and first_k(level) != level.best_k:
        return ""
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
    return pairs.value_counts().unstack(fill_value=0).sort_index().sort_index(axis=1)


def new_classes(run: Results) -> pd.Series | None:
    """The known classes of the classified samples.

    The sheet says nothing of samples from another file, even those of the same name.
    """
    if run.classes is None or (run.settings.classify and run.settings.classify.expression):
        return None
    return run.classes.reindex(run.classified["sample"]).dropna()


def matches_class(level: Results) -> pd.Series:
    """For each classified sample of a known class, whether that is its cluster's commonest."""
    known = new_classes(level)
    if known is None or level.classes is None or known.empty:
        return pd.Series(dtype=bool)
    labels = level.partitions[first_k(level)].drop(level.unclustered)
    commonest = cross_table(labels, level.classes).idxmax(axis=1).rename(str)
    calls = level.classified.set_index("sample")["cluster"].astype(str)[known.index]
    return calls.map(commonest) == known

"""Every table and fact of one analysis. The Snakefile reads this list, so it imports no pandas."""

from __future__ import annotations

from dataclasses import Field, dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Self

from kvote.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame, Series

Facts = dict[str, Any]
_MARKERS = (
    "cluster direction rank gene symbol description difference log2_fold_change effect_size "
    "p_value fdr"
)


def table(columns: str, *, file: str = "", optional: bool = False, by_level: bool = False) -> Any:
    """A field that is saved as a TSV file, named after the field unless `file` is given.

    A table that does not apply has these `columns` and no rows; if `optional`, it is not saved.
    One that is made `by_level` describes the headline level, and `Results.at` gives the others.
    """
    return field(
        default=None,
        metadata={
            "columns": columns.split(),
            "file": file,
            "optional": optional,
            "by_level": by_level,
        },
    )


@dataclass(kw_only=True, eq=False, repr=False)
class Results:
    """The data of a `kvote.Run`. docs/outputs.md describes each table and its columns."""

    input: Facts
    preparation: Facts
    summary: Facts
    explanation: Facts = field(default_factory=dict)
    shown: int | None = None  # the k of the level that the tables describe, if not the headline
    whole: Self | None = None  # the results that such a level was taken from

    assignments: DataFrame = table("sample cluster confidence outlier")
    tree: DataFrame = table(
        "group parent level cluster size children verdict p_value threshold replicates note",
        file="groups",
    )
    clusters: DataFrame = table("cluster id name colour size parent", by_level=True)
    classified: DataFrame = table("sample cluster confidence", optional=True, by_level=True)
    markers: DataFrame = table(_MARKERS, by_level=True)
    sibling_markers: DataFrame = table(_MARKERS, by_level=True)
    genes: DataFrame = table(
        "cluster gene symbol difference log2_fold_change t p_value fdr", by_level=True
    )
    marker_expression: DataFrame = table("row cluster gene symbol sample z", by_level=True)
    enrichment: DataFrame = table(
        "cluster gene_set genes direction t p_value fdr leading_genes", by_level=True
    )
    associations: DataFrame = table(
        "column kind samples test statistic strength p_value fdr pattern note", by_level=True
    )
    survival: DataFrame = table(
        "cluster time at_risk events censored survival lower upper", by_level=True
    )
    cox: DataFrame = table(
        "term hazard_ratio lower upper p_value proportional_p_value note", by_level=True
    )
    splits: DataFrame = table("k sizes ari ami silhouette")
    contingency: DataFrame = table("k cluster class samples")
    agreement: DataFrame = table("algorithm k sizes ari ami circular")
    votes: DataFrame = table("algorithm index k value vote")
    indices: DataFrame = table("algorithm k index value note")
    cells: DataFrame = table("algorithm k status note")
    grid: DataFrame = table("sample algorithm k cluster", file="partitions")
    null: DataFrame = table("null replicate statistic", optional=True)
    silhouettes: DataFrame = table("sample")
    components: DataFrame = table("sample pc1 pc2")
    dendrogram: DataFrame = table("node sample left right height size", file="tree")
    quality: DataFrame = table("sample depth outlier nearest sex")
    samples: DataFrame = table("sample")

    # Tables of which there may be several, by their path, such as "resampling/kmeans/pac".
    details: dict[str, DataFrame] = field(default_factory=dict)

    @property
    def k(self) -> int:
        """The number of clusters; 1 if there is no evidence of any."""
        return self.summary["k"]

    @property
    def best_k(self) -> int:
        """The best split into two or more."""
        return self.summary["best_k"]

    @property
    def verdict(self) -> str | None:
        """`distinct`, `continuous` or `none`; None if the protocol makes no test."""
        return self.summary["verdict"]

    @property
    def p_value(self) -> float | None:
        return self.summary["p_value"]

    @property
    def answer(self) -> str:
        return self.summary["answer"]

    @property
    def outliers(self) -> list[str]:
        return self.summary["outliers"]

    @property
    def labels(self) -> Series:
        """Each sample's cluster, by id, in the order of the input."""
        if self.shown:
            return self.partitions[self.shown].rename("cluster")
        return self.assignments.set_index("sample")["cluster"]

    @property
    def confidence(self) -> Series:
        level = f"level{self.summary['levels'].index(self.shown) + 1}_" if self.shown else ""
        return self.assignments.set_index("sample")[f"{level}confidence"].rename("confidence")

    @property
    def levels(self) -> DataFrame:
        """Samples x at most three nested partitions, coarse to fine, each named by its k."""
        return self.partitions[self.summary["levels"]]

    @property
    def explained(self) -> list[int]:
        """The k of each level that has markers and the other explanations."""
        return [] if self.verdict == "none" and self.k == 1 else self.summary["levels"]

    def at(self, k: int) -> Self:
        """The same results, with the labels and explanations of the level that has k clusters."""
        if k not in (levels := self.summary["levels"]):
            raise InputError(
                f"no level has {k} clusters. Choose from: {', '.join(map(str, levels))}."
            )
        if self.whole:
            return self.whole.at(k)
        tables: dict[str, Any] = {
            it.name: self.details.get(f"levels/k{k}/{name}") for name, it in BY_LEVEL.items()
        }
        facts = self.explanation["levels"].get(str(k), {})
        return replace(
            self,
            shown=k,
            whole=self,
            explanation=self.explanation | facts,
            summary=self.summary | {"survival": facts.get("survival")},
            **({} if k == self.best_k else tables),
        )

    @property
    def partitions(self) -> DataFrame:
        """Samples x k."""
        return by_k(self.assignments)

    @property
    def sheet(self) -> DataFrame:
        """The sample sheet as text, by id."""
        return self.samples.set_index("sample")

    @property
    def classes(self) -> Series | None:
        """The known classes, by id."""
        column = self.explanation["columns"].get("class")
        return None if column is None else self.sheet[column].dropna()

    @property
    def warnings(self) -> list[str]:
        """What a reader must not miss."""
        return gather_warnings(self.explanation, self.summary, self.preparation)

    @property
    def notes(self) -> list[str]:
        """All that was noted while reading, preparing and choosing, and then the warnings."""
        noted = *self.input["notes"], *self.preparation["steps"], *self.summary["notes"]
        return [*noted, *self.warnings]


FACTS = ("input", "preparation", "explanation", "summary")  # each is a JSON file
TABLES: dict[str, Field[Any]] = {
    it.metadata["file"] or it.name: it for it in fields(Results) if it.metadata
}
BY_LEVEL = {name: it for name, it in TABLES.items() if it.metadata["by_level"]}
# The folders of `Results.details`.
DETAILS = ("levels", "validation", "metagenes", "resampling", "gap")


def by_k(table: DataFrame) -> DataFrame:
    """A table's columns k2, k3, ..., indexed by sample and named 2, 3, ..."""
    return table.set_index("sample").filter(regex=r"^k\d+$").rename(columns=lambda k: int(k[1:]))


def gather_warnings(*stages: Facts) -> list[str]:
    """The `warnings` of each stage's facts, each once."""
    return list(dict.fromkeys(warning for stage in stages for warning in stage["warnings"]))

"""Every table and fact of one analysis. The Snakefile reads this list, so it imports no pandas."""

from __future__ import annotations

from dataclasses import Field, dataclass, field, fields
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame, Series

Facts = dict[str, Any]


def table(columns: str, *, file: str = "", optional: bool = False) -> Any:
    """A field that is saved as a TSV file, named after the field unless `file` is given.

    A table that does not apply has these `columns` and no rows; if `optional`, it is not saved.
    """
    return field(
        default=None, metadata={"columns": columns.split(), "file": file, "optional": optional}
    )


@dataclass(kw_only=True, eq=False, repr=False)
class Results:
    """The data of a `kvote.Run`. docs/outputs.md describes each table and its columns."""

    input: Facts
    preparation: Facts
    summary: Facts
    explanation: Facts = field(default_factory=dict)

    assignments: DataFrame = table("sample cluster confidence outlier")
    classified: DataFrame = table(
        "sample cluster confidence nearest distance genes note", optional=True
    )
    markers: DataFrame = table(
        "cluster direction rank gene symbol description difference effect_size p_value fdr"
    )
    marker_expression: DataFrame = table("row cluster gene symbol sample z")
    associations: DataFrame = table(
        "column kind samples test statistic strength p_value fdr pattern note"
    )
    survival: DataFrame = table("cluster time at_risk events censored survival lower upper")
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
    quality: DataFrame = table("sample depth outlier nearest")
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
        return self.assignments.set_index("sample")["cluster"]

    @property
    def confidence(self) -> Series:
        return self.assignments.set_index("sample")["confidence"]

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
DETAILS = ("resampling", "gap")  # the folders of `Results.details`


def by_k(table: DataFrame) -> DataFrame:
    """A table's columns k2, k3, ..., indexed by sample and named 2, 3, ..."""
    return table.set_index("sample").filter(regex=r"^k\d+$").rename(columns=lambda k: int(k[1:]))


def gather_warnings(*stages: Facts) -> list[str]:
    """The `warnings` of each stage's facts, each once."""
    return list(dict.fromkeys(warning for stage in stages for warning in stage["warnings"]))

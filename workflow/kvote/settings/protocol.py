"""A protocol: how a matrix is prepared and clustered, and how k is chosen.

Its keys are grouped by the stage that reads them, since a rule reruns when its group changes.
"""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, Tag, field_validator, model_validator

from kvote.errors import InputError
from kvote.migrations import migrate_protocol
from kvote.settings.base import (
    MAPPING,
    OTHER,
    WORD,
    Settings,
    Text,
    Texts,
    Unique,
    as_list,
    by_shape,
    folder_name,
)
from kvote.settings.parameters import PARAMETERS

AlgorithmName = Literal[
    "kmeans", "hierarchical-single", "hierarchical-complete", "hierarchical-average",
    "hierarchical-ward", "som", "em", "density", "dbscan", "spectral",
    "nmf", "pam", "diana", "skmeans",
]  # fmt: skip
CriterionName = Literal[
    "c_index", "goodman_kruskal", "g_plus", "tau", "silhouette", "dunn", "connectivity",
    "point_biserial", "mcclain_rao", "davies_bouldin", "calinski_harabasz", "pbm", "ray_turi",
    "wemmert_gancarski", "eigengap", "eigengap_quarter", "eigengap_sixteenth", "pac", "gap",
    "cophenetic",
]  # fmt: skip
MetricName = Literal["euclidean", "manhattan", "pearson", "spearman", "cosine"]
# These average samples, which no other distance allows.
EUCLIDEAN_ONLY = {
    *("kmeans", "hierarchical-ward", "som", "em", "density", "gap"),
    *("davies_bouldin", "calinski_harabasz", "pbm", "ray_turi", "wemmert_gancarski"),
}
FROM_CONSENSUS = {"pac", "cophenetic"}
ON_THE_GRAPH = {"spectral", "eigengap", "eigengap_quarter", "eigengap_sixteenth"}

ProtocolName = Annotated[str, folder_name("_-")]
K = Annotated[int, Field(ge=2, le=100)]
Count = Annotated[int, Field(ge=1)]
Amount = Annotated[float, Field(ge=0, le=1e100)]
Subset = dict[str, Annotated[list[Any], Field(min_length=1), BeforeValidator(as_list)]]
USUAL_MAX_K = 10


class KRange(Settings):
    min: K = 2
    max: K | None = None


class GeneFile(Settings):
    file: Text


class GeneRule(Settings):
    """One way of choosing genes."""

    most_variable: Count | None = None
    mad: Count | None = None
    atc: Count | None = None
    file: Text | None = None
    signal_to_noise: Count | None = None
    t_test: Annotated[float, Field(gt=0, le=1)] | None = None

    @model_validator(mode="after")
    def _just_one(self) -> Self:
        if len(self.part(GeneRule)) != 1:
            raise ValueError(f"exactly one of {', '.join(self.keys())}")
        return self


class NewSamples(Settings):
    subset: Subset = Field({})
    expression: Text | None = None
    samples: Texts = Field([])

    @model_validator(mode="after")
    def _some(self) -> Self:
        if not self.expression and (self.samples or not self.subset):
            raise ValueError("`subset`, or `expression` with any `samples`")
        return self


class Preparing(Settings):
    subset: Subset = Field(
        {},
        description="Use only the samples with these values in the sheet, as in `{split: train}` "
        "or `{grade: [2, 3]}`.",
    )
    labels: Text | None = Field(
        None,
        description="Describe the groups in this column of the sheet, instead of clustering. "
        "Samples without one are left out.",
    )
    transform: Literal["auto", "none"] = Field(
        "auto", description="`auto` logs the values as their `scale` needs; `none` leaves them."
    )
    normalise_depth: bool = Field(
        True,
        description="Scale counts to a common sequencing depth, and intensities to a common "
        "brightness.",
    )
    floor: Amount = Field(0, description="Raise smaller values to this before the log.")
    offset: Annotated[
        Annotated[Literal["auto"], Tag(WORD)] | Annotated[Amount, Tag(OTHER)],
        by_shape("`auto` or a number"),
    ] = Field(
        "auto",
        description="Add this before the log. `auto` is the median of the values above the lowest; "
        "for a gene list or a panel, that of its faintest gene.",
    )
    repeated_genes: Literal["mean", "keep"] = Field(
        "mean", description="Average the rows that share a gene id, or keep each."
    )
    missing_codes: Annotated[
        Annotated[Literal["auto"], Tag(WORD)]
        | Annotated[list[float], BeforeValidator(as_list), Tag(OTHER)],
        by_shape("`auto` or a list of numbers"),
    ] = Field(
        "auto",
        description="Numbers that stand for missing. `auto` finds those far outside the data, such "
        "as -999.",
    )
    missing: Literal["auto", "mean", "low"] = Field(
        "auto",
        description="Fill a gap with its gene's `mean`, or take it as too `low` to measure. `auto` "
        "judges by the assay and by where the gaps lie.",
    )
    max_missing: float | None = Field(
        None,
        ge=0,
        le=1,
        description="Drop a gene that is missing in more than this share of samples. Unless set, "
        "0.3; but where missing means low, three values are enough.",
    )
    constant_genes: Literal["drop", "keep"] = Field(
        "drop", description="What to do with genes that never vary."
    )
    sample_scaling: Literal["standardise", "centre", "none"] = Field(
        "standardise",
        description="For the clustering alone, give every sample the same mean (`centre`), and the "
        "same deviation too (`standardise`). Betas, calls and most panels are left alone.",
    )
    remove_batch: bool = Field(
        True, description="Remove the dataset's `batch` and `adjust` columns."
    )
    outliers: bool = Field(
        True, description="Flag failed samples and keep them out of the clustering."
    )
    genes: Annotated[
        Annotated[Literal["all"], Tag(WORD)]
        | Annotated[GeneRule, Tag(MAPPING)]
        | Annotated[list[Text], Field(min_length=1), Tag(OTHER)],
        by_shape("`all`, a list, or a rule such as {most_variable: 500}"),
    ] = Field(
        GeneRule.model_construct(most_variable=2000),
        description="`all`, a list of ids or symbols, or one of `{most_variable: N}`, `{mad: N}`, "
        "`{atc: N}`, `{file: PATH}`, `{signal_to_noise: N}` (for each class) and "
        "`{t_test: ALPHA}`. The last two use `class`.",
    )
    exclude: Annotated[
        Annotated[GeneFile, Tag(MAPPING)] | Annotated[list[Text], Tag(OTHER)],
        by_shape("a list of genes, or {file: PATH}"),
    ] = Field([], description="Genes to keep out of the clustering: a list, or `{file: PATH}`.")
    sex_genes: Literal["exclude", "keep"] = Field(
        "exclude", description="Whether XIST and the Y genes may be clustered on."
    )
    normalise: Literal["none", "centre", "standardise", "median_iqr"] = Field(
        "centre", description="How each chosen gene is centred and scaled."
    )
    unit_range: bool = Field(
        False, description="Then scale each gene to the range 0 to 1, as Weka does."
    )
    metric: MetricName = Field("euclidean", description="The distance between samples.")
    pairwise_samples: Annotated[
        Annotated[Literal["all"], Tag(WORD)] | Annotated[int, Field(ge=200), Tag(OTHER)],
        by_shape("`all` or a whole number"),
    ] = Field(
        "all",
        description="A larger cohort is clustered and scored on a subsample of this size that "
        "keeps small groups, and the other samples then join those clusters.",
    )

    @property
    def supervised(self) -> bool:
        """Whether the known classes choose the genes."""
        rule = self.genes
        return isinstance(rule, GeneRule) and bool(rule.signal_to_noise or rule.t_test)


class Clustering(Settings):
    kmeans_starts: Count = Field(
        10, le=1000, description="Starts of k-means, `skmeans` and `nmf`; the best is kept."
    )
    kmeans_seeding: Literal["spread", "random"] = Field(
        "spread",
        description="Start from `random` samples, or from samples `spread` out by k-means++.",
    )
    kmeans_components: Annotated[
        Annotated[Literal["all"], Tag(WORD)] | Annotated[Count, Tag(OTHER)],
        by_shape("`all` or a whole number"),
    ] = Field("all", description="The leading principal components on which k-means runs.")
    dbscan_min_samples: Count = Field(
        3,
        le=1000,
        description="Samples within the radius, itself included, that make a core sample.",
    )


class Choosing(Settings):
    algorithms: Annotated[list[AlgorithmName], Unique] = Field(
        ["kmeans"], min_length=1, description="The clustering algorithms."
    )
    k: Annotated[
        Annotated[KRange, Tag(MAPPING)] | Annotated[K, Tag(OTHER)],
        by_shape("one number, or a range as {min: 2, max: 10}"),
    ] = Field(
        KRange.model_construct(),
        description="`{min, max}`, or one number, which forces that answer. From 2 to 100. Without "
        "`max`, the range ends at 10, but the soft vote may find up to 100 groups.",
    )
    indices: Annotated[list[CriterionName], Unique] = Field(
        ["silhouette"], min_length=1, description="The criteria that vote."
    )
    extra_indices: Annotated[list[CriterionName], Unique] = Field(
        [], description="Criteria that are computed but do not vote."
    )
    vote: Literal["soft", "rank", "margin"] = Field(
        "rank",
        description="`soft` weighs every partition by a fitted score, and cuts their consensus. "
        "Otherwise the `indices` vote on k: by `rank`, as in the 2006 paper, or by `margin`. "
        "Setting `indices` or `final_partition` turns an inherited `soft` into `margin`.",
    )
    samples_per_cluster: Count = Field(
        1, description="A k gets no votes unless its clusters average at least this many samples."
    )
    final_partition: Literal["central", "first"] = Field(
        "central",
        description="At each k, keep the `first` algorithm's partition, or the `central` one, most "
        "like the others.",
    )
    null_replicates: int = Field(
        0,
        ge=0,
        le=9999,
        description="The most replicates of the gap test's null, at least 19; or 0 for no test.",
    )

    @field_validator("null_replicates")
    @classmethod
    def _enough_for_five_percent(cls, replicates: int) -> int:
        if 0 < replicates < 19:
            raise ValueError("0, or at least 19")
        return replicates

    @property
    def ks(self) -> range:
        k = self.k
        return range(k, k + 1) if isinstance(k, int) else range(k.min, (k.max or USUAL_MAX_K) + 1)

    @property
    def main_ks(self) -> range:
        """The k at which k-means gets all its starts. The soft vote always has 2 to 10."""
        return range(2, max(USUAL_MAX_K, self.ks[-1]) + 1) if self.vote == "soft" else self.ks

    @property
    def grid_ks(self) -> range:
        """The k at which the algorithms run. The soft vote's do not narrow with `k`."""
        return (
            range(2, max(PARAMETERS.grid_max_k, self.ks[-1]) + 1)
            if self.vote == "soft"
            else self.ks
        )

    @property
    def k_grows(self) -> bool:
        """Whether the answer may have more groups than the grid."""
        return not isinstance(self.k, int) and self.k.max is None

    @property
    def forced(self) -> bool:
        return isinstance(self.k, int)

    @property
    def criteria(self) -> list[CriterionName]:
        return [*self.indices, *self.extra_indices]


class Protocol(Choosing, Clustering, Preparing):
    """Every setting of one analysis, apart from what is known of the dataset."""

    resamples: int = Field(
        0,
        ge=0,
        le=10000,
        description="Resamples for consensus, `pac` and `cophenetic`; 0 for none.",
    )
    gap_references: Count = Field(
        20, le=1000, description="Reference datasets of the gap statistic."
    )
    programs: int = Field(0, ge=0, le=50, description="The most gene programs to look for.")
    save_model: bool = Field(False, description="Write model.json, for classifying new samples.")
    classify: NewSamples | None = Field(
        None,
        description="Assign new samples: `{subset: ...}` of this dataset, or another "
        "`{expression: ..., samples: ...}`.",
    )
    extends: ProtocolName | None = Field(
        None,
        description="The protocol to start from. Each key given here replaces that protocol's key "
        "whole.",
    )
    circular: bool = Field(
        False,
        description="Say that the known classes chose the genes of a `file`, so that a match to "
        "them is marked as circular.",
    )
    cite: Text | None = Field(
        None, description="The paper that the protocol follows, for the report's methods."
    )
    caveat: Text | None = Field(None, description="A sentence to show with the protocol's results.")

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, given: Any) -> Any:
        return migrate_protocol(given) if isinstance(given, Mapping) else given

    @property
    def forced(self) -> bool:
        return bool(self.labels) or super().forced

    @property
    def grid_ks(self) -> range:
        return range(0) if self.labels else super().grid_ks

    @property
    def uses_layers(self) -> bool:
        """A plain vote, as in the papers, sees only the lead layer."""
        return self.vote == "soft" or bool(self.labels)

    @property
    def judges_consensus(self) -> bool:
        return not FROM_CONSENSUS.isdisjoint(self.criteria)

    @property
    def resampled(self) -> list[AlgorithmName]:
        """Every algorithm if consensus is judged; otherwise the first, for the report's figures."""
        wanted = self.algorithms if self.judges_consensus else self.algorithms[:1]
        return wanted if self.resamples and not self.labels else []

    @property
    def gapped(self) -> list[AlgorithmName]:
        return self.algorithms if "gap" in self.criteria and not self.labels else []

    @property
    def needs_graph(self) -> bool:
        return self.vote == "soft" or not ON_THE_GRAPH.isdisjoint(
            [*self.algorithms, *self.criteria]
        )

    def completed(self) -> Self:
        """Check the keys against each other, once all that a protocol inherits is known."""
        if not self.ks:
            low, high = self.ks.start, self.ks.stop - 1
            raise InputError(f"`k` has min {low} above max {high}. Correct one of them.")
        refuse_pairings(self.metric, [*self.algorithms, *self.indices])
        if self.judges_consensus and not self.resamples:
            name = min(FROM_CONSENSUS.intersection(self.criteria))
            raise InputError(f"`{name}` needs resamples. Set `resamples`, for example to 100.")
        # A criterion that only comes along for the report gives way to the metric.
        wanted = self.extra_indices
        extra = [name for name in wanted if name not in self.indices and suits(name, self.metric)]
        return self.model_copy(update={"extra_indices": extra})


def suits(name: str, metric: str) -> bool:
    """Whether an algorithm or a criterion can use a metric."""
    return metric == "euclidean" or name not in EUCLIDEAN_ONLY


def refuse_pairings(metric: str, names: Iterable[str]) -> None:
    if refused := [name for name in names if not suits(name, metric)]:
        raise InputError(
            f"{', '.join(f'`{name}`' for name in refused)} cannot use the `{metric}` metric: "
            "centroids make sense only with `euclidean`. Change the metric, or leave these out."
        )

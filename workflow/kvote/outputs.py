"""The values that the stages return. docs/outputs.md describes each table and its columns.

The Snakefile reads the names of the tables from here, so pandas is imported only when needed.
"""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, fields, replace
from functools import cache
from typing import TYPE_CHECKING, Any

from kvote.errors import InputError
from kvote.words import listed

if TYPE_CHECKING:
    from pandas import DataFrame

Facts = dict[str, Any]  # the content of a JSON file
_MARKERS = (
    "cluster direction rank gene symbol description difference log2_fold_change effect_size "
    "p_value fdr"
)


def table(columns: str, file: str = "") -> Any:
    """A field that is saved as a TSV file, named after the field unless `file` is given.

    A table that does not apply to a run has these `columns` and no rows.
    """
    return field(default_factory=lambda: _empty_table(columns).copy(), metadata={"file": file})


@cache
def _empty_table(columns: str) -> DataFrame:
    from pandas import DataFrame

    return DataFrame(columns=columns.split())


def table_files(kind: Any) -> dict[str, str]:
    """The field of each of a dataclass's tables, by the name of its file without `.tsv`."""
    tables = (entry for entry in fields(kind) if entry.metadata)
    return {entry.metadata["file"] or entry.name: entry.name for entry in tables}


def tables_of(value: Any) -> dict[str, DataFrame]:
    """A value's tables, by the names of their files."""
    return {file: getattr(value, name) for file, name in table_files(value).items()}


def by_k(table: DataFrame) -> DataFrame:
    """A table's columns k2, k3, ..., indexed by sample and named 2, 3, ..."""
    return table.set_index("sample").filter(regex=r"^k\d+$").rename(columns=lambda k: int(k[1:]))


@dataclass(frozen=True)
class Choice:
    """The number of clusters and the evidence for it: the first part of summary.json."""

    k: int
    best_k: int
    voted_k: int
    forced: bool
    verdict: str | None
    p_value: float | None
    too_few: bool
    levels: list[int]
    tied_level: int | None
    touching: list[int]
    runner_up: int | None
    margin: float | None
    also_supported: list[int]
    mean_votes: dict[str, float]
    sizes: list[int]
    outliers: list[str]
    method: list[str]
    answer: str = ""
    evidence: str = ""
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    certainty: float | None = None
    fragile: bool = False
    placed: list[str] = field(default_factory=list)  # the samples that lack the lead layer
    given: bool = False  # whether the groups were made elsewhere
    chains: list[list[int]] = field(default_factory=list)
    parameters: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, eq=False)
class Decision:
    """Each sample's clusters, and how they were chosen."""

    choice: Choice
    assignments: DataFrame = table("sample cluster confidence outlier")
    tree: DataFrame = table(
        "group parent level cluster size children verdict p_value threshold replicates note",
        file="groups",
    )
    votes: DataFrame = table("algorithm index k value vote")
    null: DataFrame = table("null replicate statistic")
    layers: DataFrame = table("layer assay unit samples features weight verdict best_k agreement")

    @property
    def partitions(self) -> DataFrame:
        """Samples x k."""
        return by_k(self.assignments)

    @property
    def levels(self) -> DataFrame:
        """Samples x at most three nested partitions, coarse to fine, each named by its k."""
        return self.partitions[self.choice.levels]

    @property
    def explained(self) -> list[int]:
        """The k of each level that has markers and the other explanations."""
        is_noise = self.choice.verdict == "none" and self.choice.k == 1
        return [] if is_noise else self.choice.levels


@dataclass(frozen=True)
class SurvivalTests:
    """The log-rank test of some clusters, and the likelihood-ratio tests of Cox models."""

    statistic: float | None
    degrees_of_freedom: int | None
    p_value: float | None
    clusters: list[Facts]  # each one's samples, events and median
    notes: list[str]
    adjusted_for: list[str]
    adjusted_p_value: float | None
    cox_samples: int
    cox_events: int
    reference: int | None = None  # the cluster that hazard ratios are relative to
    confounders: list[str] = field(default_factory=list)
    confounded_p_value: float | None = None
    permutations: int = 0  # behind `p_value`; 0 if it is from the chi-squared distribution
    complete_samples: int | None = None  # the patients who have every covariate and confounder
    complete_p_value: float | None = None  # the log-rank test of those patients alone
    endpoint: str = "survival"
    time: str = ""  # the sheet's column
    unit: str = ""
    concordance: float | None = None  # Harrell's C of the Cox model,
    concordance_without: float | None = None  # and of its covariates alone
    random_lists: int = 0  # like the listed genes, which were clustered too;
    random_lists_as_good: int = 0  # and those whose log-rank statistic is at least as large


@dataclass(frozen=True, kw_only=True, eq=False)
class Clinical:
    """How some clusters relate to a sample sheet."""

    associations: DataFrame = table(
        "column kind samples test statistic strength p_value fdr pattern note"
    )
    survival: DataFrame = table(
        "cluster time at_risk events censored survival lower upper endpoint"
    )
    cox: DataFrame = table(
        "term hazard_ratio lower upper p_value proportional_p_value note endpoint name"
    )
    pairwise: DataFrame = table("cluster other p_value fdr endpoint")
    endpoints: list[SurvivalTests] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def survival_tests(self) -> SurvivalTests | None:
        """Those of the first endpoint."""
        return next(iter(self.endpoints), None)


@dataclass(frozen=True, kw_only=True, eq=False)
class ProgramTables:
    """The gene programs' scores in some samples, and how they relate to a sample sheet."""

    program_scores: DataFrame = table("sample", file="programs")
    program_summary: DataFrame = table("program name variance reproducibility")
    program_associations: DataFrame = table("program column strength p_value fdr")
    program_survival: DataFrame = table("program hazard_ratio lower upper p_value fdr endpoint")

    @property
    def programs(self) -> DataFrame:
        """Samples x programs."""
        return self.program_scores.set_index("sample")


@dataclass(frozen=True)
class MarkerCounts:
    genes: int  # that were tested
    higher: list[int]  # for each cluster, the genes that are significantly raised in it


@dataclass(frozen=True, kw_only=True, eq=False)
class Level(Clinical):
    """What the clusters of one level of the hierarchy mean."""

    clusters: DataFrame = table("cluster id name colour size parent")
    classified: DataFrame = table("sample cluster confidence")
    markers: DataFrame = table(_MARKERS)
    sibling_markers: DataFrame = table(_MARKERS)
    genes: DataFrame = table("cluster gene symbol difference log2_fold_change t p_value fdr")
    marker_expression: DataFrame = table("row cluster gene symbol sample z")
    enrichment: DataFrame = table(
        "cluster gene_set genes direction t p_value fdr leading_genes description "
        "score_difference score_fdr"
    )
    layer_markers: DataFrame = table(f"layer {_MARKERS}")
    layer_expression: DataFrame = table("layer cluster gene symbol is_call sample z")
    marker_counts: MarkerCounts | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Explanation(ProgramTables):
    """What each level means, where the samples lie, and how partitions match the known classes."""

    by_level: dict[int, Level]  # by k, coarse to fine
    columns: dict[str, str]  # the sheet's columns that the study names, by their role
    tracks: list[str]  # those to show above the heatmap
    circular: bool  # whether the known classes chose the genes
    linkage: str
    dendrogram_samples: int | None  # if they are only a subsample
    variance_shares: list[float]  # of the first two components
    significance: float
    gene_sets: dict[str, int] | None  # how many sets and genes were given, and how many matched
    splits: DataFrame = table("k sizes ari ami silhouette")
    contingency: DataFrame = table("k cluster class samples")
    agreement: DataFrame = table("algorithm k sizes ari ami circular")
    class_agreement: DataFrame = table("column k ari ami")
    program_loadings: DataFrame = table("gene symbol", file="loadings")
    program_markers: DataFrame = table(_MARKERS.replace("cluster", "program"))
    program_enrichment: DataFrame = table("program gene_set genes direction t p_value fdr")
    program_layers: DataFrame = table("program layer variance share")
    set_score_table: DataFrame = table("sample", file="set_scores")
    silhouettes: DataFrame = table("sample")
    components: DataFrame = table("sample pc1 pc2")
    dendrogram: DataFrame = table("node sample left right height size", file="tree")


@dataclass(frozen=True, kw_only=True, eq=False)
class ScoredGrid:
    """The partition of each algorithm at each k, and its scores."""

    indices: DataFrame = table("algorithm k index value note")
    cells: DataFrame = table("algorithm k status note")
    grid: DataFrame = table("sample algorithm k cluster", file="partitions")


@dataclass(frozen=True, kw_only=True)
class Replication:
    """The outcome of looking for the clusters of one level in another cohort."""

    answer: str
    k: int
    verdict: str = "cannot tell"
    verdicts: dict[str, int] = field(default_factory=dict)  # how many clusters have each
    replicated: bool = False
    failed: bool = False  # whether the cohort could not be used at all
    columns: dict[str, str] = field(default_factory=dict)  # of the cohort's sheet, by their role
    endpoints: list[SurvivalTests] = field(default_factory=list)
    method: str = ""
    samples: int = 0
    assigned: int = 0
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Validation(ProgramTables):
    """What another cohort says of a model's clusters. docs/validation.md describes each table.

    Attributes:
        groups: the evidence for each cluster.
        assignments: as `kvote.classify` gives them.
        outcome: the answer, the method, notes, and the tests of survival.
        other_levels: the same for the model's other levels, by k.
    """

    outcome: Replication
    other_levels: dict[int, Validation] = field(default_factory=dict)
    groups: DataFrame = table("cluster name verdict")
    assignments: DataFrame = table("sample cluster confidence")
    marker_expression: DataFrame = table("row cluster gene symbol sample z")
    associations: DataFrame = table("column")
    survival: DataFrame = table("cluster endpoint")
    cox: DataFrame = table("term endpoint")
    pairwise: DataFrame = table("cluster other p_value fdr endpoint")
    samples: DataFrame = table("sample")

    def __repr__(self) -> str:
        return f"<kvote.Validation: {self.answer}>"

    @property
    def replicated(self) -> bool:
        """Whether more than half of the clusters recur as distinct groups."""
        return self.outcome.replicated

    @property
    def verdict(self) -> str:
        """`distinct`, `overlapping`, `absent` or `cannot tell`."""
        return self.outcome.verdict

    @property
    def levels(self) -> dict[int, Validation]:
        """Every level that was validated, by k."""
        own = {self.outcome.k: replace(self, other_levels={})}
        return dict(sorted((self.other_levels | own).items()))

    def at(self, k: int) -> Validation:
        """The validation of the level that has k clusters."""
        if k not in (others := self.levels):
            raise InputError(f"no level has {k} clusters. Choose from: {listed(others)}.")
        return replace(others.pop(k), other_levels=others)

    @property
    def tables(self) -> dict[str, DataFrame]:
        """Every table by its path, with those of other levels if they have rows."""
        return tables_of(self) | {
            f"levels/k{k}/{file}": rows
            for k, level in self.other_levels.items()
            for file, rows in tables_of(level).items()
            if len(rows) and file != "samples"
        }

    @property
    def answer(self) -> str:
        return self.outcome.answer

    @property
    def facts(self) -> Facts:
        """The `outcome`, as validation.json has it."""
        levels = {str(k): asdict(level.outcome) for k, level in self.other_levels.items()}
        facts = asdict(self.outcome)
        return facts | {"survival": next(iter(facts["endpoints"]), None), "levels": levels}

"""Every table and fact of one analysis, put together from what its stages returned."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from itertools import product
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Self

from kvote.errors import InputError
from kvote.outputs import (
    Decision,
    Explanation,
    Facts,
    Level,
    ScoredGrid,
    Validation,
    table,
    table_files,
    tables_of,
)
from kvote.settings.protocol import Protocol
from kvote.settings.study import Study

if TYPE_CHECKING:
    from pandas import DataFrame, Series


@dataclass(frozen=True)
class Setup:
    """What was run: the last part of summary.json."""

    dataset: str
    protocol: str
    study: Facts
    settings: Facts  # the protocol's, and the seed
    versions: dict[str, str]

    @cached_property
    def protocol_settings(self) -> Protocol:
        given = self.settings
        return Protocol.checked({key: value for key, value in given.items() if key != "seed"})


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Results(ScoredGrid, Explanation, Decision):
    """The data of a `kvote.Run`. Its labels and its tables of clusters describe one `level`."""

    setup: Setup
    input: Facts
    preparation: Facts
    quality: DataFrame = table("sample depth outlier nearest sex genes_detected")
    samples: DataFrame = table("sample")
    validations: dict[str, Validation] = field(default_factory=dict)
    # The tables of resampling, the gap statistic and metagenes, by their paths without `.tsv`.
    optional_tables: dict[str, DataFrame] = field(default_factory=dict)
    shown: int | None = None  # the k that was given to `at`

    k = property(attrgetter("choice.k"), doc="The number of clusters; 1 if none is shown.")
    best_k = property(attrgetter("choice.best_k"), doc="The best split into two or more.")
    verdict = property(attrgetter("choice.verdict"), doc="`distinct`, `continuous` or `none`.")
    p_value = property(attrgetter("choice.p_value"))
    answer = property(attrgetter("choice.answer"))
    certainty = property(attrgetter("choice.certainty"), doc="From 0 to 1, under the soft vote.")
    outliers = property(attrgetter("choice.outliers"))

    survival_tests = property(attrgetter("level.survival_tests"))
    marker_counts = property(attrgetter("level.marker_counts"))
    clusters = property(attrgetter("level.clusters"))
    classified = property(attrgetter("level.classified"))
    markers = property(attrgetter("level.markers"))
    sibling_markers = property(attrgetter("level.sibling_markers"))
    genes = property(attrgetter("level.genes"))
    marker_expression = property(attrgetter("level.marker_expression"))
    enrichment = property(attrgetter("level.enrichment"))
    associations = property(attrgetter("level.associations"))
    survival = property(attrgetter("level.survival"))
    layer_markers = property(attrgetter("level.layer_markers"))
    pairwise = property(attrgetter("level.pairwise"))
    endpoints = property(attrgetter("level.endpoints"))
    cox = property(attrgetter("level.cox"))

    @property
    def unclustered(self) -> list[str]:
        """The samples that were placed afterwards: outliers, and any without the lead layer."""
        return [*self.outliers, *self.choice.placed]

    @property
    def level(self) -> Level:
        """The headline level, or the one that `at` chose."""
        return self.by_level[self.shown or self.best_k]

    def at(self, k: int) -> Self:
        """The same results, with the labels and explanations of the level that has k clusters."""
        if k not in self.by_level:
            choices = ", ".join(map(str, self.by_level))
            raise InputError(f"no level has {k} clusters. Choose from: {choices}.")
        return replace(self, shown=k)

    @property
    def labels(self) -> Series:
        """Each sample's cluster, by id, in the order of the input."""
        if self.shown:
            return self.partitions[self.shown].rename("cluster")
        return self.assignments.set_index("sample")["cluster"]

    @property
    def confidence(self) -> Series:
        if self.shown and self.shown not in self.choice.levels:
            return (self.labels * float("nan")).rename("confidence")
        level = f"level{self.choice.levels.index(self.shown) + 1}_" if self.shown else ""
        return self.assignments.set_index("sample")[f"{level}confidence"].rename("confidence")

    @property
    def k_support(self) -> Series:
        """Each k's share of the vote."""
        votes = self.votes.groupby("k")["vote"].sum().astype(float)
        return (votes / votes.sum()).rename("k_support")

    @property
    def loadings(self) -> DataFrame:
        """Genes x programs: each gene's change for one standard deviation of the score."""
        return self.program_loadings.drop(columns="symbol").set_index("gene")

    @property
    def set_scores(self) -> DataFrame:
        """Samples x gene sets, by ssGSEA."""
        return self.set_score_table.set_index("sample").astype(float)

    def with_names(self) -> Self:
        """The same results, with the names of `clusters` in the other tables too."""
        levels = {k: _named(level, level.clusters) for k, level in self.by_level.items()}
        names = levels[self.best_k].clusters.set_index("cluster")["name"].fillna("")
        named = self.assignments["cluster"].map(names) if self.k > 1 else ""
        cohorts = {name: _named_cohort(cohort, levels) for name, cohort in self.validations.items()}
        assignments = self.assignments.assign(name=named)
        return replace(self, by_level=levels, assignments=assignments, validations=cohorts)

    @property
    def sheet(self) -> DataFrame:
        """The sample sheet as text, by id."""
        return self.samples.set_index("sample")

    @property
    def classes(self) -> Series | None:
        """The known classes, by id."""
        return self.sheet[self.columns["class"]].dropna() if "class" in self.columns else None

    @property
    def warnings(self) -> list[str]:
        """What a reader must not miss."""
        found = *self.level.warnings, *self.choice.warnings, *self.preparation["warnings"]
        cohorts = self.validations.items()
        failures = [f"{name}: {cohort.answer}" for name, cohort in cohorts if cohort.outcome.failed]
        return list(dict.fromkeys([*found, *failures]))

    @property
    def cohorts(self) -> dict[str, Validation]:
        """The validations of the level that is shown, by the cohorts' names."""
        k, cohorts = self.shown or self.best_k, self.validations.items()
        return {name: cohort.at(k) for name, cohort in cohorts if k in cohort.levels}

    @property
    def notes(self) -> list[str]:
        """All that was noted while reading, preparing and choosing, and then the warnings."""
        noted = *self.input["notes"], *self.preparation["steps"], *self.choice.notes
        return [*noted, *self.warnings]

    @cached_property
    def study(self) -> Study:
        return Study.checked(self.setup.study)

    @property
    def settings(self) -> Protocol:
        return self.setup.protocol_settings

    @property
    def summary(self) -> Facts:
        """summary.json."""
        facts = _facts_of(self.level)
        survival = {key: facts[key] for key in ("survival", "endpoints")}
        return asdict(self.choice) | asdict(self.setup) | survival

    @property
    def explanation(self) -> Facts:
        """explanation.json."""
        facts = {name: getattr(self, name) for name in EXPLANATION_FACTS} | _facts_of(self.level)
        facts["levels"] = {str(k): _facts_of(level) for k, level in self.by_level.items()}
        if self.validations:
            facts["validation"] = {name: found.facts for name, found in self.validations.items()}
        return facts

    @property
    def details(self) -> dict[str, DataFrame]:
        """The tables of the subfolders, by their paths, such as "resampling/kmeans/pac"."""
        return self.optional_tables | self.other_level_tables | self.validation_tables

    @property
    def validation_tables(self) -> dict[str, DataFrame]:
        return {
            f"validation/{name}/{file}": rows
            for name, found in self.validations.items()
            for file, rows in found.tables.items()
        }

    @property
    def other_level_tables(self) -> dict[str, DataFrame]:
        """The tables, if they have rows, of every level but the headline; by their paths."""
        return {
            f"levels/k{k}/{file}": rows
            for k, level in self.by_level.items()
            for file, rows in tables_of(level).items()
            if k != self.best_k and len(rows)
        }


FACTS = ("input", "preparation", "explanation")  # each is a JSON file, beside summary.json
EXPLANATION_FACTS = [entry.name for entry in fields(Explanation) if not entry.metadata][1:]
# The tables that every run has, even if they are empty.
TABLES = [file for file in table_files(Results) | table_files(Level) if file != "classified"]
RESAMPLING_TABLES = ("pac", "consensus_cdf", "consensus")


def optional_paths(protocol: Protocol) -> list[str]:
    """The tables of resampling and of the gap statistic that a protocol asks for."""
    resampled = product(protocol.resampled, RESAMPLING_TABLES)
    paths = [f"resampling/{algorithm}/{name}" for algorithm, name in resampled]
    return paths + [f"gap/{algorithm}" for algorithm in protocol.gapped]


def _named(holder: Any, clusters: DataFrame) -> Any:
    """A level or a validation, with the clusters' names in the tables that have a `name`."""
    names = clusters.set_index("cluster")["name"].fillna("")
    terms = names.rename("cluster {}".format)
    tables = {"cox": holder.cox.assign(name=holder.cox["term"].map(terms).fillna(""))}
    for key in ("classified", "groups", "assignments"):
        if len(rows := getattr(holder, key, holder.cox[:0])):
            tables[key] = rows.assign(name=rows["cluster"].map(names).fillna(""))
    return replace(holder, **tables)


def _named_cohort(cohort: Validation, levels: dict[int, Level]) -> Validation:
    if cohort.outcome.k not in levels:
        return cohort
    others = {k: _named_cohort(level, levels) for k, level in cohort.other_levels.items()}
    return replace(_named(cohort, levels[cohort.outcome.k].clusters), other_levels=others)


def _facts_of(level: Level) -> Facts:
    return {
        "warnings": level.warnings,
        "markers": level.marker_counts and asdict(level.marker_counts),
        "survival": level.survival_tests and asdict(level.survival_tests),
        "endpoints": list(map(asdict, level.endpoints)),
    }

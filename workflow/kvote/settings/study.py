"""What a user knows about a dataset, beyond its values."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, field_validator, model_validator

from kvote.errors import InputError
from kvote.settings.base import MAPPING, OTHER, WORD, Settings, Text, Texts, as_list, folder_name
from kvote.settings.reading import Reading

Scale = Literal[
    "auto", "counts", "intensity", "ratio", "fraction", "log", "beta", "ct", "delta_ct", "zscore",
    "calls",
]  # fmt: skip
GeneSets = Annotated[
    Annotated[Texts, Tag(OTHER)] | Annotated[dict[Text, Texts], Tag(MAPPING)],
    Discriminator(lambda given: MAPPING if isinstance(given, Mapping) else OTHER),
]


COHORT = "cohort"  # the sheet's column that tells merged matrices apart
Several = Annotated[
    Annotated[Text, Tag(WORD)] | Annotated[list[Text], Field(min_length=1), Tag(OTHER)],
    Discriminator(lambda given: OTHER if isinstance(given, list | tuple) else WORD),
]


class FollowUp(Settings):
    time: Text
    event: Text
    adjust: Texts = Field([])
    reference: Text | None = None
    censor: float | None = Field(None, gt=0)
    unit: Text | None = None


def _is_by_name(given: Any) -> bool:
    parts = given.values() if isinstance(given, Mapping) else []
    return any(isinstance(part, Mapping | FollowUp) for part in parts)


Survival = Annotated[
    Annotated[FollowUp, Tag(OTHER)]
    | Annotated[dict[Annotated[Text, folder_name("_-")], FollowUp], Tag(MAPPING)],
    Discriminator(lambda given: MAPPING if _is_by_name(given) else OTHER),
]


class Name(Settings):
    """What a name is tied to. It is never a cluster's number, which changes with the data."""

    id: Text | None = None
    markers: Texts = Field([])
    colour: str | None = Field(None, pattern="^#[0-9a-fA-F]{6}$")

    @model_validator(mode="after")
    def _tied(self) -> Self:
        if bool(self.id) == bool(self.markers):
            raise ValueError("either the group's `id` from clusters.tsv, or its `markers`")
        return self


class Heatmap(Settings):
    genes: Texts = Field([])
    tracks: Texts = Field([])


class Source(Reading):
    """The files of a dataset, and how they are read."""

    expression: Text = Field(
        description="The matrix, as a path or an address. Relative paths start at the working "
        "directory."
    )
    samples: Texts = Field([], description="The sample sheet, or a list of several.")


class LayerSource(Reading):
    """One entry under `layers`. A bare path stands for its `expression`."""

    expression: Text
    scale: Scale = "auto"

    @model_validator(mode="before")
    @classmethod
    def _bare(cls, given: Any) -> Any:
        return given if isinstance(given, Mapping | cls) else {"expression": given}


class Annotations(Settings):
    """The columns of a validation cohort's sheet that play a part."""

    class_: Text | None = Field(
        None, alias="class", description="The sheet's column of known classes."
    )
    batch: Text | None = Field(None, description="The sheet's column of batches to remove.")
    subject: Text | None = Field(None, description="The sheet's column of patients.")
    survival: Survival | None = None

    def with_columns_of(self, study: Study, columns: list[str]) -> Self:
        """Take the study's class, subject and follow-up, where this cohort's sheet has them too."""
        present = {name.casefold() for name in columns}
        named = {"class_": study.columns.get("class"), "subject": study.subject}
        taken: dict[str, Any] = {
            key: name for key, name in named.items() if name and name.casefold() in present
        }
        endpoints = {
            name: end.model_copy(
                update={"adjust": [key for key in end.adjust if key.casefold() in present]}
            )
            for name, end in study.endpoints.items()
            if {end.time.casefold(), end.event.casefold()} <= present
        }
        taken["survival"] = endpoints or None
        return self.model_copy(update={key: taken[key] for key in taken if not getattr(self, key)})


class Cohort(Annotations, Source):
    """One entry under `validate`."""


class Design(Settings):
    """The keys that preparation reads."""

    scale: Scale = Field(
        "auto",
        description="What the values are. `intensity` includes TPM and FPKM; `log` is never logged "
        "again; `beta` is methylation; `ct` and `delta_ct` are qPCR; `calls` are mutations or copy "
        "numbers.",
    )
    batch: Text | None = Field(None, description="The sheet's column of batches to remove.")
    adjust: Texts = Field(
        [],
        description="More columns of the sheet to remove from the values: numbers or categories.",
    )
    subject: Text | None = Field(
        None, description="The sheet's column of patients. Samples of one count once as evidence."
    )


class Study(Design):
    """Every key of a dataset that an analysis reads."""

    class_: Several | None = Field(
        None,
        alias="class",
        description="The sheet's column of known classes, or a list of several. Clusters are "
        "compared with each.",
    )
    survival: Survival | None = Field(
        None,
        description="The sheet's columns of follow-up, as `{time, event}`; or several such, by "
        "name. Each may have covariates under `adjust`, a `reference` group, a time at which to "
        "`censor`, and a `unit`.",
    )
    gene_sets: GeneSets = Field(
        [],
        description="Gene sets to test in each cluster: files or addresses (GMT, GMX, or a table "
        "of terms and genes), or a mapping from each set's name to its genes.",
    )
    names: dict[Text, Name] = Field(
        {},
        description="Names for clusters, each with a group's `id` or the `markers` that are "
        "highest in it, and any `colour`, as in `{Basal: {markers: [KRT5], colour: '#aa3377'}}`.",
    )
    program_names: dict[Text, Annotated[Texts, Field(min_length=1)]] = Field(
        {}, description="Names for gene programs, each with genes of it, as in `{Immune: [CD3E]}`."
    )
    heatmap: Heatmap = Field(
        default_factory=Heatmap,
        description="The heatmap's `genes`, and the sheet's columns to show as its `tracks`.",
    )
    validate_: dict[Annotated[Text, folder_name("_.-")], Cohort] = Field(
        {},
        alias="validate",
        description="Other cohorts in which to look for the clusters, by name. Each has "
        "`expression`, and may have `samples`, the reading keys, `batch`, and its own `class`, "
        "`subject` and `survival` if their columns differ.",
    )
    title: Text | None = Field(None, description="A name for reports.")
    stand_in: bool | Text = Field(
        False,
        union_mode="left_to_right",
        description="The paper whose data this dataset stands in for, or just `true`. Its results "
        "are labelled so wherever they appear.",
    )
    caveat: Text | None = Field(None, description="A sentence to show with the dataset's results.")

    @field_validator("validate_")
    @classmethod
    def _own_folders(cls, cohorts: dict[str, Cohort]) -> dict[str, Cohort]:
        if len({name.casefold() for name in cohorts}) < len(cohorts):
            raise InputError("two names differ only in case. Rename one.")
        return cohorts

    @property
    def endpoints(self) -> dict[str, FollowUp]:
        """By name. A single one is called "survival"."""
        if isinstance(self.survival, FollowUp):
            return {"survival": self.survival}
        return self.survival or {}

    @property
    def columns(self) -> dict[str, str]:
        """The sheet's columns that are named, by their role: "class", "class 2" and so on."""
        first, *others = as_list(self.class_)
        named = {"class": first, "batch": self.batch, "subject": self.subject}
        named |= {f"class {number}": name for number, name in enumerate(others, 2)}
        for number, end in enumerate(self.endpoints.values(), 1):
            suffix = f" {number}" * (number > 1)
            named |= {f"time{suffix}": end.time, f"event{suffix}": end.event}
        return {role: name for role, name in named.items() if name}


def with_cohort_removed(keys: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of a dataset of several matrices: its cohorts are batches, beside any others."""
    if keys.get("batch") in (None, COHORT):
        return {**keys, "batch": COHORT}
    return {**keys, "adjust": list(dict.fromkeys([*as_list(keys.get("adjust") or []), COHORT]))}

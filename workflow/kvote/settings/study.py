"""What a user knows about a dataset, beyond its values."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, field_validator, model_validator

from kvote.errors import InputError
from kvote.settings.base import MAPPING, OTHER, Settings, Text, Texts, folder_name
from kvote.settings.reading import Reading

Scale = Literal[
    "auto", "counts", "intensity", "ratio", "fraction", "log", "beta", "ct", "delta_ct", "zscore",
    "calls",
]  # fmt: skip
GeneSets = Annotated[
    Annotated[Texts, Tag(OTHER)] | Annotated[dict[Text, Texts], Tag(MAPPING)],
    Discriminator(lambda given: MAPPING if isinstance(given, Mapping) else OTHER),
]


class FollowUp(Settings):
    time: Text
    event: Text
    adjust: Texts = Field([])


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


class Annotations(Settings):
    """The columns of a validation cohort's sheet that play a part."""

    class_: Text | None = Field(
        None, alias="class", description="The sheet's column of known classes."
    )
    batch: Text | None = Field(None, description="The sheet's column of batches to remove.")
    subject: Text | None = Field(None, description="The sheet's column of patients.")
    survival: FollowUp | None = None

    def with_columns_of(self, study: "Study", columns: list[str]) -> Self:
        """Take the study's class, subject and follow-up, where this cohort's sheet has them too."""
        present = {name.casefold() for name in columns}
        named = {"class_": study.class_, "subject": study.subject}
        taken: dict[str, Any] = {
            key: name for key, name in named.items() if name and name.casefold() in present
        }
        if (end := study.survival) and {end.time.casefold(), end.event.casefold()} <= present:
            adjust = [name for name in end.adjust if name.casefold() in present]
            taken["survival"] = end.model_copy(update={"adjust": adjust})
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

    class_: Text | None = Field(
        None,
        alias="class",
        description="The sheet's column of known classes. Clusters are compared with it.",
    )
    survival: FollowUp | None = Field(
        None,
        description="The sheet's columns of follow-up, as `{time, event}`. Add "
        "`adjust: [age, stage]` for a Cox model with those covariates.",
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
    stand_in: bool = Field(
        False,
        description="Label the dataset, wherever its results appear, as standing in for a paper's.",
    )
    caveat: Text | None = Field(None, description="A sentence to show with the dataset's results.")

    @field_validator("validate_")
    @classmethod
    def _own_folders(cls, cohorts: dict[str, Cohort]) -> dict[str, Cohort]:
        if len({name.casefold() for name in cohorts}) < len(cohorts):
            raise InputError("two names differ only in case. Rename one.")
        return cohorts

    @property
    def columns(self) -> dict[str, str]:
        """The sheet's columns that are named, by their role."""
        follow_up = self.survival.model_dump(include={"time", "event"}) if self.survival else {}
        named = {"class": self.class_, "batch": self.batch, "subject": self.subject} | follow_up
        return {role: name for role, name in named.items() if name}

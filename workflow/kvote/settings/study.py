"""What a user knows about a dataset, beyond its values."""

from typing import Literal

from pydantic import Field

from kvote.settings.base import Settings, Text

Scale = Literal["auto", "counts", "intensity", "ratio", "log"]


class FollowUp(Settings):
    time: Text
    event: Text


class Design(Settings):
    """The keys that preparation reads."""

    scale: Scale = Field(
        "auto",
        description="What the values are. `intensity` includes TPM and FPKM; `log` is never logged "
        "again.",
    )
    batch: Text | None = Field(None, description="The sheet's column of batches to remove.")


class Study(Design):
    """Every key of a dataset that an analysis reads."""

    class_: Text | None = Field(
        None,
        alias="class",
        description="The sheet's column of known classes. Clusters are compared with it.",
    )
    survival: FollowUp | None = Field(
        None, description="The sheet's columns of follow-up, as `{time, event}`."
    )
    title: Text | None = Field(None, description="A name for reports.")
    stand_in: bool = Field(
        False,
        description="Label the dataset, wherever its results appear, as standing in for a paper's.",
    )
    caveat: Text | None = Field(None, description="A sentence to show with the dataset's results.")

    @property
    def columns(self) -> dict[str, str]:
        """The sheet's columns that are named, by their role."""
        follow_up = self.survival.model_dump(include={"time", "event"}) if self.survival else {}
        named = {"class": self.class_, "batch": self.batch} | follow_up
        return {role: name for role, name in named.items() if name}

"""The record of a preparation, for the log, the JSON files and the report."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Provenance:
    steps: list[str] = field(default_factory=list)  # what was done, in order
    warnings: list[str] = field(default_factory=list)  # what a reader must not miss
    facts: dict[str, Any] = field(default_factory=dict)  # the same in full, machine-readable

    def as_json(self) -> dict[str, Any]:
        return self.facts | {"steps": self.steps, "warnings": self.warnings}

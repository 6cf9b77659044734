"""What the formats' readers return, before orientation and joining."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
import pandas as pd

from kvote.read.names import distinct

Column = tuple[str, Sequence[str]]
"""A name and its text cells."""


@dataclass
class Grid:
    """Numbers with their ids and text, laid out as in the file."""

    values: np.ndarray
    row_ids: list[str]
    column_ids: list[str]
    about_rows: list[Column] = field(default_factory=list)
    about_columns: list[Column] = field(default_factory=list)
    corner: str = ""
    """The header of the id column."""
    orientation: str | None = None
    """Set where the format fixes it."""
    notes: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    """All the file's columns, where it does not declare which of them hold values."""
    unread: list[str] = field(default_factory=list)
    """Columns that were passed over."""
    separator: str = "\t"
    assay: str | None = None

    def keep_rows(self, keep: list[bool]) -> None:
        """Drop the other rows."""
        self.values = self.values[_selection(keep)]
        self.row_ids = list(compress(self.row_ids, keep))
        self.about_rows = [(name, list(compress(c, keep))) for name, c in self.about_rows]

    def set_aside(self, columns: set[int]) -> None:
        """Turn these columns of values into annotations of the rows."""
        self.about_rows += [
            (self.column_ids[at], as_text(self.values[:, at].tolist())) for at in sorted(columns)
        ]
        keep = [at not in columns for at in range(len(self.column_ids))]
        self.values = self.values[:, _selection(keep)]
        self.column_ids = list(compress(self.column_ids, keep))
        self.about_columns = [(name, list(compress(c, keep))) for name, c in self.about_columns]

    def label_columns(self, header: list[str], rows: Iterable[list[str]]) -> None:
        """Add rows of text that lie under `header`, each named by its first cell."""
        place = {name: at for at, name in enumerate(header)}
        for row in rows:
            self.about_columns.append((row[0], [row[place[name]] for name in self.column_ids]))


@dataclass
class Sheet:
    """A table of text about samples or genes, its ids still among the columns."""

    columns: dict[str, Sequence[str]]
    by_position: bool = False
    """True for a format without ids."""
    notes: list[str] = field(default_factory=list)
    separator: str = "\t"

    def transposed(self) -> Sheet:
        """The same table, if its first column names the fields and its header holds the ids."""
        (_, fields), *others = self.columns.items()
        rows = zip(*(cells for _, cells in others), strict=False)
        transposed = Sheet.of(
            [("sample", [name for name, _ in others]), *zip(fields, rows, strict=False)]
        )
        notes = [*self.notes, "The sample sheet has samples in columns, so it was transposed."]
        return replace(self, columns=transposed.columns, notes=notes)

    @classmethod
    def of(cls, columns: Sequence[Column]) -> Sheet:
        """Build a sheet from columns whose names may be blank or repeated."""
        names = distinct(name for name, _ in columns)
        return cls({name: cells for name, (_, cells) in zip(names, columns, strict=True)})


def frame_columns(frame: pd.DataFrame) -> list[Column]:
    """The columns of any frame as text."""
    return [(str(name), as_text(column)) for name, column in frame.items()]


def as_text(cells: Iterable[object]) -> list[str]:
    """Any values as text: "" if missing, and whole floats without their ".0"."""
    return [
        "" if pd.isna(cell) else str(cell).removesuffix(".0" if isinstance(cell, float) else "")
        for cell in cells
    ]


def _selection(keep: list[bool]) -> slice | np.ndarray:
    """A slice where possible, so that the values are not copied."""
    kept = np.flatnonzero(keep)
    adjacent = len(kept) and kept[-1] - kept[0] + 1 == len(kept)
    return slice(kept[0], kept[-1] + 1) if adjacent else kept

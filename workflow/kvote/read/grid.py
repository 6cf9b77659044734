"""What the formats' readers return, before orientation and joining."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from kvote.read.names import distinct, tidied

Column = tuple[str, Sequence[str]]
"""A name and its text cells."""

_NO_VALUE = re.compile(
    r"|na|n/a|#n/a|#nv|<na>|nan|null|\?|\.|'?--|\[not (available|applicable|evaluated)\]",
    re.IGNORECASE,
)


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

    @classmethod
    def of(cls, columns: Sequence[Column]) -> "Sheet":
        """Build a sheet from columns whose names may be blank or repeated."""
        names = distinct(name for name, _ in columns)
        return cls({name: cells for name, (_, cells) in zip(names, columns, strict=True)})


def known(cell: str) -> bool:
    """Whether an annotation cell holds a value. `None` and `unknown` can be real classes."""
    return _NO_VALUE.fullmatch(cell) is None


def text_frame(columns: Iterable[Column], ids: Sequence[str], index_name: str) -> pd.DataFrame:
    """Annotations as a frame of text, with NaN for missing cells."""
    cells = {
        name: [tidied(cell) if known(cell) else np.nan for cell in column]
        for name, column in Sheet.of(list(columns)).columns.items()
    }
    return pd.DataFrame(cells, index=pd.Index(ids, name=index_name), dtype=object)


def frame_columns(frame: pd.DataFrame) -> list[Column]:
    """The columns of any frame as text, with "" for missing cells."""
    return [
        (str(name), ["" if pd.isna(cell) else str(cell) for cell in column])
        for name, column in frame.items()
    ]

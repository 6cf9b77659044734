"""Delimited text."""

from pathlib import Path

from kvote.read.cells import delimit
from kvote.read.layout import read_table
from kvote.read.matrix import Matrix, Sheet
from kvote.read.settings import Settings
from kvote.read.text import read_lines
from kvote.read.text_table import read_text_table


def read_matrix(path: Path, settings: Settings) -> Matrix:
    """Read a table of numbers, in either orientation."""
    lines, separator = delimit(read_lines(path, settings.encoding), settings.separator)
    return read_table(lines, separator, settings, stem=path.name.split(".")[0])


def read_sheet(path: Path, settings: Settings) -> Sheet:
    """Read a table of text."""
    return read_text_table(*delimit(read_lines(path, settings.encoding), settings.separator))

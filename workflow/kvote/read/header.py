"""Find the header of a table, below any titles and comments."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from kvote.errors import InputError
from kvote.read.cells import extent, is_comment, most_common, peek, split
from kvote.read.numbers import is_number
from kvote.read.text import Line
from kvote.read.vocabulary import ANY_ID, is_a


@dataclass
class Header:
    """The column names, the line that they came from, and the lines below."""

    names: list[str]
    line: Line
    body: Iterator[Line]
    notes: list[str] = field(default_factory=list)


def find_header(lines: Iterator[Line], separator: str) -> Header:
    """Skip to the first row that spans the table. R's short header gains a blank first name."""
    head, lines = peek(lines)
    rows = [split(line, separator) for line in head]
    plain = [at for at, (_, text) in enumerate(head) if not is_comment(text)]
    if not plain:
        raise InputError("holds no table. Check that the file is whole.")
    width = most_common(extent(rows[at]) for at in plain)
    at = next((at for at in plain if not _is_title(head, rows, at, width)), plain[0])
    if at and _is_commented_header(head[at - 1][1], rows[at - 1], rows[at]):
        at -= 1
        rows[at][0] = rows[at][0].lstrip("# ")
    names = rows[at][: extent(rows[at])]
    if _is_short(rows[at], rows[at + 1 :]):
        names.insert(0, "")
    header = Header(names, head[at], islice(lines, at + 1, None))
    if plain[0] < at:
        header.notes.append(f"The text above the header on line {head[at][0]} was skipped.")
    return header


def _is_title(head: list[Line], rows: list[list[str]], at: int, width: int) -> bool:
    row = rows[at]
    filled = sum(map(bool, row))
    if filled >= width or at + 1 == len(rows):
        return False
    below = rows[at + 1]
    if is_a(ANY_ID, below[0]) and sum(map(bool, below)) >= width:
        return True
    if width == 2 and len(row) == 1 and head[at][1][0] == head[at + 1][1][0] == '"':
        return False  # R's short header over a single column
    if row[0] and (filled == 1 or head[at + 1][0] > head[at][0] + 1):
        return filled == 1 or filled < width - 1 or not any(map(is_number, below))
    return filled * 2 <= width and (filled < width - 1) and not is_a(ANY_ID, row[0])


def _is_commented_header(text: str, comment: list[str], row: list[str]) -> bool:
    """Whether `#gene S1 S2` is the header, because the row below it is data."""
    if not text.lstrip('"').startswith("#") or extent(comment) < max(2, extent(row)):
        return False
    if is_a(ANY_ID, row[0]) or not row[0] or len(comment) > len(row) + 1:
        return False
    return is_a(ANY_ID, comment[0]) or comment[0] == "#" or any(map(is_number, row[1:]))


def _is_short(header: list[str], rows: list[list[str]]) -> bool:
    width = extent(header)
    if not header[0] or not rows:
        return False
    if len(header) > width and is_a(ANY_ID, header[0]):
        return False
    if len(header) > width:
        return most_common(map(extent, rows)) == width + 1
    return most_common(map(len, rows)) > width and max(map(extent, rows)) == width + 1

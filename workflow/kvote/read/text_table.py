"""Read a table of text, such as a sample sheet or a gene annotation table."""

import re
from collections.abc import Iterator

from kvote.errors import InputError
from kvote.read.cells import extent, is_comment, split, wrong_width
from kvote.read.header import find_header
from kvote.read.limits import check_limit
from kvote.read.matrix import Sheet
from kvote.read.messages import NO_ROWS
from kvote.read.numbers import plain_numbers
from kvote.read.text import Line

_MOST_LINES_IN_A_CELL = 50


def read_text_table(lines: Iterator[Line], separator: str) -> Sheet:
    """Read every cell as text. Rows may leave off their last cells."""
    header = find_header(_whole_rows(lines, separator), separator)
    width = len(header.names)
    rows = []
    for line in header.body:
        cells = split(line, separator)
        if is_comment(line[1]) and extent(cells) == 1 < width:
            continue
        if extent(cells) > width:
            raise wrong_width(line[0], extent(cells), width)
        rows.append((cells + [""] * width)[:width])
        check_limit("cells in a sheet", len(rows) * width)
    if not rows:
        raise InputError(NO_ROWS)
    columns = zip(header.names, zip(*rows, strict=True), strict=True)
    sheet = Sheet.of([(name, plain_numbers(c, separator)) for name, c in columns if name or any(c)])
    sheet.notes += header.notes
    return sheet


def _whole_rows(lines: Iterator[Line], separator: str) -> Iterator[Line]:
    """Join lines that a line break inside a quoted cell has parted."""
    left_open = re.compile(rf'(^|{re.escape(separator)})"(?:[^"]|"")*+$').search
    for number, text in lines:
        if text.count('"') % 2 and not is_comment(text) and left_open(text):
            for _, (_, more) in zip(range(_MOST_LINES_IN_A_CELL), lines, strict=False):
                text += " " + more
                if text.count('"') % 2 == 0:
                    break
            else:
                raise InputError(f"line {number}: a quote is never closed. Close or remove it.")
        yield number, text

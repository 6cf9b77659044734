"""Read a table of text, such as a sample sheet or a gene annotation table."""

import re
from collections.abc import Iterator

from kvote.errors import InputError
from kvote.read.cells import extent, is_comment, split, wrong_width
from kvote.read.header import find_header
from kvote.read.limits import check_limit
from kvote.read.matrix import Sheet, known
from kvote.read.messages import listing
from kvote.read.numbers import decimal_mark, is_number, with_point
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
        raise InputError("there are no rows below the header. Check that the file is whole.")
    columns = zip(header.names, zip(*rows, strict=True), strict=True)
    sheet = Sheet.of([(name, cells) for name, cells in columns if name or any(cells)])
    sheet.notes += header.notes
    _use_decimal_points(sheet, separator)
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


def _use_decimal_points(sheet: Sheet, separator: str) -> None:
    """Rewrite columns of numbers that have commas, so that later stages can parse them."""
    changed = []
    for name, cells in sheet.columns.items():
        filled = [cell for cell in cells if known(cell)]
        if not any("," in cell for cell in filled) or not all(map(is_number, filled)):
            continue
        decimal = decimal_mark(filled, separator)
        if decimal and all(is_number(cell, decimal) for cell in filled):
            sheet.columns[name] = [with_point(c, decimal) if known(c) else c for c in cells]
            changed.append(name)
    if changed:
        sheet.notes.append(f"Numbers with commas were rewritten plainly in {listing(changed)}.")

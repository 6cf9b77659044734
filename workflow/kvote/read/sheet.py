"""Read a table of text, such as a sample sheet, and type its columns."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from kvote.errors import InputError
from kvote.read.cells import NO_ROWS, extent, find_header, is_comment, split, wrong_width
from kvote.read.grid import Sheet
from kvote.read.limits import check_limit
from kvote.read.numbers import plain_numbers
from kvote.read.text import Line

_MOST_LINES_IN_A_CELL = 50
BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "-", "--", "'--", "?"}
BLANKS |= {"[not available]", "[not applicable]", "[not evaluated]", "[unknown]"}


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


def known_values(column: pd.Series) -> pd.Series:
    """The cells that say something: not empty, and not a spelling of "missing"."""
    text = column.dropna().astype(str).str.strip()
    return text[~text.str.lower().isin(BLANKS)]


def as_numbers(text: pd.Series) -> pd.Series:
    """Read numbers with a decimal point or comma. Anything else becomes NaN."""
    numbers = pd.to_numeric(text.str.replace(",", "."), errors="coerce").astype(float)
    return numbers.where(np.isfinite(numbers))


def typed(samples: pd.DataFrame, categories: Collection[str] = ()) -> pd.DataFrame:
    """Each column as floats or as text, with NaN for missing cells.

    A column of numbers has at least 80% numbers, so that a few words such as ">89" do not make
    a category, and six different values. Columns named in `categories` stay text.
    """
    columns = {}
    for name in samples:
        text = known_values(samples[name])
        numbers = as_numbers(text)
        is_number = numbers.nunique() >= 6 and numbers.notna().mean() >= 0.8
        columns[name] = numbers if is_number and name not in categories else text.astype(object)
    return pd.DataFrame(columns, index=samples.index)

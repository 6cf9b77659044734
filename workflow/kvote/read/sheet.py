"""Read a table of text, such as a sample sheet, and type its columns."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd

from kvote.errors import InputError, listing, quoted
from kvote.limits import check_limit
from kvote.read.cells import NO_ROWS, extent, find_header, is_comment, open_cell, split, wrong_width
from kvote.read.grid import Column, Sheet
from kvote.read.names import tidied
from kvote.read.numbers import WIDE_SIGNS, decimal_mark, is_number, shown_mark, with_point
from kvote.read.text import Line
from kvote.read.vocabulary import BLANK, NO_NUMBER, OPEN_ANSWER

_MIN_NUMERIC_SHARE = 0.8  # of a column's cells: a few words such as ">89" do not make a category
_MIN_DISTINCT_NUMBERS = 6  # fewer different numbers are codes, such as grades
_WITH_UNIT = re.compile(r"([-\d.,]+) ?(%|y(?:ea)?r|y|month|mo|week|day)s?", re.IGNORECASE)
_MISSING_CODE = re.compile(r"(-[19]|-?(99+[78]?|888+|777+)|-88|-77)(\.0+)?")
_GENOTYPE = re.compile(r"(?:([a-z])/?\1 ?)+", re.IGNORECASE)  # AA, Aa and aa differ


def read_text_table(lines: Iterator[Line], separator: str) -> Sheet:
    """Read every cell as text. Rows may leave off their last cells."""
    header = find_header(whole_rows(lines, separator), separator)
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
    sheet = Sheet.of([(name, c) for name, c in columns if name or any(c)])
    sheet.notes, sheet.separator = header.notes, separator
    return sheet


def whole_rows(lines: Iterator[Line], separator: str) -> Iterator[Line]:
    """Pass on the lines that `delimit` gives, but refuse one that ends inside a quoted cell."""
    for number, text in lines:
        if open_cell(text, separator):
            raise InputError(f"line {number}: a quote is never closed. Close or remove it.")
        yield number, text


def sample_frame(
    columns: Sequence[Column], ids: Sequence[str], separator: str = "\t"
) -> tuple[pd.DataFrame, list[str]]:
    """Annotations as text in one form, and notes on what was respelled.

    Missing cells are NaN, numbers are written as Python reads them, and a class has one spelling.
    """
    named = Sheet.of(columns).columns
    shown = shown_mark({cell for cells in named.values() for cell in cells[:1000]})
    frame, notes = {}, []
    for name, cells in named.items():
        tidy = {cell: tidied(cell) for cell in set(cells)}
        counts = Counter(text for cell in cells if (text := tidy[cell]).lower() not in BLANK)
        spelling, note = _numbers(counts, shown, separator) or _classes(counts)
        if codes := _missing_codes(set(spelling.values())):
            spelling = {cell: text for cell, text in spelling.items() if text not in codes}
            notes.append(f"In column {quoted(name)}, read as missing: {listing(sorted(codes))}.")
        frame[name] = [spelling.get(tidy[cell], np.nan) for cell in cells]
        notes += [f"In column {quoted(name)}, {note}"] if note else []
    return pd.DataFrame(frame, index=pd.Index(ids, name="sample"), dtype=object), notes


def _missing_codes(cells: set[str]) -> set[str]:
    """Numbers such as -999 or 999 that lie far from the column's other values."""
    codes = set(filter(_MISSING_CODE.fullmatch, cells))
    rest = np.unique(as_numbers(pd.Series(list(cells - codes))).dropna()) if codes else np.empty(0)
    if len(rest) < 2:
        return {code for code in codes if float(code) <= -99}
    lowest, highest = rest[0] - np.ptp(rest), rest[-1] + max(np.ptp(rest), abs(rest[-1]))
    if rest[0] >= 0:  # -1 is also a class, and a step on a scale that passes 0
        is_apart = len(rest) >= _MIN_DISTINCT_NUMBERS and rest[0] > np.diff(rest).max()
        lowest = 0 if is_apart else -1
    return {code for code in codes if not min(lowest, 0) <= float(code) <= highest}


def _numbers(
    counts: Counter[str], shown: str | None, separator: str
) -> tuple[dict[str, str], str] | None:
    """The plain form of each cell, if the column holds numbers. `shown`: the decimal mark."""
    plain = {cell: cell.translate(WIDE_SIGNS) for cell in counts if cell.lower() not in NO_NUMBER}
    note = ""
    with_unit = {cell: found for cell in plain if (found := _WITH_UNIT.fullmatch(cell))}
    units = {found[2].lower() for found in with_unit.values()}
    if len(with_unit) >= _MIN_DISTINCT_NUMBERS and len(units) == 1:
        plain |= {cell: found[1] for cell, found in with_unit.items()}
        note = f"the unit {quoted(*units)} was dropped from the numbers."
    numbers = {cell: text for cell, text in plain.items() if is_number(text)}
    share = sum(counts[cell] for cell in numbers) / max(1, sum(counts[cell] for cell in plain))
    if share < _MIN_NUMERIC_SHARE:
        return None
    texts = list(numbers.values())
    if mark := shown_mark(texts) or shown or decimal_mark(texts, separator, enough=1):
        for cell, text in numbers.items():  # a few may be typed with the other mark
            plain[cell] = with_point(
                text, mark if is_number(text, mark) else shown_mark([text]) or mark
            )
    elif separator == ";" or any("," in text for text in texts):
        example = next(text for text in texts if "," in text or "." in text)
        note = f"{quoted(example)} is ambiguous: its sign could mark decimals or thousands."
    if len(numbers) < _MIN_DISTINCT_NUMBERS:
        plain |= {cell: cell for cell in counts if cell.lower() in OPEN_ANSWER}
    written = set(plain.values())
    for cell, text in plain.items():  # 1.0 beside 1 is one code
        plain[cell] = short if (short := re.sub(r"\.0+$", "", text)) in written else text
    return plain, note


def _classes(counts: Counter[str]) -> tuple[dict[str, str], str]:
    """Classes that differ only in letter case or spacing take their commonest spelling."""
    # Case tells genotypes apart, as it does a lone B from b, or many one-letter codes.
    letters = {cell.casefold() for cell in counts}
    codes = set(map(len, letters)) == {1} and not 1 < len(letters) < _MIN_DISTINCT_NUMBERS
    case_matters = codes or all(map(_GENOTYPE.fullmatch, counts))
    commonest: dict[str, str] = {}
    spelling = {}
    for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
        key = cell if case_matters else cell.casefold().replace(" ", "")
        spelling[cell] = commonest.setdefault(key, cell)
    changed = [f"{quoted(old)} as {quoted(new)}" for old, new in spelling.items() if old != new]
    return spelling, f"spellings were merged, such as {', '.join(changed[:3])}." if changed else ""


def as_numbers(column: pd.Series) -> pd.Series:
    """A column of `Dataset.samples` as floats, with NaN for anything else."""
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    return numbers.where(np.isfinite(numbers))


def typed(samples: pd.DataFrame, categories: Collection[str] = ()) -> pd.DataFrame:
    """Each column of `Dataset.samples` as floats or as text, with NaN for missing cells.

    A column of numbers has at least 80% numbers and six different ones; its other cells become
    NaN. Columns named in `categories` stay text.
    """
    table = samples.copy()
    for name in set(samples).difference(categories):
        numbers = as_numbers(samples[name])
        mostly = numbers.count() >= _MIN_NUMERIC_SHARE * samples[name].count()
        if mostly and numbers.nunique() >= _MIN_DISTINCT_NUMBERS:
            table[name] = numbers
    return table

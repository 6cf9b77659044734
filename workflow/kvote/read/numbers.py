"""Turn the text of numeric cells into floats."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from itertools import islice

import numpy as np
import pandas as pd

from kvote.errors import InputError, quoted
from kvote.read.vocabulary import BLANK, NO_NUMBER

MISSING = frozenset(
    spell(word)
    for word in BLANK | NO_NUMBER
    for spell in (str, str.upper, str.title, str.capitalize)
) | {"NaN", "-NaN"}
_GROUPING = " '\u2019\u00a0\u202f\u2009"
_OTHER = {".": ",", ",": "."}
WIDE_SIGNS = {ord(sign) + 0xFEE0: sign for sign in "0123456789.,+-"}  # as typed in East Asia
_EVIDENCE_CELLS = 5_000
_MANY = 20
_MAX_DIGITS = 19  # what 64 bits hold
_MAX_WIDTH = 23
_POWERS = np.array([float(10**power) for power in range(_MAX_WIDTH + 1)])
_COMMON_MISSING = (b"", b"NA", b"NaN", b"nan", b"null")


def _grammar(decimal: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{_OTHER[decimal]}{_GROUPING}][0-9]{{3}})+)"
    number = rf"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:e[-+]?[0-9]+)?"
    return re.compile(rf"[-+\u2212]?(?:{number}|inf|infinity)", re.IGNORECASE)


_NUMBER = {decimal: _grammar(decimal).fullmatch for decimal in _OTHER}
_TO_PYTHON = {
    decimal: str.maketrans({decimal: ".", "\u2212": "-"} | dict.fromkeys(other + _GROUPING))
    for decimal, other in _OTHER.items()
}


def is_number(cell: str, decimal: str | None = None) -> bool:
    """Whether a cell is a number with this decimal mark, or else with either."""
    if decimal:
        return _NUMBER[decimal](cell) is not None
    return bool(_NUMBER["."](cell) or _NUMBER[","](cell))


def with_point(cell: str, decimal: str) -> str:
    """A number as Python writes it: a decimal point and no grouping."""
    return cell.translate(_TO_PYTHON[decimal])


def shown_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of the numbers that can be read in only one way, if there are any."""
    marked = [cell for cell in cells if ("." in cell or "," in cell) and is_number(cell)]
    points, commas = (sum(not is_number(cell, mark) for cell in marked) for mark in ",.")
    return None if not points + commas else "." if points >= commas else ","


def decimal_mark(cells: list[str], separator: str, enough: int = _MANY) -> str | None:
    """The decimal mark of these distinct cells, or None if it could as well group thousands.

    Where every marked cell is like 1.234 or 1,234, `enough` whole numbers below a thousand show
    that the sign groups thousands: numbers with three decimals are hardly ever whole.
    """
    if shown := shown_mark(cells):
        return shown
    marked = [cell for cell in cells if ("." in cell or "," in cell) and is_number(cell)]
    signs = {sign for sign in _OTHER for cell in marked if sign in cell}
    whole = sum(re.fullmatch(r"-?[1-9]\d{0,2}", cell) is not None for cell in cells)
    if signs == {","} and separator != ";":
        return "." if whole >= enough else None
    if signs == {"."} and whole and (separator == ";" or len(marked) >= _MANY):
        return "," if whole >= _MANY and separator == ";" else None
    if "," in signs:
        return None if whole or "." in signs else ","
    return "."


class NumberParser:
    """Parses blocks of cells, one cell a line, keeping to one decimal mark."""

    def __init__(self, decimal: str | None, separator: str) -> None:
        self.decimal = decimal
        self.separator = separator

    def parse(self, text: str, place: Callable[[int], str], exact: bool) -> np.ndarray:
        """Parse a block. `place` describes the position of a cell, given its index in the block.

        Without `exact`, numbers of over 15 digits may be off in the last digits.
        """
        if self.decimal is None:
            self._find_decimal(text, place)
        decimal = self.decimal or "."
        values, left = parse_decimals(text.encode(), decimal, exact)
        if left is not None:
            for at, cell in left.items():
                values[at] = _parse_cell(cell.decode(), decimal, place, at)
            return values
        if not exact and _OTHER[decimal] not in text:
            column = _parse_column(text.replace(decimal, "."))
            if column is not None:
                return column
        cells = text.split("\n")
        parsed = (_parse_cell(cell, decimal, place, at) for at, cell in enumerate(cells))
        return np.fromiter(parsed, np.float64, len(cells))

    def _find_decimal(self, text: str, place: Callable[[int], str]) -> None:
        if "." not in text and "," not in text:
            return
        cells = [cell.strip() for cell in text.split("\n")]
        marked = (at for at, c in enumerate(cells) if ("." in c or "," in c) and is_number(c))
        evidence = list(islice(marked, _EVIDENCE_CELLS))
        if not evidence:
            return
        shown = [cells[at] for at in evidence] + cells[:_EVIDENCE_CELLS]
        self.decimal = decimal_mark(list(dict.fromkeys(shown)), self.separator)
        if self.decimal is None:
            raise InputError(
                f"{place(evidence[0])}: {quoted(cells[evidence[0]])} could have a decimal mark "
                "or a thousands separator. Set `decimal` to '.' or ','."
            )


def _parse_column(text: str) -> np.ndarray | None:
    """Cells with exponents or padding, as one long column; None if any is not a plain number."""
    try:
        column = pd.read_csv(
            io.BytesIO(f"0.0\n{text}\n".encode()),  # the first cell fixes the type and the width
            header=None,
            dtype=np.float64,
            quoting=csv.QUOTE_NONE,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=MISSING,
            low_memory=False,
        )
    except ValueError:
        return None
    return column.to_numpy().ravel()[1:]


def _parse_cell(cell: str, decimal: str, place: Callable[[int], str], at: int) -> float:
    cell = cell.strip().translate(WIDE_SIGNS)
    if cell in MISSING:
        return np.nan
    if _NUMBER[decimal](cell):
        return float(with_point(cell, decimal))
    if is_number(cell):
        raise InputError(
            f"{place(at)}: {quoted(cell)} does not fit the decimal mark {decimal!r}. "
            "Use one mark throughout, or set `decimal`."
        )
    raise InputError(
        f"{place(at)}: {quoted(cell)} is not a number. Correct it or write NA; if the column "
        "holds no expression values, list it in `annotation_columns`."
    )


def parse_decimals(
    text: bytes, decimal: str, exact: bool
) -> tuple[np.ndarray, dict[int, bytes] | None]:
    """Parse cells, one to a line. Returns the values and, by index, the cells left unparsed.

    In place of the latter comes None if they are many. Up to 15 digits the values are correctly
    rounded. Longer numbers may be off in the last bit, or with `exact` are left unparsed.
    """
    # Reading the same character of all cells at once takes a third of the time of pandas' parser
    # (15 against 39 ms a million cells), or a seventieth where lines have 100,000 cells.
    data = np.frombuffer(b"".join((b"\n" * _MAX_WIDTH, text, b"\n")), np.uint8)
    body = data[_MAX_WIDTH:]
    ends = np.flatnonzero(body == ord("\n"))
    starts = np.zeros_like(ends)
    np.add(ends[:-1], 1, out=starts[1:])
    sizes = ends - starts
    lengths = np.minimum(sizes, _MAX_WIDTH + 1).astype(np.uint8)
    widest = min(int(lengths.max()), _MAX_WIDTH)
    whole: np.ndarray = np.zeros(len(ends), np.uint32 if widest < 10 else np.uint64)
    digits, marks, places, significant = np.zeros((4, len(ends)), np.uint8)
    for back in range(widest, 0, -1):
        character = data[_MAX_WIDTH - back :].take(ends, mode="clip") * (lengths >= back)
        digit = character - np.uint8(ord("0"))
        is_digit = (digit < 10).view(np.uint8)
        whole *= is_digit * np.uint8(9) + np.uint8(1)
        whole += digit * is_digit
        digits += is_digit
        places += is_digit * marks
        marks += character == ord(decimal)
        if widest > _MAX_DIGITS:
            significant += is_digit & ((significant > 0) | (digit > 0))
    negative = body.take(starts, mode="clip") == ord("-")
    parsed = (digits + marks + negative == lengths) & (digits > 0) & (marks <= 1)
    parsed &= (significant <= _MAX_DIGITS) & (lengths <= _MAX_WIDTH)
    if exact:
        parsed &= digits <= 15
    values = whole.astype(np.float64)
    if places.any():
        values /= _POWERS.take(places, mode="clip")
    if negative.any():
        values *= 1 - 2 * negative.view(np.int8)
    left = np.flatnonzero(~parsed)
    values[left] = np.nan
    for word in _COMMON_MISSING:
        same = sizes[left] == len(word)
        for back, letter in enumerate(reversed(word), 1):
            same &= data[_MAX_WIDTH - back :].take(ends[left]) == letter
        left = left[~same]
    if len(left) > len(ends) // 20:
        return values, None
    return values, {at: text[starts[at] : ends[at]] for at in left.tolist()}

"""Turn the text of numeric cells into floats."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from kvote.errors import InputError
from kvote.read.decimals import parse_decimals
from kvote.read.messages import quoted

_MISSING_WORDS = (
    *("", "NA", "N/A", "NaN", "-NaN", "null", "None", "<NA>", "n.a.", "missing", "?", ".", "-"),
    *("--", "#N/A", "#NV", "#DIV/0!", "#NUM!", "#VALUE!", "#ZAHL!", "#WERT!"),
)
MISSING = frozenset(
    spell(word) for word in _MISSING_WORDS for spell in (str, str.lower, str.upper, str.title)
)
_GROUPING = " '\u2019\u00a0\u202f\u2009"
_OTHER = {".": ",", ",": "."}
_EVIDENCE_CELLS = 5_000
_MANY = 20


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


def _with_point(cell: str, decimal: str) -> str:
    """A number as Python writes it: a decimal point and no grouping."""
    return cell.translate(_TO_PYTHON[decimal])


def decimal_mark(cells: list[str], separator: str) -> str | None:
    """The decimal mark that these cells show, or None if it could as well group thousands."""
    marked = [cell for cell in cells if ("." in cell or "," in cell) and is_number(cell)]
    points, commas = (sum(not is_number(cell, mark) for cell in marked) for mark in ",.")
    if points or commas:
        return "." if points >= commas else ","
    # Every marked cell is like 1.234 or 1,234. Grouped counts have small whole numbers too.
    whole = any(re.fullmatch(r"-?[1-9]\d{0,2}", cell) for cell in cells)
    if not any("," in cell for cell in marked):
        return None if marked and whole and (separator == ";" or len(marked) >= _MANY) else "."
    if any("." in cell for cell in marked) or whole:
        return None
    return "," if separator == ";" else None


def plain_numbers(cells: Sequence[str], separator: str) -> Sequence[str]:
    """An annotation column with decimal points, if it is clearly numbers written with commas."""
    filled = [cell for cell in cells if cell not in MISSING]
    if not any("," in cell for cell in filled) or not all(map(is_number, filled)):
        return cells
    decimal = decimal_mark(filled, separator)
    if not decimal or not all(is_number(cell, decimal) for cell in filled):
        return cells
    return [cell if cell in MISSING else _with_point(cell, decimal) for cell in cells]


class NumberParser:
    """Parses blocks of cells, one cell a line, keeping to one decimal mark."""

    def __init__(self, decimal: str | None, separator: str) -> None:
        self.decimal = decimal
        self.separator = separator

    def parse(self, text: str, place: Callable[[int], str], exact: bool) -> np.ndarray:
        """Parse a block. `place` words the position of a cell, given its index in the block.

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
    """Cells with exponents or padding, as one long column; None if any needs a closer look."""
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
    cell = cell.strip()
    if cell in MISSING:
        return np.nan
    if _NUMBER[decimal](cell):
        return float(_with_point(cell, decimal))
    if is_number(cell):
        raise InputError(
            f"{place(at)}: {quoted(cell)} does not fit the decimal mark {decimal!r}. "
            "Use one mark throughout, or set `decimal`."
        )
    raise InputError(
        f"{place(at)}: {quoted(cell)} is not a number. Correct it or write NA; if the column "
        "holds no expression values, list it in `annotation_columns`."
    )

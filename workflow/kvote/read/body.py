"""Read the rows of a matrix in blocks, so that memory holds little besides the numbers."""

from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase

import numpy as np

from kvote.errors import InputError, listing, quoted
from kvote.limits import check_limit
from kvote.read.cells import NO_ROWS, extent, fitted, is_comment, split, split_front
from kvote.read.grid import Grid
from kvote.read.names import folded
from kvote.read.numbers import NumberParser
from kvote.read.text import Line
from kvote.settings.reading import Reading

_BLOCK_CHARACTERS = 400_000
_SMALL_CHARACTERS = 2_000_000  # a table up to this size is one block, parsed to the last bit


def read_body(
    lines: Iterable[Line],
    separator: str,
    names: list[str],
    text_columns: Collection[int],
    settings: Reading,
    id_column: int | None = 0,
    skipped: Collection[int] = (),
) -> Grid:
    """Read rows under the header `names`. Without an id column, rows are numbered.

    Text columns, and those in `annotation_columns`, are set aside unless unnamed and empty.
    """
    check_limit("genes", len(names) - len(text_columns) - len(skipped))
    aside = {*text_columns, *named_columns(names, settings.annotation_columns)} - {id_column}
    textual = sorted(at for at in (*aside, id_column) if at is not None)
    numeric = sorted(set(range(len(names))).difference(textual, skipped))
    if not numeric:
        raise InputError(
            f"no column holds numbers among {listing(names, 3)}. Check that this is the "
            "expression matrix, or set `separator`."
        )
    rows = _rows(lines, separator, len(names), textual, numeric)
    values, texts = _parse_rows(rows, names, numeric, NumberParser(settings.decimal, separator))
    cells = {at: [row[n] for row in texts] for n, at in enumerate(textual)}
    return Grid(
        values,
        row_ids=[str(n + 1) for n in range(len(texts))] if id_column is None else cells[id_column],
        column_ids=[names[at] for at in numeric],
        about_rows=[
            (names[at], cells[at]) for at in cells if at in aside and (names[at] or any(cells[at]))
        ],
        corner="" if id_column is None else names[id_column],
        separator=separator,
    )


def check_declared(line: int, what: str, declared: int, found: int) -> None:
    """Refuse a file that declares one count and holds another."""
    if declared != found:
        raise InputError(
            f"line {line}: {declared:,} {what} are declared, but there are {found:,}. "
            "Check that the file is whole, or correct the count."
        )


def named_columns(names: list[str], patterns: Iterable[str]) -> set[int]:
    """The positions of the columns in `annotation_columns`, where `*` stands for any text."""
    found: set[int] = set()
    for pattern in patterns:
        wanted = folded(pattern).replace("[", "[[]")
        matches = {at for at, name in enumerate(names) if name == pattern} or {
            at for at, name in enumerate(names) if fnmatchcase(folded(name), wanted)
        }
        if not matches:
            raise InputError(
                f"no column is named {quoted(pattern)}. Choose `annotation_columns` from "
                f"{listing(names, 12)}."
            )
        found |= matches
    return found


def _rows(
    lines: Iterable[Line], separator: str, width: int, textual: list[int], numeric: list[int]
) -> Iterator[tuple[int, list[str], str]]:
    """Yield each row's line number, its text cells, and its numeric cells one to a line."""
    lead = len(textual)
    text_leads = numeric[0] == lead and lead + len(numeric) == width
    for line in lines:
        if text_leads:  # the usual layout: the numbers need not be split one by one
            *front, rest = split_front(line, separator, lead)
            unquoted = '"' not in rest and line[1].endswith(rest)
            if len(front) == lead and unquoted and rest.count(separator) == len(numeric) - 1:
                if rest.strip(separator) or not is_comment(line[1]):
                    yield line[0], [cell.strip() for cell in front], rest.replace(separator, "\n")
                continue
        if is_comment(line[1]) and extent(split(line, separator)) < max(2, width // 2):
            continue
        cells = fitted(line, separator, width)
        yield line[0], [cells[at] for at in textual], "\n".join([cells[at] for at in numeric])


def _parse_rows(
    rows: Iterator[tuple[int, list[str], str]],
    names: list[str],
    numeric: list[int],
    parser: NumberParser,
) -> tuple[np.ndarray, list[list[str]]]:
    buffer = bytearray()  # grows in place, where joining arrays would need the memory twice
    texts: list[list[str]] = []
    block: list[str] = []
    numbers: list[int] = []
    size = 0

    def place(cell: int) -> str:
        row, column = divmod(cell, len(numeric))
        at = numeric[column]
        return f"line {numbers[row]}, column {at + 1} ({quoted(names[at])})"

    def flush(exact: bool) -> None:
        check_limit("cells", len(texts) * len(numeric))
        check_limit("samples", min(len(texts), len(numeric)))
        buffer.extend(parser.parse("\n".join(block), place, exact).data)
        block.clear()
        numbers.clear()

    for number, text, cells in rows:
        numbers.append(number)
        texts.append(text)
        block.append(cells)
        size += len(cells) + 1
        if size > (_BLOCK_CHARACTERS if buffer else _SMALL_CHARACTERS):
            flush(exact=False)
            size = 0
    if block:
        flush(exact=not buffer)
    if not texts:
        raise InputError(NO_ROWS)
    return np.frombuffer(buffer).reshape(len(texts), len(numeric)), texts

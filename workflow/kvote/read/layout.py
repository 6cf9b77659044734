"""Read a table without a declared layout: find which columns hold ids, text and values."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, islice, takewhile

from kvote.errors import InputError, listing, quoted
from kvote.limits import check_limit
from kvote.read import vocabulary
from kvote.read.body import named_columns, read_body
from kvote.read.cells import NO_ROWS, Header, find_header, fitted, peek, split
from kvote.read.columns import assay_shown, one_measure
from kvote.read.grid import Grid
from kvote.read.long import long_roles, read_long
from kvote.read.names import counts_rows, repeated
from kvote.read.numbers import MISSING, is_number
from kvote.read.text import Line
from kvote.read.vocabulary import ANY_ID, is_a
from kvote.settings.reading import Reading

_ABOUT_GENES = vocabulary.either(
    vocabulary.GENE_ID,
    vocabulary.PLAIN_ID,
    vocabulary.GENE_PROPERTY,
    *vocabulary.SYMBOL,
    *vocabulary.DESCRIPTION,
)
_ANNOTATION = vocabulary.either(_ABOUT_GENES, ANY_ID, vocabulary.SAMPLE_PROPERTY)
_NEVER_VALUES = vocabulary.either(
    vocabulary.STATISTIC,
    vocabulary.DECOY_FLAG,
    vocabulary.FOLLOW_UP,
    re.compile(r"entrez\D*|\D*length"),
)
_ROW_ID = re.compile(rf"(?!.*(symbol|name))(?:{ANY_ID.pattern})")
_MAX_TEXT_ROWS = 10


def read_grid(lines: Iterator[Line], separator: str, settings: Reading, stem: str) -> Grid:
    """Read a matrix with a header row. `stem` names the sample of a file that has only one."""
    header = find_header(lines, separator)
    check_limit("genes", len(header.names) - 1)
    text_rows, columns = _first_rows(header, separator)
    text_rows = _resolve_header_rows(header, text_rows, columns)
    _require_names(header, columns, stem)
    names = header.names
    textual = _annotation_columns(names, columns)
    excluded = named_columns(names, settings.annotation_columns)
    numeric = [at for at in range(len(names)) if at not in textual and at not in excluded]
    if roles := long_roles(names, columns, numeric):
        return read_long(header, separator, settings, roles)
    id_column = _id_column(header, columns, textual)
    candidates = {at: names[at] for at in numeric if at != id_column}
    kept, unread = one_measure(candidates, columns), []
    if kept and len(kept) < len(candidates):
        unread = [at for at in candidates if at not in kept]
        shown = listing((names[at] for at in sorted(kept)), 2)
        header.notes.append(f"Of several measures, one was read for each sample: {shown}.")
    undetermined = any("Undetermined" in cells for cells in columns[:200])
    del columns  # in a wide table, they are large
    grid = read_body(header.body, separator, names, textual, settings, id_column, unread)
    grid.label_columns(names, [row for row in text_rows if row[0]])
    grid.header, grid.unread = names, [names[at] for at in unread]
    grid.assay = "ct" if undetermined else assay_shown(names, grid.column_ids)
    grid.notes += header.notes
    if unread and len(grid.column_ids) == 1:
        grid.column_ids = [stem]
    if text_rows:
        labels = listing(next(filter(None, row), "") for row in text_rows)
        grid.notes.append(f"Rows of text below the header were set aside: {labels}.")
    return grid


def _first_rows(header: Header, separator: str) -> tuple[list[list[str]], list[Sequence[str]]]:
    """Take any rows of text from under the header, and look at the columns' first cells."""
    width = len(header.names)
    footer = re.compile(rf'"?({vocabulary.FOOTER})"?{re.escape(separator)}', re.IGNORECASE).match
    head, header.body = peek(  # a footer may hold text, so only its label is kept, to be listed
        (number, found[1] + separator * (width - 1) if (found := footer(text)) else text)
        for number, text in header.body
    )
    rows = [(split(line, separator) + [""] * width)[:width] for line in head]
    if not rows:
        raise InputError(NO_ROWS)
    text_rows = [fitted(line, separator, width) for line in islice(header.body, _text_rows(rows))]
    return text_rows, list(zip(*rows[len(text_rows) :], strict=True))


def _resolve_header_rows(
    header: Header, below: list[list[str]], columns: Sequence[Sequence[str]]
) -> list[list[str]]:
    """Replace repeating names by a row that differs, or by joined rows. Returns the other rows."""
    width = len(header.names)
    above = [(row + [""] * width)[:width] for row in header.above[-2:] if any(row[1:])]
    rows = [*above, header.names, *below]
    numeric = [at for at in range(1, width) if _has_number(columns[at])]
    for row in rows[len(above) :] if len(numeric) * 2 >= width else ():
        if len({row[at] for at in numeric}) > 0.75 * len(numeric):
            if row is not header.names:  # the first cell of an upper row names the row itself
                names = [cell or rows[-1][at] or header.names[at] for at, cell in enumerate(row)]
                header.names = [row[0] if row is rows[-1] else "", *names[1:]]
            return [other for other in rows[len(above) :] if other is not row]
    names = rows[-1]
    # Rows are joined from the last upwards, as in `Ct` over `Value`.
    for row in rows[-2::-1] if repeated(filter(None, header.names)) else ():
        groups: Iterator[str] = accumulate(row, lambda left, cell: cell or left)  # merged cells
        names = [f"{group} {name}".strip() for group, name in zip(groups, names, strict=True)]
        if not repeated(names):
            header.names = [rows[-1][0] if is_a(ANY_ID, rows[-1][0]) else names[0], *names[1:]]
            header.notes.append(f"The header's rows were joined: {listing(header.names, 3)}.")
            return []
    return below


def _text_rows(rows: list[list[str]]) -> int:
    """How many rows under the header label the columns, as a row of classes does."""
    for count, row in enumerate(rows[:_MAX_TEXT_ROWS]):
        cells = [cell for cell in row[1:] if cell not in MISSING]
        labelled = is_a(vocabulary.SAMPLE_PROPERTY, row[0]) or not (row[0] or _has_number(cells))
        if not labelled and (len(cells) < max(2, len(row) / 2) or any(map(is_number, cells))):
            return count
    return 0


def _digit_pattern(name: str) -> str:
    return re.sub(r"\d+", "0", name)


def _require_names(header: Header, columns: Sequence[Sequence[str]], stem: str) -> None:
    """Refuse a header that is really a row of values. Numeric sample ids are allowed."""
    corner, *names = header.names
    numbers = [name for name in names if is_number(name)]
    named = (
        n for n, c in zip(names, columns[1:], strict=True) if n not in MISSING and _has_number(c)
    )
    if not numbers or not all(map(is_number, named)) or not corner:
        return
    counting = len(numbers) > 3 and numbers == [str(n + 1) for n in range(len(numbers))]
    if counting or any(is_a(ANY_ID, name) for name in header.names[:3]):
        return
    if len(names) == 1:
        header.names, header.body = ["gene", stem], chain([header.line], header.body)
        header.notes.append(f"The file has no header, so its one sample is named {stem!r}.")
        return
    raise InputError(
        f"line {header.line[0]}: this looks like values, not a header. Add a row of ids above it "
        f"or, if the ids are numbers, change the first cell, {quoted(corner)}, to 'id'."
    )


def _is_fraction(cell: str) -> bool:
    return re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", cell) is not None


def _has_number(cells: Sequence[str]) -> bool:
    return any(map(is_number, cells))


def _annotation_columns(names: list[str], columns: Sequence[Sequence[str]]) -> set[int]:
    """Columns of text or statistics, and those at either end that are named as annotations.

    Among the values a name proves little: GC is a gene, and a sample can be called Case.
    """
    found = {
        at
        for at, (name, cells) in enumerate(zip(names, columns, strict=True))
        if is_a(_NEVER_VALUES, name) or _holds_text(name, cells)
    }
    kind = _ABOUT_GENES if is_a(vocabulary.GENE_ID, names[0]) else _ANNOTATION
    for end in (range(1, len(names)), range(len(names) - 1, 0, -1)):
        found.update(takewhile(lambda at: at in found or is_a(kind, names[at]), end))
    return found


def _holds_text(name: str, cells: Sequence[str]) -> bool:
    """At least nine tenths text, or empty and unnamed. A lesser mix is a mistake to report."""
    filled = [cell for cell in cells if cell not in MISSING]
    if not filled:
        return not name
    return next(islice(filter(is_number, filled), len(filled) // 10, None), None) is None


def _id_column(header: Header, columns: Sequence[Sequence[str]], textual: set[int]) -> int | None:
    """The first column, unless it is empty, numbers the rows, holds values or describes the ids."""
    names, first = header.names, columns[0]
    # With gaps, the numbers could as well be Entrez ids that stand before their symbols.
    counter = counts_rows(names[0], first) and (
        int(first[-1]) <= len(first) or is_a(_ROW_ID, "".join(names[1:2]))
    )
    if len(names) == 1 or (is_a(ANY_ID, names[0]) and not counter):
        return 0
    if not names[0] and is_a(ANY_ID, names[1]) and any(map(_is_fraction, columns[1])):
        raise InputError(
            f"line {header.line[0]}: values stand under {quoted(names[1])}, so the header seems "
            "to lack a name. Name every column."
        )
    others = sorted(textual - {0})
    named = (at for at in others if is_a(ANY_ID, names[at]))
    unique = (
        at
        for at in others
        if len(set(columns[at])) == len(first) > 1 and not is_a(_ANNOTATION, names[at])
    )
    other = next(chain(named, unique), None)
    flags = other is not None and is_a(ANY_ID, names[other]) and len(set(first)) * 10 < len(first)
    if not any(first) or counter or flags or is_a(_ANNOTATION, names[0]):
        if other is not None:
            textual.add(0)
        return other or 0
    if not names[0] or not all(cell in MISSING or is_number(cell) for cell in first):
        return 0
    ids_follow_values = other is not None and 1 not in textual and is_a(ANY_ID, names[other])
    like_a_sample = ids_follow_values or _digit_pattern(names[0]) in map(_digit_pattern, names[1:3])
    if not like_a_sample and not any(map(_is_fraction, first)):
        return 0
    if other is None:
        header.notes.append("The first column holds values, not ids, so the rows were numbered.")
    return other

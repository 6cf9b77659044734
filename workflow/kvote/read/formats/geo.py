"""GEO series matrix files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path

from kvote.errors import InputError
from kvote.read.body import read_body
from kvote.read.cells import delimit, extent, split, wrong_width
from kvote.read.grid import Column, Grid, Sheet
from kvote.read.names import distinct
from kvote.read.text import Line, read_lines
from kvote.settings.reading import GENES_IN_ROWS, Reading

_BEGIN, _END = "!series_matrix_table_begin", "!series_matrix_table_end"
_NEXT_PAIR = re.compile(r"[;,](?=\s*[^\W\d][^;,:=]{0,60}: )|;(?=\s*[^\W\d][^;,:=]{0,60}(=|:(?!:)))")
_FIELDS = ("title", "source_name_ch1", "source_name_ch2", "description")
_FIELDS_IF_VARYING = ("platform_id", "organism_ch1", "submission_date", "instrument_model")


def read_geo(path: Path, settings: Reading) -> Grid:
    """Read the table between the markers, and the characteristics of its samples."""
    lines, separator = delimit(read_lines(path, settings.encoding), settings.separator)
    accessions, about = _read_samples(lines, separator)
    table = _table_lines(lines)
    header, first = next(table, None), next(table, None)
    if header is None or first is None:
        raise InputError(
            "this series matrix has no expression values, as is usual for RNA-seq. Use the "
            "series' supplementary file as the matrix, and this file as `samples`."
        )
    names = split(header, separator)
    matrix = read_body(chain([first], table), separator, names[: extent(names)], (), settings)
    place = {accession: at for at, accession in enumerate(accessions)}
    matrix.about_columns = [
        (name, [cells[place[sample]] if sample in place else "" for sample in matrix.column_ids])
        for name, cells in about
    ]
    matrix.orientation = GENES_IN_ROWS
    return matrix


def read_geo_sheet(path: Path, settings: Reading) -> Sheet:
    """Read the samples' accessions, titles and characteristics."""
    lines, separator = delimit(read_lines(path, settings.encoding), settings.separator)
    accessions, about = _read_samples(lines, separator)
    return Sheet.of([("geo_accession", accessions), *about])


def with_geo_fields(sheet: Sheet) -> Sheet:
    """Any sheet, with columns that are headed `!Sample_...` read as in a series matrix."""
    columns: dict[str, list[str]] = {}
    for name, cells in sheet.columns.items():
        if field := re.match(r"!sample_(characteristics(_ch\d)?)", name.lower()):
            _add_characteristics(columns, field[1], list(cells))
        else:
            columns[distinct([*columns, re.sub("(?i)^!sample_", "", name)])[-1]] = list(cells)
    return replace(sheet, columns=dict(columns))


def _read_samples(lines: Iterator[Line], separator: str) -> tuple[list[str], list[Column]]:
    """Read the `!Sample_` lines, up to the table."""
    entries: list[list[Line]] = []
    for line in lines:
        if _marker(line).startswith(_BEGIN):
            break
        if _marker(line).startswith("!") or not entries:
            entries.append([])
        entries[-1].append(line)  # a line break inside a cell splits an entry
    else:
        raise InputError(f"there is no {_BEGIN} line. Download the whole file again.")
    rows = []
    for entry in entries:
        if _marker(entry[0]).startswith("!sample_"):
            name, *cells = split((entry[0][0], " ".join(text for _, text in entry)), separator)
            rows.append((entry[0][0], name.lower().removeprefix("!sample_"), cells))
    accessions = next((c[: extent(c)] for _, name, c in rows if name == "geo_accession"), [])
    if not accessions:
        raise InputError("there is no !Sample_geo_accession line. Download the file again.")
    count = len(accessions)
    characteristics: dict[str, list[str]] = {}
    fields: list[Column] = []
    for number, name, cells in rows:
        is_characteristic = name.startswith("characteristics")
        if not is_characteristic and name not in _FIELDS + _FIELDS_IF_VARYING:
            continue
        if extent(cells) > count:
            raise wrong_width(number, extent(cells) + 1, count + 1)
        cells = (cells + [""] * count)[:count]
        if is_characteristic:
            _add_characteristics(characteristics, name, cells)
        elif name in _FIELDS or len(set(cells)) > 1:
            fields.append((name, cells))
    return accessions, [*characteristics.items(), *fields]


def _add_characteristics(columns: dict[str, list[str]], field: str, cells: list[str]) -> None:
    """File each `key: value` under its own key, since a missing one shifts the rest."""
    keyless = distinct([*columns, field])[-1]
    for sample, cell in enumerate(cells):
        for key, value in _pairs(cell):
            key = key + " (ch2)" * field.endswith("ch2") if key else keyless
            if key not in columns:
                columns[key] = [""] * len(cells)
            columns[key][sample] = "; ".join(filter(None, (columns[key][sample], value)))


def _pairs(cell: str) -> Iterator[tuple[str, str]]:
    """The keys and values in a cell. Signs inside brackets belong to the text."""
    masked = re.sub(r"\([^()]*\)|\[[^][]*\]", lambda found: "_" * len(found[0]), cell)
    cuts = [found.start() for found in _NEXT_PAIR.finditer(masked)]
    for start, end in pairwise([-1, *cuts, len(cell)]):
        text, bare = cell[start + 1 : end], masked[start + 1 : end]
        at = next((bare.find(sign) for sign in (": ", ":", "=") if sign in bare), -1)
        if text.strip():
            yield text[: max(at, 0)].strip(), text[at + 1 :].strip()


def _table_lines(lines: Iterator[Line]) -> Iterator[Line]:
    for line in lines:
        if _marker(line).startswith(_END):
            next(lines, None)  # reaching the end makes a compressed file check itself
            return
        yield line
    raise InputError(f"the file ends before {_END}. Download the whole file again.")


def _marker(line: Line) -> str:
    return line[1][:40].lstrip('" ').lower()

"""Excel and OpenDocument workbooks. A worksheet is read as the text table that it shows."""

import datetime
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import chain, islice
from pathlib import Path

from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from kvote.errors import InputError, listing, quoted
from kvote.limits import check_limit
from kvote.read.cells import delimit, joined
from kvote.read.formats.geo import with_geo_fields
from kvote.read.grid import Grid, Sheet
from kvote.read.layout import read_grid
from kvote.read.names import find_name
from kvote.read.numbers import is_number
from kvote.read.sheet import read_text_table
from kvote.read.text import Line, errors_reading, unpack
from kvote.settings.reading import Reading

_ROWS_INSPECTED = 50


def read_workbook(path: Path, settings: Reading) -> Grid:
    """Read the named worksheet, or else the only one that holds a matrix."""
    worksheet, notes = choose_worksheet(path, settings.worksheet, _holds_numbers, "`worksheet`")
    with errors_reading("a workbook"):
        head = chain.from_iterable(islice(worksheet.iter_rows(), _ROWS_INSPECTED))
        if any(isinstance(cell, float) and not cell.is_integer() for cell in head):
            settings = settings.model_copy(update={"decimal": "."})  # it is for numbers as text
    matrix = read_grid(*worksheet_lines(worksheet), settings, stem=path.name.split(".")[0])
    matrix.notes += notes
    return matrix


def read_workbook_sheet(path: Path, settings: Reading) -> Sheet:
    """Read the named worksheet, or else the only one that holds a table of text."""
    worksheet, notes = choose_worksheet(path, settings.worksheet)
    sheet = with_geo_fields(read_text_table(*worksheet_lines(worksheet)))
    return replace(sheet, notes=sheet.notes + notes)


def _holds_numbers(rows: list[list[str]]) -> bool:
    cells = [cell for row in rows for cell in row[1:] if cell]
    return sum(map(is_number, cells)) * 2 > len(cells)


def _holds_text(rows: list[list[str]]) -> bool:
    return sum(sum(map(bool, row)) > 1 for row in rows) > 2 and not _holds_numbers(rows)


def choose_worksheet(
    path: Path,
    name: str | None,
    fits: Callable[[list[list[str]]], bool] = _holds_text,
    setting: str = "`sample_worksheet`",
) -> tuple[CalamineSheet, list[str]]:
    """The named worksheet, the only one, or the only one that `fits`, with a note of the choice."""
    with errors_reading("a workbook"):
        book = _open(path)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if name is not None:
            names = [find_name(name, book.sheet_names, "worksheet")]
        loaded = (book.get_sheet_by_name(each, load_merged_cells=False) for each in names)
        sheets = [sheet for sheet in loaded if sheet.start is not None]
    if not sheets:
        raise InputError(f"worksheet {listing(names)} is empty. Check that it was saved whole.")
    if len(sheets) == 1:
        return sheets[0], []
    fitting = [sheet for sheet in sheets if fits(list(islice(_rows(sheet), _ROWS_INSPECTED)))]
    shown = listing((sheet.name for sheet in sheets), 12)
    if len(fitting) != 1:
        raise InputError(f"there are several worksheets. Set {setting} to one of {shown}.")
    return fitting[0], [f"Of the worksheets {shown}, {quoted(fitting[0].name)} was read."]


def worksheet_lines(sheet: CalamineSheet) -> tuple[Iterator[Line], str]:
    """A worksheet's rows as delimited lines, and their separator."""
    return delimit(enumerate(map(joined, _rows(sheet)), 1), "\t")


def _open(path: Path) -> CalamineWorkbook:
    content = io.BytesIO()
    unpack(path, content, "bytes in a workbook")
    if zipfile.is_zipfile(content):
        with zipfile.ZipFile(content) as archive:
            check_limit("bytes in a workbook", sum(part.file_size for part in archive.infolist()))
            for part in archive.namelist():
                if part.startswith("xl/worksheets/"):
                    _check_dimension(archive, part)
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(f"{damaged} is damaged")
    content.seek(0)
    return CalamineWorkbook.from_filelike(content)


def _check_dimension(archive: zipfile.ZipFile, part: str) -> None:
    """One stray cell in a far corner would make the reader allocate the whole rectangle."""
    with archive.open(part) as file:
        corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"', file.read(4096))
    if corner:
        columns = reduce(lambda total, letter: total * 26 + letter - ord("A") + 1, corner[1], 0)
        check_limit("cells in a worksheet", columns * int(corner[2]))


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    with errors_reading("a workbook"):
        for row in sheet.iter_rows():
            yield [_text(cell) for cell in row]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.date):
        return str(cell).removesuffix(" 00:00:00")
    return " ".join(str(cell).splitlines())

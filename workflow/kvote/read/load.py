"""Read a matrix with its sample sheets and gene annotations, or the rows of any small file."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from kvote.download import local_file
from kvote.errors import InputError, errors_in
from kvote.files import PathLike
from kvote.genes.identity import complete_symbols
from kvote.read.assemble import assemble
from kvote.read.cells import delimit, is_comment, peek, split
from kvote.read.dataset import Dataset
from kvote.read.formats.registry import FORMATS, detect_format
from kvote.read.formats.workbook import choose_worksheet, worksheet_lines
from kvote.read.genes import annotate
from kvote.read.grid import Sheet
from kvote.read.join import id_columns, named_in
from kvote.read.sheet import whole_rows
from kvote.read.text import read_lines
from kvote.settings.base import as_list
from kvote.settings.reading import Reading


def read_dataset(
    path: PathLike,
    samples: PathLike | Sequence[PathLike] | None = None,
    *,
    cache: Path | None = None,
    **settings: Any,
) -> Dataset:
    """Read an expression matrix, and join sample sheets to it by id.

    Args:
        path: the matrix. Any file may be given as an address. The matrix is downloaded once;
            the other files are checked for changes at each call.
        samples: a sample sheet, or a list of them.
        cache: the folder in which downloads are kept; by default $XDG_CACHE_HOME/kvote.
        **settings: the fields of `kvote.settings.reading.Reading`. Those that describe a
            file's format apply to the matrix alone.

    Raises:
        InputError: with the file, the place and the remedy.
    """
    with errors_in(path):
        chosen = Reading.checked(settings)
    with ExitStack() as downloads:  # a sheet is kept only once it has been joined
        sheets = _read_sheets([] if samples is None else as_list(samples), chosen, cache, downloads)
        sheet_ids: list[Sequence[str]] = []
        columns = named_in(list(sheets.values()), chosen.sample_column)
        for (place, sheet), column in zip(sheets.items(), columns, strict=True):
            with errors_in(place):
                sheet_ids += [sheet.columns[name] for name in id_columns(sheet, column)]
        dataset = _read_matrix(path, chosen, cache, sheet_ids)
        if sheets:
            dataset.join(sheets, chosen.sample_column)
    if chosen.annotation is not None:
        with local_file(chosen.annotation, cache) as file, errors_in(chosen.annotation):
            dataset.notes.append(annotate(dataset.genes, read_sheet(file)))
    dataset.source["gene_table"] = complete_symbols(dataset.genes)
    return dataset


def add_sheets(dataset: Dataset, places: Sequence[PathLike], settings: Reading) -> None:
    """Join sample sheets to a dataset that has already been read."""
    with ExitStack() as downloads:
        if sheets := _read_sheets(places, settings, None, downloads):
            dataset.join(sheets, settings.sample_column)


def _read_sheets(
    places: Sequence[PathLike], settings: Reading, cache: Path | None, downloads: ExitStack
) -> dict[str, Sheet]:
    sheets = {}
    for place in places:
        file = downloads.enter_context(local_file(place, cache))
        with errors_in(place):
            sheets[str(place)] = read_sheet(file, settings.sample_worksheet)
    return sheets


def _read_matrix(
    path: PathLike, settings: Reading, cache: Path | None, sheet_ids: list[Sequence[str]]
) -> Dataset:
    with local_file(path, cache, settings.checksum, refresh=False) as file, errors_in(path):
        name = detect_format(file, settings)
        if (reader := FORMATS[name].read_matrix) is None:
            raise InputError(f"a {name} file holds no expression values. Give it as `samples`.")
        dataset = assemble(reader(file, settings), settings, sheet_ids)
    dataset.source |= {"file": file.name, "format": name}
    return dataset


def read_sheet(file: Path, worksheet: str | None = None) -> Sheet:
    """Read a table of text from any format that can hold one."""
    settings = Reading.checked({"worksheet": worksheet})
    name = detect_format(file, settings)
    if (reader := FORMATS[name].read_sheet) is None:
        raise InputError(f"a {name} file cannot serve as a table here. Give a CSV or TSV.")
    return reader(file, settings)


def read_rows(file: Path) -> list[list[str]]:
    """The cells of each row of a text file or a workbook, without comments. Rows may be ragged."""
    if detect_format(file, Reading.checked({})) == "xlsx":
        lines, separator = worksheet_lines(choose_worksheet(file, None)[0])
    else:
        head, lines = peek(read_lines(file))
        plain = not any(sign in text for _, text in head for sign in '\t,;"')
        lines, separator = delimit(lines, "\t" if plain else None)
    rows = whole_rows(lines, separator)
    return [split(line, separator) for line in rows if not is_comment(line[1])]

"""Read a matrix with its sample sheets and gene annotations, or a list of genes."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

from kvote.download import local_file
from kvote.errors import InputError, errors_in
from kvote.files import PathLike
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
from kvote.read.vocabulary import ANY_ID, GENE_ID, SUMMARY_ROW, is_a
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
        sheets: dict[str, Sheet] = {}
        sheet_ids: list[Sequence[str]] = []
        for place in [] if samples is None else as_list(samples):
            file = downloads.enter_context(local_file(place, cache))
            with errors_in(place):
                sheets[str(place)] = read_sheet(file, chosen.sample_worksheet)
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
    return dataset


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


def read_gene_list(path: PathLike) -> list[str]:
    """The first column of a table or plain list, or the cells of a single line, without repeats.

    If the first column holds scores, the one named like `gene` is read.
    A header such as `gene` or `probe_id` is dropped with any titles above it. An unusual
    header stays in the list, where it matches no gene.
    """
    with local_file(path) as file, errors_in(path):
        if detect_format(file, Reading.checked({})) == "xlsx":
            lines, separator = worksheet_lines(choose_worksheet(file, None)[0])
        else:
            head, lines = peek(read_lines(file))
            plain = not any(sign in text for _, text in head for sign in '\t,;"')
            lines, separator = delimit(lines, "\t" if plain else None)
        rows = [
            split(line, separator)
            for line in whole_rows(lines, separator)
            if not is_comment(line[1])
        ]
        if len(rows) > 1 and rows[0][0] == "" and rows[1][0] == "1":  # R's row numbers
            rows = [row[1:] or [""] for row in rows[1:]]
        named = [at for at, name in enumerate(rows[0] if rows else []) if is_a(GENE_ID, name)]
        if named and any(re.fullmatch(r"-?\d+[.,]\d+(e-?\d+)?", row[0]) for row in rows[1:20]):
            rows = [row[named[0] :] or [""] for row in rows]  # scores come first
        ids = list(chain(*rows)) if len(rows) == 1 else [row[0] for row in rows]
        header = next((at for at, cell in enumerate(ids[:5]) if is_a(ANY_ID, cell)), -1)
        ids = [] if len(rows) == 1 and header == 0 else ids[header + 1 :]
        ids = [cell for cell in ids if cell and not SUMMARY_ROW.fullmatch(cell)]
        if not ids:
            raise InputError("no genes are listed. Give one id a line.")
        return list(dict.fromkeys(ids))

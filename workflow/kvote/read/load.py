"""Read a matrix with its sample sheet and gene annotations."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from kvote.errors import InputError
from kvote.files import PathLike
from kvote.read.assemble import assemble
from kvote.read.dataset import Dataset
from kvote.read.detect import detect_format
from kvote.read.download import local_file
from kvote.read.genes import annotate
from kvote.read.matrix import Sheet
from kvote.read.messages import blaming
from kvote.read.registry import FORMATS
from kvote.read.settings import Settings
from kvote.read.sheets import id_columns, join_sheet, sheet_frame


def read_dataset(path: PathLike, samples: PathLike | None = None, **settings: Any) -> Dataset:
    """Read an expression matrix, and join a sample sheet to it by id.

    Either file may be an http or https address, which is downloaded once. The settings are
    the fields of `kvote.read.settings.Settings`; those that describe a file's format apply to
    the matrix alone. Bad input raises `InputError`.
    """
    with blaming(path):
        chosen = Settings.checked(settings)
    sheet, sheet_ids = None, []
    if samples is not None:
        sheet = read_any_table(samples, Settings(worksheet=chosen.sample_worksheet))
        with blaming(samples):
            sheet_ids = [sheet.columns[name] for name in id_columns(sheet, chosen.sample_column)]
    file = _file(path, chosen.checksum)
    with blaming(path):
        name = detect_format(file, chosen)
        read_matrix = FORMATS[name].reader("read_matrix")
        if read_matrix is None:
            raise InputError(f"a {name} file holds no expression values. Give it as `samples`.")
        dataset = assemble(read_matrix(file, chosen), chosen, sheet_ids)
    dataset.source |= {"file": file.name, "format": name}
    if samples is not None and sheet is not None:
        dataset.source["sheet"] = Path(samples).name
        with blaming(samples):
            join_sheet(dataset, sheet, chosen.sample_column)
    if chosen.annotation is not None:
        table = read_any_table(chosen.annotation, Settings())
        with blaming(chosen.annotation):
            dataset.notes.append(annotate(dataset.genes, table))
    return dataset


def read_sheet(path: PathLike, **settings: Any) -> pd.DataFrame:
    """Read a sample sheet alone: text indexed by sample id, with NaN for missing cells."""
    with blaming(path):
        chosen = Settings.checked(settings)
    sheet = read_any_table(path, chosen)
    with blaming(path):
        return sheet_frame(sheet, chosen.sample_column)


def read_any_table(path: PathLike, settings: Settings) -> Sheet:
    """Read a table of text from any format that can hold one."""
    file = _file(path, settings.checksum)
    with blaming(path):
        name = detect_format(file, settings)
        reader = FORMATS[name].reader("read_sheet")
        if reader is None:
            raise InputError(f"a {name} file cannot serve as a table here. Give a CSV or TSV.")
        return reader(file, settings)


def _file(path: PathLike, checksum: str | None) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of a file, not {type(path).__name__}.")
    return local_file(path, checksum)

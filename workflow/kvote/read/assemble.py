"""Turn a grid, laid out as in the file, into a dataset of samples x genes."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from kvote.errors import InputError, listing, quoted
from kvote.read import vocabulary
from kvote.read.dataset import Dataset
from kvote.read.genes import date_notes
from kvote.read.grid import Grid
from kvote.read.names import rough_keys
from kvote.read.vocabulary import is_a
from kvote.settings.reading import GENES_IN_ROWS, SAMPLES_IN_ROWS, Reading

_IDS_JUDGED = 2000
_SAMPLE_CORNER = vocabulary.either(vocabulary.SAMPLE_ID, vocabulary.SUBJECT_ID)
_XENA_CORNERS = ("sample", "sampleid")  # Xena puts these above a column of genes
_REMEDY = f"Set `orientation` to {GENES_IN_ROWS} or {SAMPLES_IN_ROWS}."


def assemble(matrix: Grid, settings: Reading, sheet_columns: Sequence[Sequence[str]]) -> Dataset:
    """Orient the matrix, and record what was set aside."""
    summaries = _drop_summary_rows(matrix)
    orientation, why = orient(matrix, settings.orientation, sheet_columns)
    rows, columns = matrix.row_ids, matrix.column_ids
    if orientation == GENES_IN_ROWS:
        _refuse_mixed_measures(columns)
        dataset = Dataset.build(
            matrix.values.T, columns, rows, matrix.about_columns, matrix.about_rows
        )
    else:
        dataset = Dataset.build(
            matrix.values, rows, columns, matrix.about_rows, matrix.about_columns
        )
    aside = [name or "(unnamed)" for name, _ in matrix.about_rows]
    dataset.source |= {
        "orientation": orientation,
        "orientation_reason": why,
        "columns_set_aside": aside,
        "rows_set_aside": summaries,
    }
    notes = dataset.notes
    notes += matrix.notes
    if orientation != GENES_IN_ROWS and not settings.orientation and not matrix.orientation:
        notes.append(f"Rows were read as samples ({why}).")
    if why == "the default" and len(columns) > len(rows):
        notes.append(
            "Nothing says whether rows are genes or samples, so they were read as genes, "
            "which gives more samples than genes. If that is wrong, set `orientation`."
        )
    if aside:
        notes.append(f"Columns set aside as annotations: {listing(aside, 12)}.")
    if summaries:
        notes.append(f"Rows set aside as summaries: {listing(summaries)}.")
    notes += date_notes(list(dataset.genes.index))
    return dataset


def _drop_summary_rows(matrix: Grid) -> list[str]:
    """Remove totals and counters such as HTSeq's `__no_feature`, and return their ids."""
    keep = [not vocabulary.SUMMARY_ROW.fullmatch(each) for each in matrix.row_ids]
    dropped = [each for each, kept in zip(matrix.row_ids, keep, strict=True) if not kept]
    if dropped:
        rows = np.flatnonzero(keep)
        adjacent = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
        matrix.values = matrix.values[slice(rows[0], rows[-1] + 1) if adjacent else rows]
        matrix.row_ids = list(compress(matrix.row_ids, keep))
        matrix.about_rows = [(name, list(compress(c, keep))) for name, c in matrix.about_rows]
    return dropped


def _refuse_mixed_measures(sample_ids: list[str]) -> None:
    """Stop where one sample has several columns, such as `S1_count` and `S1_TPM`."""
    first_of: dict[str, str] = {}
    for each in filter(vocabulary.MEASURE.search, sample_ids):
        sample = vocabulary.words(vocabulary.MEASURE.sub("", each))
        first = first_of.setdefault(sample, each)
        if vocabulary.words(first) != vocabulary.words(each):
            raise InputError(
                f"columns {listing([first, each])} are different measures of one sample. "
                "Keep one kind and list the others in `annotation_columns`, such as '*TPM*'."
            )


def orient(
    matrix: Grid, setting: str | None, sheet_columns: Sequence[Sequence[str]]
) -> tuple[str, str]:
    """The orientation and why: the setting, the format, the sheet's ids, then the file's signs."""
    if setting:
        return setting, "the `orientation` setting"
    if matrix.orientation:
        return matrix.orientation, "the format"
    if by_sheet := _by_sheet(matrix, sheet_columns):
        return by_sheet, "the sample sheet's ids"
    signs = _signs(matrix)
    if len(signs) > 1:
        raise InputError(
            f"rows could be genes ({signs[GENES_IN_ROWS]}) or samples "
            f"({signs[SAMPLES_IN_ROWS]}). {_REMEDY}"
        )
    if signs:
        return signs.popitem()
    for name, _ in matrix.about_rows:
        if is_a(vocabulary.SAMPLE_PROPERTY, name):
            return SAMPLES_IN_ROWS, f"it has a column {quoted(name)}"
    if vocabulary.words(matrix.corner) == "sample":
        raise InputError(
            f"the first cell, {quoted(matrix.corner)}, could name the rows or, as in Xena files, "
            f"the columns. {_REMEDY}"
        )
    return GENES_IN_ROWS, "the default"


def _by_sheet(matrix: Grid, sheet_columns: Sequence[Sequence[str]]) -> str | None:
    """The side of which the sheet lists a clearly larger share; numeric ids can match both."""
    if not sheet_columns:
        return None
    sides = rough_keys(matrix.row_ids), rough_keys(matrix.column_ids)
    for cells in sheet_columns:
        listed = rough_keys(cells)
        rows, columns = (len(listed & side) / max(1, len(side)) for side in sides)
        enough = 0.1 if cells is sheet_columns[0] else 0.9
        if max(rows, columns) >= max(enough, 2 * min(rows, columns)):
            return SAMPLES_IN_ROWS if rows > columns else GENES_IN_ROWS
    return None


def _signs(matrix: Grid) -> dict[str, str]:
    """One sign for each orientation that has any."""
    signs: dict[str, str] = {}
    for name, _ in matrix.about_rows:
        of_genes = is_a(vocabulary.GENE_PROPERTY, name) or is_a(vocabulary.GENE_ID, name)
        if of_genes and not is_a(vocabulary.SAMPLE_PROPERTY, name):
            signs[GENES_IN_ROWS] = f"it has a column {quoted(name)}"
    corner = matrix.corner
    if is_a(vocabulary.GENE_ID, corner):
        signs[GENES_IN_ROWS] = f"the first cell is {quoted(corner)}"
    elif is_a(_SAMPLE_CORNER, corner) and corner.casefold() not in _XENA_CORNERS:
        signs[SAMPLES_IN_ROWS] = f"the first cell is {quoted(corner)}"
    for side, ids, if_genes, if_samples in (
        ("row", matrix.row_ids, GENES_IN_ROWS, SAMPLES_IN_ROWS),
        ("column", matrix.column_ids, SAMPLES_IN_ROWS, GENES_IN_ROWS),
    ):
        ids = ids[:: 1 + len(ids) // _IDS_JUDGED]
        if example := _gene_example(ids):
            signs[if_genes] = f"{side} ids such as {quoted(example)} look like genes"
        samples = list(filter(vocabulary.SAMPLE_LIKE.match, ids))
        if len(samples) * 2 > len(ids):
            signs[if_samples] = f"{side} ids such as {quoted(samples[0])} look like samples"
    return signs


def _gene_example(ids: list[str]) -> str | None:
    accessions = list(filter(vocabulary.GENE_LIKE.match, ids))
    if len(accessions) * 2 > len(ids):
        return accessions[0]
    symbols = list(filter(vocabulary.COMMON_SYMBOL.fullmatch, ids))
    families = {symbol[:2].upper() for symbol in symbols}
    return symbols[0] if len(families) >= 3 else None

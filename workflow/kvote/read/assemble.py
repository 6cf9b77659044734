"""Turn a matrix as the file laid it out into a dataset of samples x genes."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from kvote.errors import InputError
from kvote.read import vocabulary
from kvote.read.dataset import Dataset
from kvote.read.genes import date_notes
from kvote.read.matrix import Matrix
from kvote.read.messages import listing
from kvote.read.orientation import orient
from kvote.read.settings import GENES_IN_ROWS, Settings


def assemble(matrix: Matrix, settings: Settings, sheet_columns: Sequence[Sequence[str]]) -> Dataset:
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


def _drop_summary_rows(matrix: Matrix) -> list[str]:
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

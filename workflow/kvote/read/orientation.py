"""Decide whether a grid's rows are genes or samples. Its shape is never evidence."""

from collections.abc import Sequence

from kvote.errors import InputError, quoted
from kvote.limits import LIMITS
from kvote.read import vocabulary
from kvote.read.grid import Grid
from kvote.read.names import rough_keys
from kvote.read.vocabulary import is_a
from kvote.settings.reading import GENES_IN_ROWS, SAMPLES_IN_ROWS

_IDS_INSPECTED = 2000
_SAMPLE_CORNER = vocabulary.either(vocabulary.SAMPLE_ID, vocabulary.SUBJECT_ID)
_OF_GENES = vocabulary.either(vocabulary.GENE_PROPERTY, vocabulary.GENE_ID)
_XENA_CORNERS = ("sample", "sampleid")  # Xena puts these above a column of genes
_REMEDY = f"Set `orientation` to {GENES_IN_ROWS} or {SAMPLES_IN_ROWS}."


def orient(
    grid: Grid, setting: str | None, sheet_columns: Sequence[Sequence[str]]
) -> tuple[str, str]:
    """The orientation and why: the setting, the format, the sheet's ids, then the file itself."""
    if setting:
        return setting, "the `orientation` setting"
    if grid.orientation:
        return grid.orientation, "the format"
    if by_sheet := _by_sheet(grid, sheet_columns):
        return by_sheet, "the sample sheet's ids"
    signs = orientation_signs(grid)
    if len(signs) > 1:
        raise InputError(
            f"rows could be genes ({signs[GENES_IN_ROWS]}) or samples "
            f"({signs[SAMPLES_IN_ROWS]}). {_REMEDY}"
        )
    if signs:
        return signs.popitem()
    for name, _ in grid.about_rows:
        if is_a(vocabulary.SAMPLE_PROPERTY, name):
            return SAMPLES_IN_ROWS, f"it has a column {quoted(name)}"
    if vocabulary.words(grid.corner) == "sample":
        raise InputError(
            f"the first cell, {quoted(grid.corner)}, could name the rows or, as in Xena files, "
            f"the columns. {_REMEDY}"
        )
    return GENES_IN_ROWS, "the default"


def _by_sheet(grid: Grid, sheet_columns: Sequence[Sequence[str]]) -> str | None:
    """The side of which the sheet lists a clearly larger share; numeric ids can match both."""
    if not sheet_columns:
        return None
    sides = [
        rough_keys(ids if len(ids) <= LIMITS["samples"] else ())
        for ids in (grid.row_ids, grid.column_ids)
    ]
    for cells in sheet_columns:
        listed = rough_keys(cells)
        rows, columns = (len(listed & side) / max(1, len(side)) for side in sides)
        enough = 0.1 if cells is sheet_columns[0] else 0.9
        if max(rows, columns) >= max(enough, 2 * min(rows, columns)):
            return SAMPLES_IN_ROWS if rows > columns else GENES_IN_ROWS
    return None


def orientation_signs(grid: Grid) -> dict[str, str]:
    """For each orientation that the headers or ids support, one piece of evidence."""
    signs: dict[str, str] = {}
    for what, about in (("column", grid.about_rows), ("row", grid.about_columns)):
        shown = GENES_IN_ROWS if what == "column" else SAMPLES_IN_ROWS
        for name, _ in about:
            if is_a(_OF_GENES, name) and not is_a(vocabulary.SAMPLE_PROPERTY, name):
                signs[shown] = f"it has a {what} {quoted(name)}"
    corner = grid.corner
    if is_a(vocabulary.GENE_ID, corner):
        signs[GENES_IN_ROWS] = f"the first cell is {quoted(corner)}"
    elif is_a(_SAMPLE_CORNER, corner) and corner.casefold() not in _XENA_CORNERS:
        signs[SAMPLES_IN_ROWS] = f"the first cell is {quoted(corner)}"
    for side, ids, if_genes, if_samples in (
        ("row", grid.row_ids, GENES_IN_ROWS, SAMPLES_IN_ROWS),
        ("column", grid.column_ids, SAMPLES_IN_ROWS, GENES_IN_ROWS),
    ):
        ids = ids[:: 1 + len(ids) // _IDS_INSPECTED]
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

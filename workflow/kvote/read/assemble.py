"""Turn a grid, laid out as in the file, into a dataset of samples x genes."""

from collections.abc import Sequence
from itertools import compress

from kvote.errors import listing
from kvote.read import vocabulary
from kvote.read.columns import numeric_annotations
from kvote.read.dataset import Dataset
from kvote.read.grid import Grid
from kvote.read.orientation import orient
from kvote.settings.reading import GENES_IN_ROWS, Reading


def assemble(grid: Grid, settings: Reading, sheet_columns: Sequence[Sequence[str]]) -> Dataset:
    """Orient the grid, set aside what is neither a sample nor a gene, and record it."""
    summaries = _drop_rows(grid, list(map(vocabulary.SUMMARY_ROW.fullmatch, grid.row_ids)))
    orientation, why = orient(grid, settings.orientation, sheet_columns)
    decoys = _drop_rows(grid, _decoys(grid)) if orientation == GENES_IN_ROWS else []
    if grid.header:
        listed = {cell for cells in sheet_columns[:1] for cell in cells}  # so they are samples
        found = numeric_annotations(grid, of_genes=orientation != GENES_IN_ROWS)
        if found := {at for at in found if grid.column_ids[at] not in listed}:
            grid.set_aside(found)
    dataset = Dataset.from_grid(grid, orientation)
    aside = [name or "(unnamed)" for name, _ in grid.about_rows]
    dataset.source |= {
        "orientation_reason": why,
        "columns_set_aside": aside + grid.unread,
        "rows_set_aside": summaries + decoys,
    }
    notes = dataset.notes
    if orientation != GENES_IN_ROWS and not settings.orientation and not grid.orientation:
        notes.append(f"Rows were read as samples ({why}).")
    if why == "the default" and len(grid.column_ids) > len(grid.row_ids):
        notes.append(
            "Nothing says whether rows are genes or samples, so they were read as genes, "
            "which gives more samples than genes. If that is wrong, set `orientation`."
        )
    for what, names in (
        ("Columns set aside as annotations", aside),
        ("Columns not read", grid.unread),
        ("Rows set aside as summaries", summaries),
        ("Rows set aside as decoys or contaminants", decoys),
    ):
        notes += [f"{what}: {listing(dict.fromkeys(names), 12)}."] if names else []
    if dates := dict.fromkeys(filter(vocabulary.DATE_LIKE.fullmatch, dataset.genes.index)):
        notes.append(
            f"Some gene ids look like dates: {listing(dates)}. A spreadsheet has probably changed "
            "symbols such as MARCH1 and MARC1, so different genes may share one id."
        )
    return dataset


def _decoys(grid: Grid) -> Sequence[object]:
    """For each row, whether a proteomics search marked it as a decoy or contaminant."""
    flags = [
        cells for name, cells in grid.about_rows if vocabulary.is_a(vocabulary.DECOY_FLAG, name)
    ]
    if not flags and not grid.unread:  # not a search's own output: its rows have been chosen
        return []
    return [
        "+" in marks or vocabulary.DECOY_ID.match(row_id)
        for row_id, *marks in zip(grid.row_ids, *flags, strict=True)
    ]


def _drop_rows(grid: Grid, unwanted: Sequence[object]) -> list[str]:
    """Remove rows, and return their ids."""
    dropped = list(compress(grid.row_ids, unwanted))
    if dropped:
        grid.keep_rows([not drop for drop in unwanted])
    return dropped

"""Gene symbols and descriptions, from the matrix's own columns or an annotation table."""

from collections.abc import Sequence

import pandas as pd

from kvote.errors import InputError, listing
from kvote.genes.identity import CHROMOSOME, ID_COLUMN, canonical, resolve, spellings
from kvote.read import vocabulary
from kvote.read.grid import Column, Sheet
from kvote.read.numbers import MISSING


def gene_frame(columns: Sequence[Column], ids: Sequence[str]) -> pd.DataFrame:
    """One row a gene: `symbol`, `description`, then the other columns."""
    rest = Sheet.of(columns).columns
    labels = _take_labels(rest)
    cells: dict[str, Sequence[str]] = {
        name: labels.get(name, [""] * len(ids)) for name in ("symbol", "description")
    }
    cells |= {name: column for name, column in rest.items() if name not in cells}
    return pd.DataFrame(cells, index=pd.Index(ids, name="gene"), dtype=object)


def annotate(genes: pd.DataFrame, table: Sheet) -> str:
    """Fill in `genes` from an annotation table, which wins over the matrix. Returns a note."""
    columns = dict(table.columns) | _assignment_labels(table)
    ids = genes.index.tolist()
    whole, pieces = set(map(canonical, ids)), {key for gene in ids for key in spellings(gene)}

    def overlap(name: str) -> tuple[int, int]:
        keys = set(map(canonical, columns[name])) - {""}
        return len(keys & whole), len(keys & pieces)

    keys = columns.pop(max(columns, key=overlap))
    labels = _take_labels(columns)
    for name, cells in columns.items():
        if CHROMOSOME.fullmatch(name) or ID_COLUMN.search(name):
            labels[name] = list(cells)
    if not labels:
        raise InputError(
            f"no column is named `symbol`, `description` or `chromosome` among {listing(columns)}. "
            "Rename the ones that hold them."
        )
    rows = [places[0] if places else None for places in resolve(ids, keys)]
    found = sum(row is not None for row in rows)
    if not found:
        raise InputError(
            f"no column holds the matrix's gene ids ({listing(genes.index, 3)}). "
            "Give the annotation table of this platform."
        )
    for name, cells in labels.items():
        merged = [
            old if row is None else cells[row] or old
            for row, old in zip(rows, genes.get(name, [""] * len(rows)), strict=True)
        ]
        genes[name] = pd.Series(merged, index=genes.index, dtype=object)
    return f"The annotation table describes {found:,} of {len(rows):,} genes."


def _assignment_labels(table: Sheet) -> dict[str, list[str]]:
    """Affymetrix ST platforms pack both labels into `accession // symbol // description // ...`."""
    if "gene_assignment" not in table.columns:
        return {}
    parts = [[*cell.split(" // "), "", ""] for cell in table.columns["gene_assignment"]]
    return {
        "symbol": [fields[1] for fields in parts],
        "description": [fields[2] for fields in parts],
    }


def _take_labels(columns: dict[str, Sequence[str]]) -> dict[str, list[str]]:
    """Move the symbol and description columns, where present, out of `columns`."""
    labels = {}
    for label, kinds in (("symbol", vocabulary.SYMBOL), ("description", vocabulary.DESCRIPTION)):
        if name := vocabulary.first_of(kinds, columns):
            labels[label] = ["" if c in MISSING else c for c in columns.pop(name)]
    return labels

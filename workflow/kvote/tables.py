"""kvote's own TSV tables: users' text stays text."""

import pandas as pd

from kvote.files import PathLike, replacing

TEXT_COLUMNS = (
    "sample",
    "nearest",
    "gene",
    "symbol",
    "description",
    "class",
    "column",
    "note",
    "sizes",
    "group",
    "parent",
    "name",
    "gene_set",
    "term",
    "leading_genes",
)


def write_table(path: PathLike, table: pd.DataFrame) -> None:
    with replacing(path) as draft:
        table.to_csv(draft, sep="\t", index=False, lineterminator="\n")


def read_table(path: PathLike, *, text: bool = False) -> pd.DataFrame:
    """Read a saved table. Only an empty cell is missing; `text` keeps every column as text."""
    table = pd.read_csv(
        path,
        sep="\t",
        dtype=str if text else dict.fromkeys(TEXT_COLUMNS, str),
        keep_default_na=False,
        na_values=[""],
    )
    if not text and "cluster" in table and table["cluster"].dtype.kind == "O":  # some unassigned
        table["cluster"] = [int(it) if str(it).isdecimal() else it for it in table["cluster"]]
    return table


def sheet_table(sheet: pd.DataFrame) -> pd.DataFrame:
    """A sample sheet with its ids as the first column, `sample`."""
    return sheet.rename(columns={"sample": "sample (sheet)"}).reset_index(names="sample")

"""kvote's own TSV tables: users' text stays text."""

from collections.abc import Mapping

import pandas as pd

from kvote.files import PathLike, replacing

TEXT_COLUMNS = (
    *("sample", "nearest", "class", "column", "note", "sizes", "group", "parent", "name", "term"),
    *("gene", "symbol", "description", "gene_set", "leading_genes"),
    *("endpoint", "program", "high_genes", "low_genes", "follows", "nuisance", "layer"),
)


def write_table(path: PathLike, table: pd.DataFrame) -> None:
    with replacing(path) as draft:
        table.to_csv(draft, sep="\t", index=False, lineterminator="\n")


def write_tables(folder: PathLike, tables: Mapping[str, pd.DataFrame]) -> None:
    """Write tables that are given by their paths within `folder`, without `.tsv`."""
    for path, table in tables.items():
        write_table(f"{folder}/{path}.tsv", table)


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
        table["cluster"] = [
            int(call) if str(call).isdecimal() else call for call in table["cluster"]
        ]
    return table


def sheet_table(sheet: pd.DataFrame) -> pd.DataFrame:
    """A sample sheet with its ids as the first column, `sample`."""
    return sheet.rename(columns={"sample": "sample (sheet)"}).reset_index(names="sample")

"""The table of human genes that data/build_gene_tables.py makes from org.Hs.eg.db."""

import lzma
from collections.abc import Iterator
from functools import cache
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

SOURCE = "org.Hs.eg.db 3.16.0"
TABLE = Path(__file__).with_name("human.tsv.xz")
COLUMNS = ("symbol", "description", "chromosome", "entrez", "ensembl", "transcripts", "refseq")


class Gene(NamedTuple):
    symbol: str = ""
    description: str = ""
    chromosome: str = ""  # `X;Y` in the regions that the two share


def _rows() -> Iterator[list[str]]:
    with lzma.open(TABLE, "rt", encoding="utf-8") as table:
        yield from (line[:-1].split("\t") for line in islice(table, 2, None))


@cache
def genes_by(column: str) -> dict[str, Gene]:
    """The genes by one kind of id, in upper case."""
    place = COLUMNS.index(column)
    genes = ((Gene(*row[:3]), row[place]) for row in _rows() if row[place])
    return {name: gene for gene, names in genes for name in names.upper().split()}


def names_on_y() -> list[str]:
    """The symbols and Ensembl ids of the genes that only Y has. They open the table."""
    rows = takewhile(lambda row: row[2] == "Y", _rows())
    return [name for row in rows for name in (row[0], *row[4].split())]

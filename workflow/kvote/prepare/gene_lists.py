"""Read a list of genes, and find them in a matrix."""

from itertools import chain, zip_longest

import numpy as np

from kvote.arrays import Bools, Texts
from kvote.download import local_file
from kvote.errors import InputError, errors_in
from kvote.files import PathLike
from kvote.genes.identity import resolve
from kvote.read.load import read_rows
from kvote.read.numbers import is_number
from kvote.read.vocabulary import ANY_ID, SUMMARY_ROW, SYMBOL, either, is_a
from kvote.settings.protocol import GeneFile, GeneRule

HEADER = either(ANY_ID, *SYMBOL)


def read_gene_columns(path: PathLike) -> list[list[str]]:
    """Each column of a table or plain list, or the cells of a single line, without repeats.

    A header such as `gene` or `probe_id` is dropped with any titles above it. An unusual header
    stays, and matches no gene. Numbers without such a header count only in the first column.
    """
    with local_file(path) as file, errors_in(path):
        rows = read_rows(file)
        if len(rows) > 1 and rows[0][0] == "" and rows[1][0] == "1":  # R's row numbers
            rows = [row[1:] for row in rows[1:]]
        if len(rows) == 1 and not is_a(HEADER, rows[0][0]):
            rows = [[cell] for cell in chain(*rows)]
        names: list[list[str]] = []
        numbers: list[list[str]] = []
        for place, cells in enumerate(zip_longest(*rows, fillvalue="")):
            header = next((at for at, cell in enumerate(cells[:5]) if is_a(HEADER, cell)), -1)
            ids = [cell for cell in cells[header + 1 :] if cell and not SUMMARY_ROW.fullmatch(cell)]
            is_numeric = header < 0 and sum(map(is_number, ids)) * 2 > len(ids)
            if ids and not (is_numeric and place):
                (numbers if is_numeric else names).append(list(dict.fromkeys(ids)))
        if not names + numbers:
            raise InputError("no genes are listed. Give one id a line.")
        return names + numbers


def match_list(
    genes: Texts, symbols: Texts, given: GeneRule | GeneFile | list[str]
) -> tuple[Bools, list[str], list[str]]:
    """A mask of the genes that a list names, the list itself, and its names that match no gene.

    Of a table, the list is the first column that mostly matches, or else the one that matches best.
    """
    found = np.zeros(len(genes), dtype=bool)
    if not given:
        return found, [], []
    columns = [given] if isinstance(given, list) else read_gene_columns(given.file or "")
    best: dict[str, list[int]] = {}
    for names in columns:
        places = dict(zip(names, resolve(names, genes.tolist(), symbols.tolist()), strict=True))
        best = max(best or places, places, key=lambda hits: sum(map(bool, hits.values())))
        if sum(map(bool, best.values())) * 2 > max(map(len, columns)):
            break
    found[list(chain(*best.values()))] = True
    return found, list(best), [name for name, hits in best.items() if not hits]

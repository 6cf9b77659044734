"""Read gene sets: GMT, GMX, a table of terms and genes, or a mapping."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest
from statistics import fmean
from typing import NamedTuple

from kvote.download import local_file
from kvote.errors import InputError, errors_in
from kvote.read.cells import extent
from kvote.read.load import read_rows
from kvote.read.vocabulary import BLANK, DESCRIPTION, GENE_ID, PLAIN_ID, SYMBOL, first_of

TERM = (
    re.compile(r"(gs|geneset|set|term|pathway|signature|module|program|celltype)(name)?"),
    re.compile(r"(gs|geneset|set|term|pathway|go)id|go|source|cluster|class|group"),
)
ABOUT = (re.compile(r"(gs|geneset|set|term|pathway)description"), *DESCRIPTION)
WEIGHT = re.compile(r",-?[\d.]+(e-?\d+)?$|(^|:)-?\d*\.\d+(e-?\d+)?$")  # in `TP53,0.5`, or alone
PROSE = re.compile(r"\w\s+\w|://|^GO:|^(?!ILMN)[A-Za-z]{3,}_")  # which no gene's name holds
Rows = list[list[str]]


class GeneSet(NamedTuple):
    genes: list[str]
    description: str = ""


def read_gene_sets(given: Sequence[str] | Mapping[str, Sequence[str]]) -> dict[str, GeneSet]:
    """The sets of some files or addresses, or of a mapping from each name to its genes."""
    if isinstance(given, Mapping):
        return {name: GeneSet(list(genes)) for name, genes in given.items()}
    sets: dict[str, GeneSet] = {}
    for location in given:
        with local_file(location) as file, errors_in(location):
            rows = [row[: extent(row)] for row in read_rows(file)]
            suffixes = {suffix.lower() for suffix in file.suffixes}
            is_gmt = ".gmt" in suffixes and any(len(row) > 3 for row in rows)
            lines = ([] if is_gmt else _from_table(rows)) or _from_lines(rows, suffixes)
            if not (lines := [line for line in lines if line[0] and any(line[2:])]):
                raise InputError(
                    "there is no gene set in it. Give a GMT file, with a name and its genes on "
                    "each line and tabs between; a GMX file; or a table of `term` and `gene`."
                )
        for name, description, *cells in lines:
            genes = [cell for cell in dict.fromkeys(cells) if cell.lower() not in BLANK]
            gene_set = GeneSet(genes, "" if description.lower() in BLANK else description)
            while sets.setdefault(name, gene_set).genes != genes:  # another set has the name
                name += "+"
    return sets


def _from_table(rows: Rows) -> Rows:
    """A name, a description and genes for each term; nothing if this is no table of the two."""
    width = max(map(len, rows), default=0)
    for at, row in enumerate(rows[:5]):
        header = [""] * (width - len(row)) + row  # R leaves out the header of its row names
        gene = first_of((*SYMBOL, GENE_ID, re.compile("members?|markers?")), row)
        others = [name for name in row if name and name != gene]
        if gene and others and len(row) >= width - 1:
            term = first_of((*TERM, PLAIN_ID), others) or others[0]
            about = first_of(ABOUT, [name for name in others if name != term])
            body = [dict(zip(header, cells, strict=False)) for cells in rows[at + 1 :]]
            triples = [[row.get(name or "-", "") for name in (term, about, gene)] for row in body]
            break
    else:  # without a header, the terms are the column that repeats more
        pairs = [row[:2] for row in rows if len(row) > 1]
        counts = [len(set(column)) for column in zip(*pairs, strict=True)]
        is_narrow = all(len(row) < 3 or WEIGHT.match(row[2]) for row in rows) and width < 4
        if not pairs or not is_narrow or min(counts) * 2 > len(pairs):
            return []
        side = counts.index(min(counts))
        triples = [[pair[side], "", pair[1 - side]] for pair in pairs]
    lines: dict[str, list[str]] = {}
    for name, description, genes in triples:
        line = lines.setdefault(name, [name, description])
        line[1] = (
            description if line[1] == description else ""
        )  # one that varies describes the genes
        line += re.split(r"[\s,;|/]+", genes)
    return list(lines.values())


def _from_lines(rows: Rows, suffixes: set[str]) -> Rows:
    """A name, a description and genes for each row of a GMT file or column of a GMX file."""
    table = [row for row in rows if len(row) > 1]  # without titles
    if ".gmx" in suffixes or (".gmt" not in suffixes and _is_in_columns(table)):
        table = _transposed(rows[rows.index(table[0]) :] if table else rows)
    lines = [[*row[:2], *map(_unweighted, row[2:])] for row in table if row[1:]]
    genes = set(chain.from_iterable(line[2:] for line in lines))
    styles = {_style(gene) for gene in genes}
    seconds = [_unweighted(line[1]) for line in lines]
    is_filler = len(seconds) > 1 and len(set(seconds)) == 1 and seconds[0].isalpha()
    are_genes = [
        not _is_label(cell)
        and cell != line[0]
        and (cell in genes or (_style(cell) in styles and not is_filler))
        for line, cell in zip(lines, seconds, strict=True)
    ]
    if sum(are_genes) * 2 > len(lines):
        for line, cell in zip(lines, seconds, strict=True):
            line[1:2] = line[1:2] if _is_label(cell) else ["", cell]
    return lines


def _is_in_columns(rows: Rows) -> bool:
    """Judged by where names and descriptions stand, or by the sets' different lengths."""
    if len(rows) < 2 or any(len(row) > len(rows[0]) for row in rows):
        return False
    in_columns, in_rows = (
        max(fmean(map(_is_label, line)) for line in lines[:2])
        for lines in (rows, _transposed(rows))
    )
    if abs(in_rows - in_columns) < 0.5 and not any("" in row for row in rows[2:]):
        raise InputError(
            "each row could be a gene set, or each column. End the file's name in `.gmt` for "
            "rows, or in `.gmx` for columns."
        )
    return in_columns > in_rows - 0.5


def _unweighted(cell: str) -> str:
    return cell if cell.isalnum() else WEIGHT.sub("", cell)


def _transposed(rows: Rows) -> Rows:
    return [list(column) for column in zip_longest(*rows, fillvalue="")]


def _is_label(cell: str) -> bool:
    return cell.lower() in BLANK or bool(PROSE.search(cell))


def _style(name: str) -> tuple[bool, bool, bool]:
    return name.isdecimal(), name.isupper(), name.islower()

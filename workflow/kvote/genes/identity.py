"""The resolver that gene lists, gene sets, sex genes, annotations and models share."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import pandas as pd

from kvote.genes.human import SOURCE, Gene, genes_by

VERSIONED = re.compile(r"^(ENS[A-Z]+\d+|[NX][MRP]_\d+)\.\d+(_\d+)?$")  # Ensembl and RefSeq
# Each group is a column of the human table.
HUMAN_ID = re.compile(
    r"(?P<entrez>\d{1,10})|(?P<ensembl>ENSG\d{11})|(?P<transcripts>ENST\d{11})"
    r"|(?P<refseq>N[MRP]_\d+)"
)
ACCESSION = re.compile(r"(\d+|ENS[A-Z]+\d+|[NX][MRP]_\d+)(\.\d+)?")
SYMBOL = re.compile(r"(?!chr|NA$)[A-Za-z][\w.@-]*")
# An underscore, a colon or a space is part of many names, so it separates only an Ensembl id.
SEPARATOR = re.compile(
    r"\s*(?:///|[|;,])\s*|\s+[(\[](?=[\w.@-]+[)\]]$)|[)\]]$|[_: (](?=ENS[A-Z]+\d{11})"
)
LEADING_ENSEMBL = re.compile(r"^(ENS[A-Z]+\d{11}(?:\.\d+)?)[_: (](?=[A-Za-z])(?!PAR_Y)")
# Headers of columns about genes.
ID_COLUMN = re.compile(r"(?i)entrez|ensembl|refseq|gb_acc|accession|(gene|transcript).*id$")
CHROMOSOME = re.compile(r"(?i)#?(cpg_)?(chr|chro?m|chromosome|seqnames?)([ _./]?\w*(name|\d\d))?")


def unversioned(name: str) -> str:
    return VERSIONED.sub(r"\1", name) if "." in name else name


def canonical(name: str) -> str:
    return unversioned(name.upper())


def parts(name: str) -> list[str]:
    """The names in `TP53|7157`, `TP53 (7157)`, `ENSG00000141510_TP53` or `A /// B`."""
    if name.isalnum():  # most are, and half a million probes make this worth a short cut
        return [name]
    return list(filter(None, SEPARATOR.split(LEADING_ENSEMBL.sub(r"\1|", name))))


def spellings(name: str) -> list[str]:
    """The canonical forms of a name and of its parts."""
    return [name.upper()] if name.isalnum() else [*map(canonical, [name, *parts(name)])]


def are_row_numbers(ids: Iterable[str]) -> bool:
    """Whether the whole numbers among some ids lie too close together to be Entrez ids."""
    numbers = {int(name) for name in ids if name.isdecimal() and len(name) < 12}
    lowest = min(numbers) if len(numbers) > 2 else 0
    return bool(numbers) and max(numbers) - lowest < 2 * len(numbers)


def human_genes(ids: Sequence[str]) -> dict[str, Gene]:
    """The gene of each id that is, or holds, a human Ensembl, Entrez or RefSeq id."""
    numbers = {name for name in ids if name.isdecimal() and len(name) < 12}
    is_entrez = bool(numbers) and not are_row_numbers(numbers)
    if is_entrez:  # by chance, 80% of the numbers up to 8,000 are ids, and 35% up to 32,000
        needed = 0.6 if max(map(int, numbers)) > 30_000 else 0.9
        is_entrez = len(numbers & genes_by("entrez").keys()) >= needed * len(numbers)
    found: dict[str, Gene] = {}
    for name in ids:
        for key in filter(None, map(HUMAN_ID.fullmatch, spellings(name))):
            # A number beside other parts is as often a position or a clone.
            is_id = key.lastgroup != "entrez" or (is_entrez and name in numbers)
            if is_id and (gene := genes_by(str(key.lastgroup)).get(key[0])):
                found.setdefault(name, gene)
    return found


def complete_symbols(genes: pd.DataFrame) -> str | None:
    """Fill in missing symbols, from the ids or else the human table, which is returned if used."""
    ids, source = genes.index.tolist(), None
    pairs = zip(ids, genes["symbol"].tolist(), strict=True)
    symbols = [symbol or _symbol_inside(gene) for gene, symbol in pairs]
    descriptions = genes["description"].tolist()
    others = [genes[name].tolist() for name in filter(ID_COLUMN.search, genes)]
    for column in [] if all(symbols) else [ids, *others]:
        known = human_genes(column)
        for row, name in enumerate(column if known else ()):
            if not symbols[row] and (gene := known.get(name)):
                symbols[row], source = gene.symbol, SOURCE
                descriptions[row] = descriptions[row] or gene.description
    genes["symbol"] = pd.Series(symbols, genes.index, object)
    genes["description"] = pd.Series(descriptions, genes.index, object)
    return source


def _symbol_inside(name: str) -> str:
    """The symbol of an id that pairs one with an accession or a number; otherwise empty."""
    if len(pair := parts(name)) != 2:
        return ""
    words = [part for part in pair if not ACCESSION.fullmatch(part)]
    return words[0] if len(words) == 1 and SYMBOL.fullmatch(words[0]) else ""


def resolve(wanted: Sequence[str], ids: Sequence[str], *others: Sequence[str]) -> list[list[int]]:
    """For each wanted name, the places of the genes that have it as an id or in `others`.

    A name is tried whole, then by its parts, and last by the symbol in the human table. Letter
    case and versions count only where they tell two genes apart.
    """
    columns = [ids, *others]
    numbers = [int(name) for name in wanted if name.isdecimal() and len(name) < 12]
    is_by_row = bool(numbers) and are_row_numbers(ids)
    if is_by_row and max(numbers) > 2 * max(int(name[:12]) for name in ids if name.isdecimal()):
        columns, is_by_row = list(others), False  # numbers far beyond the last row are Entrez ids
    places = _places(columns, {key for name in wanted for key in spellings(name)})
    found = [_by_spelling(name, places, columns) for name in wanted]
    if not all(found) and not is_by_row:
        symbols, *translated = map(_human_symbols, [wanted, *columns])
        if any(symbols) or any(map(any, translated)):
            symbols = [symbol or name for name, symbol in zip(wanted, symbols, strict=True)]
            columns += translated
            places = _places(columns, {key for name in symbols for key in spellings(name)})
            pairs = zip(found, symbols, strict=True)
            found = [hits or _by_spelling(symbol, places, columns) for hits, symbol in pairs]
    return [sorted(hits) for hits in found]


def _human_symbols(ids: Sequence[str]) -> list[str]:
    genes = human_genes(ids)
    return [genes[name].symbol if name in genes else "" for name in ids]


def _places(columns: Sequence[Sequence[str]], keys: set[str]) -> dict[str, set[int]]:
    places = defaultdict(set)
    for column in columns:
        for place, name in enumerate(column):
            for key in keys.intersection(spellings(name)) if name else ():
                places[key].add(place)
    return places


def _by_spelling(
    name: str, places: dict[str, set[int]], columns: Sequence[Sequence[str]]
) -> set[int]:
    whole, *pieces = spellings(name)
    if not (hits := places.get(whole, set())):
        pieces = [key for key in pieces if not key.isdecimal()]
        return {place for key in pieces for place in places.get(key, ())}
    if len(hits) == 1 or not (exact := {at for at in hits for ids in columns if ids[at] == name}):
        return hits
    return exact | {at for at in hits if all(canonical(ids[at]) != whole for ids in columns)}

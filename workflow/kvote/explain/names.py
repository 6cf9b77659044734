"""Each cluster's id, name and colour. A name is tied to members or markers, never to a number."""

import hashlib
from collections.abc import Iterable, Mapping
from itertools import cycle, product

import numpy as np
import pandas as pd

from kvote.arrays import Matrix
from kvote.errors import errors_in
from kvote.explain.associations import ALPHA
from kvote.explain.markers import Contrasts, find_genes
from kvote.settings.study import Name

# Okabe and Ito's colours, then Paul Tol's, which colour-blind readers can tell apart. No 35 colours
# can be, so figures also number their clusters.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#e4d63a"),
    *("#882255", "#999933", "#44bb99", "#aa4499", "#663333", "#99ddff", "#225522", "#ffaabb"),
    *("#666633", "#ee8866", "#225555", "#bbcc33", "#ee3377", "#77aadd", "#994455", "#eecc66"),
    *("#004488", "#cceeaa", "#cc3311", "#b8a9d9", "#997700", "#33bbee", "#555555", "#ffccaa"),
    *("#117733", "#cc6677", "#aaaaaa"),
)


def cluster_tables(levels: pd.DataFrame, headline: int) -> dict[int, pd.DataFrame]:
    """For each column of `levels` (samples x k), a row for each cluster.

    The headline's clusters get the most distinct colours. A coarser cluster takes that of its
    largest part, and the largest part of a cluster keeps its colour at a finer level.
    """
    tables: dict[int, pd.DataFrame] = {}
    for place, k in enumerate(levels):
        groups = levels.groupby(k)
        table = pd.DataFrame({"id": {c: _group_id(ids) for c, ids in groups.groups.items()}})
        table = table.assign(name="", colour="", size=groups.size(), parent="")
        if place:
            table["parent"] = groups[levels.columns[place - 1]].first().astype(str)
        if k <= headline:
            table["colour"] = [
                COLOURS[(first - 1) % len(COLOURS)] for first in groups[headline].min()
            ]
        else:
            above = tables[coarser := levels.columns[place - 1]].set_index("cluster")["colour"]
            table["colour"] = inherit_colours(levels[k], levels[coarser].map(above))
        tables[k] = table.reset_index(names="cluster")
    return tables


def _group_id(samples: pd.Index) -> str:
    """The same for the same samples, and for no others."""
    return "g" + hashlib.sha256("\n".join(sorted(samples)).encode()).hexdigest()[:6]


def inherit_colours(labels: pd.Series, colours: pd.Series) -> dict[int, str]:
    """Each cluster's colour, given each sample's in another partition.

    The largest cluster that is mostly of one colour keeps it. The others get unused ones.
    """
    taken = set(colours)
    spare = cycle([colour for colour in COLOURS if colour not in taken] or COLOURS)
    chosen: dict[int, str] = {}
    for cluster, own in colours.groupby(labels):
        commonest = own.mode()[0]
        chosen[cluster] = next(spare) if commonest in chosen.values() else commonest
    return chosen


def name_clusters(
    tables: dict[int, pd.DataFrame],
    contrasts: Mapping[int, Contrasts],
    matrix: Matrix,
    names: Mapping[str, Name],
    headline: int,
) -> tuple[dict[int, pd.DataFrame], list[str]]:
    """Each level's table of clusters with its names, and a warning for each name not used."""
    ids = {name: rule.id for name, rule in names.items() if rule.id}
    if headline in tables:
        for name, rule in names.items():
            with errors_in(f"`names.{name}`"):
                row = _marked(contrasts[headline], find_genes(matrix, rule.markers))
            if row is not None:
                ids[name] = tables[headline]["id"][row]
    present = {group for table in tables.values() for group in table["id"]}
    warnings = []
    for name, rule in names.items():
        if ids.get(name) not in present:
            why = "no group has those samples now" if rule.id else "no one cluster has its markers"
        elif list(ids.values()).count(ids[name]) > 1:
            why = "another name fits the same group"
        else:
            tables = renamed(tables, ids[name], name, rule.colour)
            continue
        warnings.append(f"The name {name!r} was not used: {why}.")
    return tables, warnings


def cluster_numbers(*spellings: Iterable[str]) -> dict[str, int]:
    """The cluster that each number stands for, and each of its names or ids, in lower case."""
    columns = [list(words) for words in spellings]
    numbers = [str(number + 1) for number in range(len(columns[0]))]
    places = (place for words in (numbers, *columns) for place in enumerate(words, 1))
    return {word.casefold(): number for number, word in places if word}


def renamed(
    tables: dict[int, pd.DataFrame], group_id: str, name: str | None, colour: str | None
) -> dict[int, pd.DataFrame]:
    """Copies of the levels' tables, in which the cluster with this id has any name and colour."""
    copies = {k: table.copy() for k, table in tables.items()}
    for table, (column, value) in product(copies.values(), [("name", name), ("colour", colour)]):
        if value:
            table.loc[table["id"] == group_id, column] = value
    return copies


def _marked(contrasts: Contrasts, genes: list[np.ndarray]) -> int | None:
    """The cluster in which every gene is highest, and significantly raised, by its best probe."""
    rows = set()
    for probes in genes:
        probe = probes[np.nan_to_num(contrasts.t[:, probes]).max(axis=0).argmax()]
        row = int(np.nan_to_num(contrasts.difference[:, probe]).argmax())
        rows.add(row if contrasts.fdr[row, probe] < ALPHA else None)
    return rows.pop() if len(rows) == 1 else None

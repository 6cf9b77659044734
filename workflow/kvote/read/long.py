"""Read a long table, which has one row for each gene in each sample."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from kvote.errors import InputError, listing, quoted
from kvote.limits import check_limit
from kvote.read import vocabulary
from kvote.read.body import read_body
from kvote.read.cells import HEAD_LINES, Header
from kvote.read.columns import MEASURES, measure_rank
from kvote.read.grid import Grid
from kvote.read.names import counts_rows
from kvote.read.vocabulary import is_a
from kvote.settings.reading import GENES_IN_ROWS, Reading

_ASSAY = re.compile(r"(detector|assay|analyte|primer)(id|name)?|(dye|fam\w*|evagreen)name")
_GENE = (re.compile(rf"(?!uniprot)(?:{vocabulary.GENE_ID.pattern})"), _ASSAY, vocabulary.GENE_ID)
_FEATURE = re.compile(r"(?!plate|well|chamber)\w*id|panel")
_SAMPLE = (vocabulary.SAMPLE_ID, vocabulary.SUBJECT_ID)
_NO_ID = vocabulary.either(vocabulary.GENE_PROPERTY, vocabulary.DESCRIPTION[0])
_FAILED_WELL = 99  # a Ct from here on is a code, and must not enter a mean
_MAX_COLUMNS = 100  # instruments write some dozens


class Roles(NamedTuple):
    """The positions of a long table's columns."""

    gene: int
    sample: int
    value: int
    named: bool
    """Whether a header says which of the first two is which."""


def long_roles(
    names: list[str], columns: Sequence[Sequence[str]], numeric: list[int]
) -> Roles | None:
    """Recognise a long table from its first rows: two columns of ids that cross, and a value."""
    if len(names) > _MAX_COLUMNS:
        return None
    gene, sample = (
        None if (name := vocabulary.first_of(kinds, names)) is None else names.index(name)
        for kinds in (_GENE, _SAMPLE)
    )
    numeric = [
        at for at in numeric if at not in (gene, sample) and not counts_rows(names[at], columns[at])
    ]
    ranks = {rank: at for at in numeric[::-1] if (rank := measure_rank(names[at])) is not None}
    if not ranks and len(numeric) != 1:
        return None
    value = ranks[min(ranks)] if ranks else numeric[0]
    repeats = [at for at, cells in enumerate(columns) if len(set(cells)) * 1.5 <= len(cells)]
    if gene is not None and sample is not None:
        is_long = sample in repeats or (gene in repeats and len(numeric) <= 3)
        return Roles(gene, sample, value, True) if is_long else None
    texts = [at for at, cells in enumerate(columns) if at not in numeric and any(cells)]
    for first, second in combinations([at for at in texts if not is_a(_NO_ID, names[at])], 2):
        rows = len(columns[0])
        few, many = sorted(len(set(columns[at])) for at in (first, second))
        # The first rows may all belong to one sample, or to one gene.
        crossed = (few * 1.5 <= rows > many) or (few == 1 and rows >= HEAD_LINES and bool(ranks))
        unique = len(set(zip(columns[first], columns[second], strict=True))) == rows
        if (
            crossed
            and unique
            and (ranks or many * 1.5 <= rows)
            and {gene, sample} <= {first, second, None}
        ):
            if first == sample or second == gene:
                first, second = second, first
            return Roles(first, second, value, (gene, sample) != (None, None))
    return None


def read_long(header: Header, separator: str, settings: Reading, roles: Roles) -> Grid:
    """Spread the values into genes x samples. Replicate wells of qPCR are averaged."""
    names = [name or f"column {at + 1}" for at, name in enumerate(header.names)]
    others = set(range(len(names))) - {roles.gene, roles.value}
    rows = read_body(header.body, separator, names, others, settings, roles.gene)
    table = pd.DataFrame(dict(rows.about_rows), dtype=object)
    gene, sample, value = (names[at] for at in roles[:3])
    table[gene], table[value] = rows.row_ids, rows.values[:, 0]
    table = table[(table[gene] != "") & (table[sample] != "")]
    rank = measure_rank(value)
    assay = None if rank is None else list(MEASURES.values())[rank]
    (gene_at, genes), (sample_at, samples) = table[gene].factorize(), table[sample].factorize()
    if assay != "ct" and table.duplicated([gene, sample]).any():  # as for an assay on two panels
        for name in (name for name in table if is_a(_FEATURE, name)):
            feature_at, features = pd.MultiIndex.from_frame(table[[gene, name]]).factorize()
            if len(features) < 2 * len(genes) and not table.duplicated([gene, name, sample]).any():
                gene_at, genes = feature_at, features.get_level_values(0)
                break
    check_limit("cells", len(genes) * len(samples))
    cells = table.groupby(places := gene_at * len(samples) + sample_at)
    grid = Grid(
        np.full((len(genes), len(samples)), np.nan), list(genes), list(samples), corner=gene
    )
    grid.notes.append(
        f"This long table was read as the {quoted(value)} of each {quoted(gene)} "
        f"in each {quoted(sample)}."
    )
    if (differing := cells[value].nunique() > 1).any():
        design = [name for name in table if name != gene and is_a(vocabulary.SAMPLE_PROPERTY, name)]
        if assay != "ct" or any(cells[name].nunique().max() > 1 for name in design):
            row, column = divmod(differing.idxmax(), len(samples))
            raise InputError(
                f"{quoted(genes[row])} has several values in sample {quoted(samples[column])}. "
                f"Keep one row for each pair of {listing([gene, sample])}."
            )
        grid.notes.append("Replicate wells of one gene and sample were averaged.")
    worked = table[value].mask((table[value] >= _FAILED_WELL) & (assay == "ct"))
    means = worked.groupby(places).mean().fillna(cells[value].max())
    grid.values.flat[means.index.to_numpy()] = means.to_numpy()
    for name in table.columns.drop([gene, sample, value]):
        for codes, about in ((sample_at, grid.about_columns), (gene_at, grid.about_rows)):
            if (groups := table[name].groupby(codes)).nunique().max() == 1:
                about.append((name, list(groups.first())))
                break
        else:
            grid.unread.append(name)
    grid.orientation, grid.assay = GENES_IN_ROWS if roles.named else None, assay
    return grid

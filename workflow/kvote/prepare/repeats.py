"""Genes that share an id."""

import re

import numpy as np
import pandas as pd

from kvote.arrays import Bools, Floats, Texts
from kvote.read.vocabulary import DATE_LIKE

PLACEHOLDER = re.compile(r"\W*|na|n/a|#n/a|nan|null|none", re.IGNORECASE)


def is_name(genes: Texts) -> Bools:
    """False for blanks, placeholders, and the dates that spreadsheets make of MARCH1 or MARC1."""
    shared = [PLACEHOLDER.fullmatch(gene) or DATE_LIKE.fullmatch(gene) for gene in genes.tolist()]
    return np.array([not match for match in shared], dtype=bool)


def average_repeats(values: Floats, genes: Texts) -> Bools:
    """Put the mean of each repeated gene in its first column, in place; mark the spare columns."""
    ids = pd.Index(genes)
    columns = np.flatnonzero(ids.duplicated(keep=False))
    columns = columns[is_name(genes[columns])]
    spare = np.zeros(len(genes), dtype=bool)
    if len(columns):
        spare[columns] = ids[columns].duplicated()
        means = pd.DataFrame(values[:, columns].T).groupby(genes[columns], sort=False).mean()
        values[:, columns[~spare[columns]]] = means.to_numpy().T
    return spare

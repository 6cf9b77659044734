"""Genes that share an id."""

import re

import numpy as np
import pandas as pd

from kvote.arrays import Bools, Floats, Texts

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mrz|mär|okt|dez)[a-z]*"
# Blanks and placeholders, and the dates into which spreadsheets turn MARCH1, MARC1 or SEPT2.
NOT_A_NAME = re.compile(
    rf"\W*|na|n/a|#n/a|nan|null|none|\d+[-/. ]+{_MONTH}([-/ ]\d+)?|{_MONTH}-\d+"
    r"|\d+[-/.]\d+[-/.]\d+([ T][\d:]+)?",
    re.IGNORECASE,
)


def is_name(genes: Texts) -> Bools:
    """False for an id that different genes may share."""
    return np.array([not NOT_A_NAME.fullmatch(gene) for gene in genes.tolist()], dtype=bool)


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

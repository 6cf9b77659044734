"""The labels in assignments.tsv, without outliers, in the shapes that statistics need."""

import re

import pandas as pd


def reported_clusters(assignments: pd.DataFrame) -> pd.Series:
    """Each clustered sample's cluster at the reported k, indexed by sample."""
    return assignments[~assignments["outlier"]].set_index("sample")["cluster"].astype(int)


def by_k(table: pd.DataFrame) -> pd.DataFrame:
    """A table's complete columns k2, k3, ..., indexed by sample and named 2, 3, ..."""
    names = {name: int(name[1:]) for name in table.columns if re.fullmatch(r"k\d+", name)}
    return table.set_index("sample")[list(names)].rename(columns=names).dropna(axis="columns")


def all_splits(assignments: pd.DataFrame) -> pd.DataFrame:
    """Each clustered sample's cluster at every k from 2 (samples x k)."""
    return by_k(assignments[~assignments["outlier"]]).drop(columns=1, errors="ignore").astype(int)

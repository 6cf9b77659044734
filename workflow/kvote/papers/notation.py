"""Partitions as the papers write them."""

from collections import Counter

import numpy as np
import pandas as pd

from kvote.arrays import Ints

BETWEEN_CLUSTERS = " | "


def class_counts(labels: Ints, classes: pd.Series) -> list[Counter[str]]:
    """For each cluster, largest first, its samples of each class."""
    names = classes.to_numpy(dtype=object, na_value="unknown")
    return [Counter(names[labels == cluster]) for cluster in np.unique(labels)]


def write_cluster(counts: Counter[str]) -> str:
    """As in `27 ALL, 2 AML`."""
    ordered = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return ", ".join(f"{count} {name}" for name, count in ordered)


def read_clusters(text: str) -> list[Counter[str]]:
    return [
        Counter({name: int(n) for n, name in (part.split(" ", 1) for part in cluster.split(", "))})
        for cluster in text.split(BETWEEN_CLUSTERS)
    ]


def percentages(labels: Ints) -> str:
    """As in `71/29`, largest first, with halves rounded up as Weka does."""
    sizes = np.bincount(labels)[1:]
    return "/".join(str(int(100 * size / len(labels) + 0.5)) for size in sizes)

"""A hierarchical tree as a plain table."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kvote.cluster.trees import build_tree

PREFIX = "hierarchical-"


def tree_method(algorithms: Iterable[str]) -> str:
    """The linkage of the first hierarchical algorithm, or average linkage if there is none."""
    linkages = (name.removeprefix(PREFIX) for name in algorithms if name.startswith(PREFIX))
    return next(linkages, "average")


def tree_table(
    distances: NDArray[np.floating], samples: Iterable[str], method: str
) -> pd.DataFrame:
    """The tree over condensed `distances`, one row a node: the samples, then each merge in turn.

    Columns: node (the row's number, from 0), sample, left, right, height, size.
    """
    leaves = pd.DataFrame({"sample": list(samples), "height": 0.0, "size": 1})
    merges = pd.DataFrame(
        build_tree(distances, method), columns=["left", "right", "height", "size"]
    )
    nodes = pd.concat([leaves, merges], ignore_index=True).reset_index(names="node")
    nodes = nodes.astype({"left": "Int64", "right": "Int64", "size": int})
    return nodes[["node", "sample", "left", "right", "height", "size"]]

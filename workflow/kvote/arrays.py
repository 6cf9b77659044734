"""Array types, and the array helpers and random streams that several stages share."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[Any]  # of any integer type
Bools = NDArray[np.bool_]
Texts = NDArray[np.str_]


@dataclass(frozen=True)
class Matrix:
    """A labelled samples x genes matrix, as it passes from preparation to the later stages."""

    values: Floats
    samples: Texts
    genes: Texts
    symbols: Texts
    descriptions: Texts


def row_blocks(n_rows: int, row_length: int = 1, cells: int = 1 << 18) -> Iterator[slice]:
    """Slices of whole rows, each small enough that its temporaries stay in the cache."""
    step = max(1, cells // max(1, row_length))
    return (slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step))


def number_by_size(labels: ArrayLike) -> Ints:
    """Renumber clusters from 1, largest first; equal sizes go by first appearance."""
    _, first, codes, sizes = np.unique(
        np.asarray(labels), return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(np.lexsort((first, -sizes)))[codes] + 1


def one_hot(labels: ArrayLike) -> Floats:
    """A samples x clusters indicator matrix, with the clusters in sorted order."""
    names, codes = np.unique(np.asarray(labels), return_inverse=True)
    return (codes[:, None] == np.arange(len(names))).astype(float)


def group_means(values: Floats, labels: ArrayLike) -> Floats:
    """The mean row of each group, with the groups in sorted order."""
    members = one_hot(labels)
    return members.T @ values / members.sum(axis=0)[:, None]


def adjusted_rand_index(first: Ints, second: Ints) -> float:
    """Of two vectors of non-negative labels. scikit-learn's checks take 50 times as long."""
    joint = first.astype(np.int64) * (int(second.max()) + 1) + second
    both, in_first, in_second = (
        int((sizes := np.bincount(labels)) @ (sizes - 1)) for labels in (joint, first, second)
    )
    pairs = len(first) * (len(first) - 1)
    if both == in_first == in_second:
        return 1.0
    excess = both * pairs - in_first * in_second
    return 2.0 * excess / (pairs * (in_first + in_second) - 2 * in_first * in_second)


def random_stream(seed: int, purpose: str, k: int = 0, replicate: int = 0) -> np.random.Generator:
    """The generator of one cell: `purpose` is an algorithm's name or another step's."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode()), k, replicate])

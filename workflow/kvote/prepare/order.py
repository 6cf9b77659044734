"""An order for samples and genes that comes from their values alone.

Ids and positions often encode the class, and seeded algorithms depend on order.
"""

from collections.abc import Iterator

import numpy as np

from kvote.arrays import Floats, Ints, Texts, row_blocks
from kvote.progress import with_progress


def memory_blocks(values: Floats, label: str) -> Iterator[tuple[slice, slice]]:
    """Row and column slices of small blocks that are contiguous in memory."""
    by_column = values.flags.f_contiguous
    lines, length = (values.T if by_column else values).shape
    blocks = list(row_blocks(lines, length, cells=1 << 16))
    for part in with_progress(blocks, label):
        yield (slice(None), part) if by_column else (part, slice(None))


def canonical_order(values: Floats, samples: Texts, genes: Texts) -> tuple[Ints, Ints]:
    """Orders for the rows and the columns. Ids only separate rows or columns that are identical.

    A sample's key sums its hashed cells. Each cell is salted with its gene's key, since
    quantile-normalised samples all hold the same values.
    """
    salts, gene_keys = np.zeros((2, values.shape[1]), np.uint64)
    sample_keys = np.zeros(len(values), np.uint64)
    for rows, columns in memory_blocks(values, "Ordering"):
        salts[columns] += _mix(_bits(values[rows, columns])).sum(axis=0)
    for rows, columns in memory_blocks(values, "Ordering"):
        sample_keys[rows] += _mix(_bits(values[rows, columns]) ^ salts[columns]).sum(axis=1)
    for rows, columns in memory_blocks(values, "Ordering"):
        keys = sample_keys[rows, None]
        gene_keys[columns] += _mix(_bits(values[rows, columns]) ^ keys).sum(axis=0)
    return np.lexsort((samples, sample_keys)), np.lexsort((genes, gene_keys))


def _bits(values: Floats) -> np.ndarray:
    """The values' bits in single precision, which hides rounding differences between formats."""
    with np.errstate(over="ignore"):
        single = values.astype(np.float32) + np.float32(0)
    single[~np.isfinite(single)] = np.inf
    return single.view(np.uint32).astype(np.uint64)


def _mix(bits: np.ndarray) -> np.ndarray:
    """Hash 64-bit integers in place, by multiplying with large odd constants and xor-shifting."""
    for constant in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
        bits *= np.uint64(constant)
        bits ^= bits >> np.uint64(31)
    return bits

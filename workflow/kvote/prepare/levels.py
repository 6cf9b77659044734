"""Remove each sample's own brightness and contrast, which say more of the assay than the tissue."""

import numpy as np

from kvote.arrays import Bools, Floats, row_blocks

FEWEST_GENES = 20  # over a handful of genes, a sample's mean and spread are signal


def level_samples(values: Floats, means: Floats) -> None:
    """In place, shift each sample so that on average it matches the genes' `means`."""
    for rows in row_blocks(*values.shape):
        offsets = values[rows] - means
        present = ~np.isnan(offsets)
        shifts = offsets.sum(axis=1, where=present) / present.sum(axis=1).clip(1)
        values[rows] -= shifts[:, None]


def standardise_samples(values: Floats, gaps: Bools, means: Floats, variances: Floats) -> None:
    """In place, give levelled samples mean 0 and deviation 1 over all genes.

    A gap was filled with its gene's mean, so the gene's variance is added back for it.
    """
    for rows in row_blocks(*values.shape):
        block = values[rows]
        block -= means.mean()
        squares = np.einsum("ij,ij->i", block, block) + gaps[rows] @ variances
        block /= np.sqrt(squares / block.shape[1]).clip(1e-12)[:, None]


def gene_variances(values: Floats) -> Floats:
    means = values.mean(axis=0)
    squares = np.zeros(len(means))
    for rows in row_blocks(*values.shape):
        squares += ((values[rows] - means) ** 2).sum(axis=0)
    return squares / len(values)

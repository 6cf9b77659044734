"""Principal coordinates: the samples with the genes rotated away."""

import numpy as np

from kvote.arrays import Floats


def principal_coordinates(values: Floats) -> Floats:
    """Samples x components, largest variance first, with every Euclidean distance kept."""
    centred = values - values.mean(axis=0)
    wide = centred.shape[0] <= centred.shape[1]
    variances, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    rank = max(1, int((variances > variances[-1] * 1e-13).sum()))
    variances, vectors = variances[::-1][:rank], vectors[:, ::-1][:, :rank]
    return fix_signs(vectors * np.sqrt(variances.clip(0)) if wide else centred @ vectors)


def fix_signs(columns: Floats) -> Floats:
    """An eigenvector's sign is arbitrary: make each column's largest entry positive."""
    largest = columns[np.abs(columns).argmax(axis=0), np.arange(columns.shape[1])]
    return np.ascontiguousarray(columns * np.where(largest < 0, -1, 1))

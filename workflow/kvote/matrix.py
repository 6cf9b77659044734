"""A labelled samples x genes matrix, as it passes from preparation to the later stages."""

from dataclasses import dataclass, fields

import numpy as np

from kvote.arrays import Floats, Texts, save_arrays
from kvote.files import PathLike


@dataclass(frozen=True)
class Matrix:
    values: Floats
    samples: Texts
    genes: Texts
    symbols: Texts
    descriptions: Texts


def save_matrix(path: PathLike, matrix: Matrix) -> None:
    save_arrays(path, vars(matrix))


def load_matrix(path: PathLike) -> Matrix:
    with np.load(path) as saved:
        return Matrix(*(saved[field.name] for field in fields(Matrix)))

"""Save a geometry, so that every job of the grid shares it."""

import numpy as np

from kvote.arrays import Texts, save_arrays
from kvote.files import PathLike
from kvote.geometry.space import Geometry

PARTS = ("metric", "values", "n_samples", "twins", "distances", "coordinates")
GRAPH_PARTS = ("views", "eigenvalues", "embedding")


def save_geometry(path: PathLike, geometry: Geometry, samples: Texts, graph: bool) -> None:
    parts = PARTS + GRAPH_PARTS if graph else PARTS
    save_arrays(path, {"samples": samples} | {part: getattr(geometry, part) for part in parts})


def load_geometry(path: PathLike) -> Geometry:
    """Each part is read from disk only if it is used."""
    saved = np.load(path)
    return Geometry(saved, str(saved["metric"]))


def load_samples(path: PathLike) -> Texts:
    with np.load(path) as saved:
        return saved["samples"]

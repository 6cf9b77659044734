"""AnnData files."""

import math
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from kvote.errors import InputError, listing
from kvote.limits import check_shape
from kvote.read.grid import Grid, frame_columns
from kvote.read.names import find_name
from kvote.read.text import errors_reading, unpack
from kvote.settings.reading import SAMPLES_IN_ROWS, Reading

_PROBE_CPU_SECONDS = 10
_PROBE = """
import signal, sys, h5py
signal.setitimer(signal.ITIMER_VIRTUAL, float(sys.argv[2]))
def touch(name, item):
    list(item.attrs.values())
    if isinstance(item, h5py.Dataset) and item.dtype.hasobject:
        item[()]
with h5py.File(sys.argv[1], "r") as file:
    for key in file.keys() & {"X", "obs", "var"}:
        touch(key, file[key])
        if isinstance(file[key], h5py.Group):
            file[key].visititems(touch)
"""


def read_h5ad(path: Path, settings: Reading) -> Grid:
    """Read `X`, with `obs` and `var` as annotations."""
    with _opened(path) as (anndata, file):
        values, layers = None, list(file.get("layers", ()))
        key = f"layers/{find_layer(settings.layer, layers)}" if settings.layer else "X"
        if key in file:
            check_shape(*_shape(file[key]))
            values = anndata.io.read_elem(file[key])
        samples, genes = (anndata.io.read_elem(file[key]) for key in ("obs", "var"))
        has_raw = hasattr(file.get("raw"), "keys") or "raw.X" in file
        return anndata_grid(values, samples, genes, layers, has_raw, settings.layer)


def find_layer(wanted: str, layers: list[str]) -> str:
    return find_name(wanted, layers, "layer of the AnnData")


def declared_cells(path: Path) -> int:
    """The size of `X` once it is dense, which a sparse file's own size does not show."""
    with _opened(path) as (_, file):
        return math.prod(_shape(file["X"])) if "X" in file else 0


def _shape(stored: Any) -> list[int]:
    return [int(side) for side in stored.attrs.get("shape", getattr(stored, "shape", ()))]


@contextmanager
def _opened(path: Path) -> Iterator[tuple[ModuleType, Any]]:
    """The optional anndata package, and the open HDF5 file."""
    try:
        import anndata
        import h5py
    except ImportError:
        raise InputError("reading h5ad needs anndata. Run `pip install 'kvote[h5ad]'`.") from None
    with ExitStack() as stack, errors_reading("an h5ad file"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about old encodings and repeated names
        if not h5py.is_hdf5(path):
            copy = stack.enter_context(tempfile.NamedTemporaryFile())
            unpack(path, copy, "bytes")
            path = Path(copy.name)
        _probe_in_subprocess(path)
        yield anndata, stack.enter_context(h5py.File(path, "r"))


def anndata_grid(
    values: Any,
    samples: pd.DataFrame,
    genes: pd.DataFrame,
    layers: list[str],
    has_raw: bool,
    layer: str | None = None,
) -> Grid:
    """The parts of an AnnData as a grid, with a note of the other matrices that it holds."""
    if values is None:
        hint = f", such as {listing(layers, 1)}" if layers else ""
        raise InputError(f"there is no matrix X. Set `layer` to the values{hint}.")
    values = values.to_memory() if hasattr(values, "to_memory") else values
    if hasattr(values, "check_format"):  # sparse; a bad index would write outside the array
        values.check_format(full_check=True)
        values = values.astype(np.float64, copy=False).toarray()
    if np.shape(values) != (len(samples), len(genes)):
        raise InputError("X does not fit obs and var. Check that the file is whole.")
    notes = [f"X was read, not the layers {listing(layers)}."] if layers and not layer else []
    if has_raw and not layer:
        notes.append("X was read, not `raw`, which may hold more genes or unscaled values.")
    return Grid(
        np.asarray(values, np.float64),
        row_ids=list(map(str, samples.index)),
        column_ids=list(map(str, genes.index)),
        about_rows=frame_columns(samples),
        about_columns=frame_columns(genes),
        orientation=SAMPLES_IN_ROWS,
        notes=notes,
    )


def _probe_in_subprocess(path: Path) -> None:
    """Read the file's text in another process first: damage can hang or crash HDF5 itself."""
    command = [sys.executable, "-P", "-c", _PROBE, str(path), str(_PROBE_CPU_SECONDS)]
    if subprocess.run(command, capture_output=True, check=False).returncode < 0:
        raise OSError("its structure is damaged")

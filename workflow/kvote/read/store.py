"""Save a dataset for later jobs as one .npz file, without pickle."""

import json

import numpy as np
import pandas as pd

from kvote.files import PathLike, replacing
from kvote.read.dataset import Dataset


def save_dataset(path: PathLike, dataset: Dataset) -> None:
    """Write the values as an array and all text as JSON beside it."""
    text = {
        "samples": _plain(dataset.samples),
        "genes": _plain(dataset.genes),
        "notes": dataset.notes,
        "source": dataset.source,
    }
    encoded = np.frombuffer(json.dumps(text).encode(), dtype=np.uint8)
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, values=dataset.expression.to_numpy(), text=encoded)


def load_dataset(path: PathLike) -> Dataset:
    """Read what `save_dataset` wrote."""
    with np.load(path, allow_pickle=False) as saved:
        values, text = saved["values"], json.loads(saved["text"].tobytes())
    samples, genes = _frame(text["samples"], "sample"), _frame(text["genes"], "gene")
    expression = pd.DataFrame(values, index=samples.index, columns=genes.index, copy=False)
    return Dataset(expression, samples, genes, text["notes"], text["source"])


def _plain(frame: pd.DataFrame) -> dict:
    return {"ids": list(frame.index), "columns": {name: list(frame[name]) for name in frame}}


def _frame(plain: dict, index_name: str) -> pd.DataFrame:
    index = pd.Index(plain["ids"], name=index_name)
    return pd.DataFrame(plain["columns"], index=index, dtype=object)

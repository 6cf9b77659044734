"""Save what one stage hands to the next, as arrays and JSON in one .npz file.

Loading runs no code from the file: the caller names the type that it expects.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kvote.files import PathLike, replacing

MAX_INLINE_VALUES = 1000  # a smaller array is quicker to keep in the JSON
JSON_MEMBER = "json"


def save_stage(path: PathLike, value: object) -> None:
    """Save dataclasses, lists and dicts that hold arrays, data frames and plain values."""
    arrays: dict[str, Any] = {}

    def encode(part: Any) -> Any:
        if is_dataclass(part):
            return {field.name: getattr(part, field.name) for field in fields(part)}
        if isinstance(part, pd.DataFrame):
            columns = [(name, str(column.dtype), _values(column)) for name, column in part.items()]
            index = None if part.index.equals(pd.RangeIndex(len(part))) else _values(part.index)
            return {"columns": columns, "index": index, "index_name": part.index.name}
        if isinstance(part, np.generic):
            return part.item()
        if part.size <= MAX_INLINE_VALUES:
            return {"values": part.ravel().tolist(), "dtype": part.dtype.str, "shape": part.shape}
        arrays[member := str(len(arrays))] = part
        return {"member": member}

    arrays[JSON_MEMBER] = np.frombuffer(json.dumps(value, default=encode).encode(), np.uint8)
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, **arrays)


def load_stage[T](path: PathLike, kind: type[T]) -> T:
    """Load a value of this `kind` that `save_stage` wrote."""
    with np.load(path, allow_pickle=False) as arrays:
        return restore(kind, json.loads(arrays[JSON_MEMBER].tobytes()), arrays)


def load_stages[T](names: Iterable[str], paths: Iterable[PathLike], kind: type[T]) -> dict[str, T]:
    return {name: load_stage(path, kind) for name, path in zip(names, paths, strict=True)}


def restore(kind: Any, saved: Any, arrays: Mapping[str, Any] | None = None) -> Any:
    """Build a value from its JSON, following the type hints of `kind`."""
    origin, parts = get_origin(kind) or kind, get_args(kind)
    if saved is None:
        return None
    if origin is Union:  # some type, or None
        return restore(parts[0], saved, arrays)
    if is_dataclass(kind):
        hints = _type_hints(origin)
        given = {name: restore(hints[name], saved[name], arrays) for name in hints if name in saved}
        return origin(**given)
    if origin is dict:
        return {parts[0](key): restore(parts[1], item, arrays) for key, item in saved.items()}
    if origin is list:
        return [restore(parts[0], item, arrays) for item in saved]
    if origin is pd.DataFrame:
        columns = {
            name: pd.Series(_array(values, arrays), dtype=dtype)
            for name, dtype, values in saved["columns"]
        }
        frame = pd.DataFrame(columns, copy=False)
        if saved["index"] is not None:
            index = pd.Index(_array(saved["index"], arrays))
            frame = frame.set_axis(index) if columns else pd.DataFrame(index=index)
        return frame.rename_axis(saved["index_name"])
    return _array(saved, arrays) if origin in (np.ndarray, NDArray) else saved


def _values(column: pd.Series | pd.Index) -> Any:
    """An array of numbers; or else a list, with NaN for what is missing."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return column.to_numpy()
    return column.to_numpy(dtype=object, na_value=np.nan).tolist()


def _array(saved: Any, arrays: Any) -> Any:
    if isinstance(saved, list):
        return saved
    if "member" in saved:
        return arrays[saved["member"]]
    return np.array(saved["values"], saved["dtype"]).reshape(saved["shape"])


@cache
def _type_hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind, localns={"DataFrame": pd.DataFrame})

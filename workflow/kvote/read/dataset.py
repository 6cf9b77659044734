"""An expression matrix with what is known about its samples and genes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from kvote.errors import InputError, blaming, listing, quoted
from kvote.files import PathLike, replacing
from kvote.read.genes import gene_frame
from kvote.read.grid import Column, text_frame
from kvote.read.limits import check_shape
from kvote.read.names import find_name, repeated
from kvote.settings.reading import SAMPLES_IN_ROWS

_EXAMPLES = 5


@dataclass(eq=False, repr=False)
class Dataset:
    """A matrix as read, before any preparation.

    Attributes:
        expression: float64, samples x genes. Infinities and repeated or blank gene ids are
            as in the file; missing values are NaN.
        samples: text about each sample, in the same order; missing cells are NaN.
        genes: text about each column of `expression`, always with `symbol` and
            `description`; unknown cells are "".
        notes: sentences for the user about how the file was read.
        source: the file, its format and orientation, what was set aside, and unmatched ids.
    """

    expression: pd.DataFrame
    samples: pd.DataFrame
    genes: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    source: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def build(
        cls,
        values: np.ndarray,
        sample_ids: Sequence[str],
        gene_ids: Sequence[str],
        about_samples: Sequence[Column] = (),
        about_genes: Sequence[Column] = (),
    ) -> "Dataset":
        """Check the ids and wrap `values`, samples x genes, without copying it."""
        _check_ids(sample_ids, gene_ids)
        samples = text_frame(about_samples, sample_ids, "sample")
        genes = gene_frame(about_genes, gene_ids)
        expression = pd.DataFrame(values, index=samples.index, columns=genes.index, copy=False)
        source: dict[str, Any] = {
            "file": "DataFrame",
            "format": "DataFrame",
            "orientation": SAMPLES_IN_ROWS,
            "orientation_reason": "the format",
            "columns_set_aside": [],
            "rows_set_aside": [],
            "sheet": None,
            "samples_not_in_sheet": [],
            "sheet_ids_not_in_matrix": [],
        }
        return cls(expression, samples, genes, [], source)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "Dataset":
        """Build a dataset from a samples x genes frame of numbers. Ids become text."""
        if not isinstance(frame, pd.DataFrame):
            raise InputError(f"expected a samples x genes DataFrame, not {type(frame).__name__}.")
        with blaming("DataFrame"):
            return cls.build(_numbers(frame), _as_text(frame.index), _as_text(frame.columns))

    def column(self, name: str) -> pd.Series:
        """A column of the sample sheet, ignoring case and stray spaces unless one is exact."""
        with blaming(self.source.get("sheet") or self.source.get("file", "dataset")):
            if self.samples.columns.empty:
                raise InputError(
                    f"no sample column is named {quoted(name)}. Give a sample sheet that has it."
                )
            return self.samples[find_name(str(name), list(self.samples), "sample column")]

    def describe(self) -> dict[str, Any]:
        """Counts, example ids, everything in `source`, and the notes, as plain values."""
        values = self.expression.to_numpy()
        return {
            "n_samples": values.shape[0],
            "n_genes": values.shape[1],
            "example_samples": list(self.expression.index[:_EXAMPLES]),
            "example_genes": list(self.expression.columns[:_EXAMPLES]),
            **self.source,
            "sample_columns": list(self.samples.columns),
            "n_missing": int(np.count_nonzero(np.isnan(values))),
            "n_infinite": int(np.count_nonzero(np.isinf(values))),
            "notes": list(self.notes),
        }

    def save(self, path: PathLike) -> None:
        """Write one .npz file, without pickle: the values as an array and all text as JSON."""
        text = [_plain(self.samples), _plain(self.genes), self.notes, self.source]
        encoded = np.frombuffer(json.dumps(text).encode(), dtype=np.uint8)
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(file, values=self.expression.to_numpy(), text=encoded)

    @classmethod
    def load(cls, path: PathLike) -> "Dataset":
        """Read what `save` wrote."""
        with np.load(path, allow_pickle=False) as saved:
            values = saved["values"]
            samples, genes, notes, source = json.loads(saved["text"].tobytes())
        samples, genes = _frame(samples, "sample"), _frame(genes, "gene")
        expression = pd.DataFrame(values, index=samples.index, columns=genes.index, copy=False)
        return cls(expression, samples, genes, notes, source)

    def __repr__(self) -> str:
        n_samples, n_genes = self.expression.shape
        return f"Dataset({n_samples} samples x {n_genes} genes from {self.source.get('file')})"


def _check_ids(sample_ids: Sequence[str], gene_ids: Sequence[str]) -> None:
    if not sample_ids or not gene_ids:
        raise InputError("the matrix holds no values. Give one with samples and genes.")
    check_shape(len(sample_ids), len(gene_ids))
    if "" in sample_ids:
        raise InputError(f"sample {sample_ids.index('') + 1} has no id. Name it or remove it.")
    if twice := repeated(sample_ids):
        places = [n for n, each in enumerate(sample_ids, 1) if each == twice[0]]
        raise InputError(
            f"repeated sample ids: {listing(twice)} (first as samples {places[0]} and "
            f"{places[1]}). Give each sample its own id or, if these are genes, set `orientation`."
        )


def _as_text(ids: pd.Index) -> list[str]:
    flat = ids.to_flat_index()
    return ["" if gap else str(each) for each, gap in zip(flat, flat.isna(), strict=True)]


def _numbers(frame: pd.DataFrame) -> np.ndarray:
    if all(kind.kind in "iuf" for kind in set(frame.dtypes)):
        return frame.to_numpy(dtype=np.float64, na_value=np.nan)
    values = np.empty(frame.shape, order="F")
    for position, (name, column) in enumerate(frame.items()):
        try:
            if column.dtype.kind in "cmM":
                raise TypeError
            values[:, position] = column.astype("Float64").to_numpy(np.float64, na_value=np.nan)
        except (TypeError, ValueError):
            raise InputError(
                f"column {quoted(name)} does not hold numbers. Drop it or make it the index."
            ) from None
    return values


def _plain(frame: pd.DataFrame) -> dict:
    return {"ids": list(frame.index), "columns": {name: list(frame[name]) for name in frame}}


def _frame(plain: dict, index_name: str) -> pd.DataFrame:
    index = pd.Index(plain["ids"], name=index_name)
    return pd.DataFrame(plain["columns"], index=index, dtype=object)

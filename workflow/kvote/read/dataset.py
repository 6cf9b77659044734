"""An expression matrix with what is known about its samples and genes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kvote.errors import InputError, errors_in, listing, quoted
from kvote.files import PathLike
from kvote.genes.identity import complete_symbols
from kvote.limits import check_shape
from kvote.read.formats.h5ad import anndata_grid, find_layer
from kvote.read.genes import gene_frame
from kvote.read.grid import Grid, Sheet, frame_columns
from kvote.read.join import join_sheets
from kvote.read.names import find_name, repeated
from kvote.read.orientation import orientation_signs
from kvote.read.sheet import sample_frame
from kvote.settings.reading import GENES_IN_ROWS, SAMPLES_IN_ROWS
from kvote.store import load_stage, save_stage

_EXAMPLES = 5


@dataclass(eq=False, repr=False)
class Dataset:
    """A matrix as read, before any preparation.

    Attributes:
        expression: float64, samples x genes. Infinities and repeated or blank gene ids are
            as in the file; missing values are NaN.
        samples: text about each sample, in the same order. Missing cells are NaN, numbers
            are in plain form, and a class has one spelling.
        genes: text about each column of `expression`, always with `symbol` and
            `description`; unknown cells are "".
        notes: sentences for the user about how the file was read.
        source: the file, its format and orientation, what was set aside, and unmatched ids.
            `assay` is "proteomics" or "ct" if the headers show it, and otherwise None.
            `gene_table` is the table of human genes, if any symbol came from it.
    """

    expression: pd.DataFrame
    samples: pd.DataFrame
    genes: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    source: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_grid(cls, grid: Grid, orientation: str = SAMPLES_IN_ROWS) -> Dataset:
        """Check the ids and wrap the values, without copying them."""
        sides = [(grid.row_ids, grid.about_rows), (grid.column_ids, grid.about_columns)]
        transposed = orientation != SAMPLES_IN_ROWS
        (sample_ids, about_samples), (gene_ids, about_genes) = sides[::-1] if transposed else sides
        _check_ids(sample_ids, gene_ids)
        samples, notes = sample_frame(about_samples, sample_ids, grid.separator)
        genes = gene_frame(about_genes, gene_ids)
        values = grid.values.T if transposed else grid.values
        expression = pd.DataFrame(values, index=samples.index, columns=genes.index, copy=False)
        source: dict[str, Any] = {
            "file": "DataFrame",
            "format": "DataFrame",
            "assay": grid.assay,
            "orientation": orientation,
            "orientation_reason": "the format",
            "columns_set_aside": [],
            "rows_set_aside": [],
            "sheet": None,
            "samples_not_in_sheet": [],
            "sheet_ids_not_in_matrix": [],
        }
        return cls(expression, samples, genes, grid.notes + notes, source)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, annotations: pd.DataFrame | None = None) -> Dataset:
        """Build a dataset from a frame of numbers. Ids become text.

        Args:
            frame: samples x genes. One whose rows are plainly genes is refused.
            annotations: a row for each sample, joined as a sample sheet is: by its index or
                by a column of ids.
        """
        if not isinstance(frame, pd.DataFrame):
            raise InputError(f"expected a samples x genes DataFrame, not {type(frame).__name__}.")
        with errors_in("DataFrame"):
            grid = Grid(_numbers(frame), _as_ids(frame.index), _as_ids(frame.columns))
            grid.corner = str(frame.index.name or "")
            if list(signs := orientation_signs(grid)) == [GENES_IN_ROWS]:
                raise InputError(
                    f"rows must be samples, but these are genes ({signs[GENES_IN_ROWS]}). "
                    "Transpose the frame with `.T`."
                )
            dataset = cls.from_grid(grid)
        dataset.source["gene_table"] = complete_symbols(dataset.genes)
        if annotations is not None:
            if not isinstance(annotations, pd.DataFrame | pd.Series):
                kind = type(annotations).__name__
                raise InputError(f"expected a DataFrame of annotations, not {kind}.")
            index = (str(annotations.index.name or ""), _as_ids(annotations.index))
            sheet = Sheet.of([index, *frame_columns(pd.DataFrame(annotations))])
            # A default index says nothing, unless the frame has one too.
            numbered = [isinstance(table.index, pd.RangeIndex) for table in (frame, annotations)]
            aligned = set(index[1]) == set(grid.row_ids) and numbered != [False, True]
            dataset.join({"annotations": sheet}, next(iter(sheet.columns)) if aligned else None)
        return dataset

    @classmethod
    def from_anndata(cls, adata: Any, layer: str | None = None) -> Dataset:
        """Build a dataset from an AnnData's `X` or `layer`, with `obs` and `var` as annotations."""
        if not all(hasattr(adata, part) for part in ("X", "obs", "var", "layers", "raw")):
            raise InputError(f"expected an AnnData, not {type(adata).__name__}.")
        with errors_in("AnnData"):
            check_shape(*adata.shape)
            layers = [name for name in adata.layers if name is not None]  # None is X itself
            values = adata.layers[find_layer(layer, layers)] if layer else adata.X
            grid = anndata_grid(values, adata.obs, adata.var, layers, adata.raw is not None, layer)
            dataset = cls.from_grid(grid)
        dataset.source |= {"file": "AnnData", "format": "AnnData"}
        dataset.source["gene_table"] = complete_symbols(dataset.genes)
        return dataset

    def join(self, sheets: dict[str, Sheet], sample_column: str | None = None) -> None:
        """Add the columns of sample sheets, given by file name, and record the unmatched ids."""
        joined = join_sheets(self.samples, sheets, sample_column)
        self.samples = joined.samples
        self.notes += joined.notes
        self.source |= {
            "sheet": ", ".join(Path(place).name for place in sheets),
            "samples_not_in_sheet": joined.unlisted,
            "sheet_ids_not_in_matrix": joined.extra,
        }

    def column(self, name: str) -> pd.Series:
        """A column of the sample sheet, ignoring case and stray spaces unless one is exact."""
        with errors_in(self.source.get("sheet") or self.source.get("file", "dataset")):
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
        """Write one .npz file: the values as an array, and all text as JSON."""
        values = self.expression.to_numpy()
        save_stage(path, _Saved(values, self.samples, self.genes, self.notes, self.source))

    @classmethod
    def load(cls, path: PathLike) -> Dataset:
        """Read what `save` wrote."""
        saved = load_stage(path, _Saved)
        expression = pd.DataFrame(saved.values, saved.samples.index, saved.genes.index, copy=False)
        return cls(expression, saved.samples, saved.genes, saved.notes, saved.source)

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
        places = [n for n, sample in enumerate(sample_ids, 1) if sample == twice[0]]
        raise InputError(
            f"repeated sample ids: {listing(twice)} (first as samples {places[0]} and "
            f"{places[1]}). Give each sample its own id or, if these are genes, set `orientation`."
        )


def _as_ids(ids: pd.Index) -> list[str]:
    flat = ids.to_flat_index()
    return [
        "" if gap else str(label) for label, gap in zip(flat.tolist(), flat.isna(), strict=True)
    ]


def _numbers(frame: pd.DataFrame) -> np.ndarray:
    if all(kind.kind in "iuf" for kind in set(frame.dtypes)):
        return frame.to_numpy(dtype=np.float64, na_value=np.nan)
    values = np.empty(frame.shape, order="F")
    for position, (name, column) in enumerate(frame.items()):
        try:
            if column.dtype.kind in "cmM":
                raise TypeError
            values[:, position] = column.astype("Float64").to_numpy(np.float64, na_value=np.nan)
        except TypeError, ValueError:
            raise InputError(
                f"column {quoted(name)} does not hold numbers. Drop it or make it the index."
            ) from None
    return values


@dataclass(frozen=True)
class _Saved:
    values: np.ndarray
    samples: pd.DataFrame
    genes: pd.DataFrame
    notes: list[str]
    source: dict[str, Any]

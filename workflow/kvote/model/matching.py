"""Find a model's genes in another matrix: by id, by symbol, or by any other name."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from kvote.arrays import Ints, Texts
from kvote.errors import InputError
from kvote.files import PathLike
from kvote.genes.identity import resolve, unversioned
from kvote.model.fitted import Model
from kvote.prepare.clean import is_name
from kvote.read.dataset import Dataset
from kvote.read.grid import Grid
from kvote.read.load import read_dataset
from kvote.read.vocabulary import ANY_ID, is_a
from kvote.settings.reading import GENES_IN_ROWS, SAMPLES_IN_ROWS
from kvote.words import listed

MIN_GENE_FRACTION = 0.5  # of the model's genes
MAX_PROBES = 30  # a symbol on more rows, such as Y_RNA, names no one gene


def read_new_samples(model: Model, path: PathLike, **settings: Any) -> Dataset:
    """Read a matrix, in the orientation in which more of its ids match the model's genes."""
    known = np.r_[_unversioned(model.recipe.genes), model.symbols]
    readable = []
    for orientation in () if settings.get("orientation") else (GENES_IN_ROWS, SAMPLES_IN_ROWS):
        with suppress(InputError):
            oriented: dict[str, Any] = settings | {"orientation": orientation}
            readable.append(dataset := read_dataset(path, **oriented))
            as_samples, as_genes = map(_unversioned, dataset.expression.axes)
            if as_genes.isin(known).sum() > as_samples.isin(known).sum():
                return dataset
    try:
        return read_dataset(path, **settings)
    except InputError:
        if not readable:
            raise
        return readable[0]  # its genes, and not its orientation, are then the first problem


def match_to_model(model: Model, dataset: Dataset, rows: Ints | None = None) -> Dataset:
    """Some `rows` of a dataset, with only the model's genes, under the model's ids."""
    if dataset.source.get("format") == "maf":
        dataset = _with_unmutated(dataset, model.recipe.genes)
    recipe, theirs = model.recipe, dataset.expression.columns.to_numpy(dtype=str)
    wanted = recipe.genes[recipe.chosen]

    def shared(pairs: pd.DataFrame) -> int:
        return int(pd.Index(wanted).isin(pairs["gene"]).sum())

    ours = np.r_[recipe.genes, recipe.reference_genes]
    pairs = _pairs(ours, ours, theirs)
    ours = ours[~pd.Index(ours).isin(pairs["gene"])]
    pairs = pd.concat([pairs, _pairs(ours, _unversioned(ours), _unversioned(theirs))])
    # Symbols come last, since two probes of one gene need not measure the same thing.
    if shared(pairs) < MIN_GENE_FRACTION * len(wanted):
        symbols = _symbols(theirs, dataset.genes["symbol"].to_numpy(dtype=str))
        by_symbol = _pairs(recipe.genes, _symbols(recipe.genes, model.symbols), symbols)
        pairs = max(pairs, by_symbol, key=shared)
    if shared(pairs) < MIN_GENE_FRACTION * len(wanted):
        resolved = (
            _resolved(recipe.genes, names, dataset) for names in (recipe.genes, model.symbols)
        )
        pairs = max(pairs, *resolved, key=shared)
    if shared(pairs) < MIN_GENE_FRACTION * len(wanted):
        raise InputError(
            f"{dataset.source['file']}: too few genes in common with the model: {shared(pairs):,} "
            f"of its {len(wanted):,}, and half are needed. It has ids such as "
            f"{listed(wanted[:3])}, and the matrix {listed(theirs[:3])}. Use the same ids, give "
            "symbols with `annotation`, or check `orientation`."
        )
    samples = dataset.samples if rows is None else dataset.samples.iloc[rows]
    rows = np.arange(len(samples)) if rows is None else rows
    values = dataset.expression.to_numpy()[np.ix_(rows, pairs["column"])]
    matched = Dataset.from_grid(Grid(values, list(samples.index), list(pairs["gene"])))
    matched.samples, matched.source = samples, dataset.source
    return matched


def _with_unmutated(dataset: Dataset, genes: Texts) -> Dataset:
    """A MAF file lists only mutations, so a gene that it leaves out has none."""
    calls = dataset.expression
    calls = calls.reindex(columns=calls.columns.union(pd.unique(genes)), fill_value=0.0)
    return replace(Dataset.from_frame(calls), samples=dataset.samples, source=dataset.source)


def _pairs(genes: Texts, keys: Any, their_keys: Any) -> pd.DataFrame:
    """Join the model's `genes` to the matrix's columns on their keys: one row for each match."""
    ours = pd.DataFrame({"gene": genes, "key": keys}, dtype=object).drop_duplicates("gene")
    theirs = pd.DataFrame({"key": their_keys}, dtype=object).reset_index(names="column")
    return ours.dropna().merge(theirs, on="key")


def _resolved(genes: Texts, names: Texts, dataset: Dataset) -> pd.DataFrame:
    """As `_pairs`, by any spelling of the genes' `names` in any of the matrix's columns of ids."""
    table, is_usable = dataset.genes, is_name(names) & ~pd.Index(genes).duplicated()
    # Unless its header says so, a column of numbers holds lengths or positions, and not ids.
    others = [name for name in table if is_a(ANY_ID, name) or not table[name].str.isdecimal().any()]
    found = resolve(
        names[is_usable].tolist(), table.index.tolist(), *table[others].T.values.tolist()
    )
    pairs = [
        (gene, column)
        for gene, columns in zip(genes[is_usable].tolist(), found, strict=True)
        for column in (columns if len(columns) <= MAX_PROBES else ())
    ]
    return pd.DataFrame(pairs, columns=["gene", "column"])


def _unversioned(genes: Texts | pd.Index) -> pd.Index:
    return pd.Index([*map(unversioned, genes.tolist())], dtype=object)


def _symbols(genes: Texts, symbols: Texts) -> pd.Series:
    """Upper-case symbols, or ids where there is none. Ambiguous names become missing."""
    names = np.strings.upper(np.where(symbols == "", genes, symbols))
    _, codes, counts = np.unique(names, return_inverse=True, return_counts=True)
    return pd.Series(names).where(is_name(names) & (counts[codes] <= MAX_PROBES))

"""Published subtypes, called by nearest template prediction (Hoshida 2010, PLoS One 5:e15543)."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kvote.download import local_file
from kvote.errors import InputError, errors_in, listing
from kvote.files import PathLike
from kvote.genes.identity import resolve
from kvote.model.classify import TOO_FEW, UNLIKE, calls_table
from kvote.model.cohort import MIN_COHORT_SIZE
from kvote.model.fitted import Model, load_model
from kvote.model.matching import MIN_GENE_FRACTION
from kvote.model.signature import ALPHA, centred, correlations, p_values
from kvote.prepare.pipeline import prepare
from kvote.read.dataset import Dataset
from kvote.read.load import read_sheet
from kvote.read.vocabulary import ANY_ID, SYMBOL, either, is_a
from kvote.settings.protocol import Preparing
from kvote.settings.study import Study

CLASS_HEADERS = ("class", "subtype", "template", "cluster", "group")
GENE_HEADER = either(ANY_ID, *SYMBOL)


@dataclass(frozen=True, eq=False)
class Templates:
    """The genes that are raised in each class. Classes are numbered in order of appearance."""

    classes: pd.Series  # for each row of the table
    genes: pd.DataFrame  # each of the table's columns that names the genes


def read_templates(table: PathLike | pd.DataFrame) -> Templates:
    """Read published subtypes as a model for `kvote.classify`, which gives the class as `name`.

    Args:
        table: a file or frame with a `gene` and a `class` in each row. Of several columns of ids,
            such as `probe` and `symbol`, the one that matches the cohort best is used.

    Example:
        >>> kvote.classify(kvote.read_templates("cms.csv"), "counts.tsv")["name"]
    """
    if isinstance(table, pd.DataFrame):
        return _templates(table.convert_dtypes().astype("string").fillna("").rename(columns=str))
    if not isinstance(table, str | os.PathLike):
        raise InputError("give the templates as a file or a DataFrame of `gene` and `class`.")
    with local_file(table) as file, errors_in(table):
        return _templates(pd.DataFrame(read_sheet(file).columns))


def _templates(table: pd.DataFrame) -> Templates:
    headers = {name.strip().lower(): name for name in table}
    class_column = next((headers[name] for name in CLASS_HEADERS if name in headers), None)
    gene_columns = [name for name in table if is_a(GENE_HEADER, name) and name != class_column]
    if not class_column or not gene_columns:
        raise InputError(
            f"templates need the columns `gene` and `class`, not {listing(list(table))}. "
            "Give such a table, or the model.json of a `discover` run."
        )
    table = table[table[class_column].fillna("") != ""].reset_index(drop=True)
    if table[class_column].nunique() < 2:
        raise InputError("templates need at least two classes.")
    return Templates(table[class_column].astype(object), table[gene_columns].fillna(""))


def open_model(model: Any) -> Model | Templates:
    """A model as it is given, or from a model.json or a table of templates."""
    if isinstance(model, Model | Templates):
        return model
    if not isinstance(model, str | os.PathLike):
        raise InputError("`model` must be a result's `.model`, or the path of a model.json.")
    is_table = any(suffix in str(model).lower() for suffix in (".csv", ".tsv", ".txt", ".xlsx"))
    return (
        read_templates(model)
        if is_table and not str(model).endswith(".json")
        else load_model(model)
    )


def trained(model: Model | Templates) -> Model:
    if isinstance(model, Templates):
        raise InputError("templates can only classify. Give the model.json of a `discover` run.")
    return model


def classify_by_templates(templates: Templates, dataset: Dataset) -> pd.DataFrame:
    """Genes are standardised over the cohort, and a sample takes its most correlated template."""
    with errors_in(dataset.source["file"]):
        if len(dataset.samples) < MIN_COHORT_SIZE:
            raise InputError(
                f"templates compare each sample with its cohort, so they need {MIN_COHORT_SIZE} "
                "samples or more."
            )
        layer = prepare(dataset, Study(), Preparing(outliers=False)).layer
        cleaned, (codes, names) = layer.cleaned, pd.factorize(templates.classes)
        ids, symbols = cleaned.genes.tolist(), cleaned.symbols.tolist()
        matches = (resolve(genes.tolist(), ids, symbols) for _, genes in templates.genes.items())
        places = max(matches, key=lambda found: sum(map(bool, found)))
        is_found = pd.Series(map(bool, places))
        if (shares := is_found.groupby(templates.classes).mean()).min() < MIN_GENE_FRACTION / 2:
            raise InputError(
                f"only {shares.min():.0%} of the genes of {shares.idxmin()!r} are in it, and a "
                f"quarter are needed. The templates have ids such as "
                f"{listing(templates.genes.iloc[:3, 0])}, and the matrix {listing(ids[:3])}. Use "
                "the same ids, or give symbols with `annotation`."
            )
    values = np.column_stack([cleaned.values[:, found].mean(axis=1) for found in places if found])
    values = centred(values.T - layer.offsets).T
    values /= values.std(axis=0).clip(1e-12)
    members = np.eye(len(names))[codes[is_found]].T
    likeness = correlations(values, members)
    rows, nearest = np.arange(len(values)), likeness.argmax(axis=1)
    p_value = p_values(likeness[rows, nearest], values.shape[1], len(names))
    best, second = np.sort(likeness)[:, -1], np.sort(likeness)[:, -2]
    is_assigned = p_value < ALPHA
    calls = {
        "cluster": np.where(is_assigned, nearest + 1, np.nan),
        "confidence": is_assigned * (1 - second.clip(0) / best.clip(1e-12)) * (1 - p_value),
        "nearest": nearest + 1,
        "distance": np.sqrt((1 - best) / 2),
        "genes": values.shape[1],
        "note": np.where(is_assigned, "", UNLIKE),
        "p_value": p_value,
    }
    table = pd.DataFrame(calls, cleaned.samples).reindex(dataset.expression.index)
    return calls_table(table.fillna({"note": TOO_FEW, "confidence": 0.0, "genes": 0}), list(names))

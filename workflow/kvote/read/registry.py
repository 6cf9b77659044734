"""The supported formats. Adding one takes a reader function and an entry here."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any


@dataclass(frozen=True)
class Format:
    """How to recognise a format, and which module of `kvote.read.formats` reads it.

    The module's `read_matrix(path, settings)` returns a `Matrix`, and its
    `read_sheet(path, settings)` a `Sheet`. It has one or both.
    """

    description: str
    module: str
    suffixes: tuple[str, ...] = ()
    signature: str | None = None
    """A regular expression for the start of the text, where the format has one."""
    binary: bool = False

    def reader(self, name: str) -> Callable[..., Any] | None:
        """Import and return the module's function of this name, if it has one."""
        return getattr(import_module(f"kvote.read.formats.{self.module}"), name, None)


FORMATS = {
    "delimited": Format(
        "Delimited text: TSV, CSV, R tables, cBioPortal, Xena, featureCounts, CuMiDa", "delimited"
    ),
    "xlsx": Format(
        "Excel or OpenDocument workbook",
        "workbook",
        suffixes=(".xlsx", ".xlsm", ".xlsb", ".ods"),
        binary=True,
    ),
    "geo": Format("GEO series matrix", "geo", signature=r'"?!(series|sample)_'),
    "gct": Format("GCT 1.2 or 1.3", "gct", suffixes=(".gct",), signature=r'"?#1\.[23]"?[\s,;]*\n'),
    "res": Format(
        "GenePattern RES",
        "res",
        suffixes=(".res",),
        signature=r"description\taccession\t.*\n.*\n\d+\s*\n",
    ),
    "arff": Format("Weka ARFF", "arff", suffixes=(".arff",), signature=r"(%.*\n)*@relation\s"),
    "h5ad": Format("AnnData (needs the h5ad extra)", "h5ad", suffixes=(".h5ad",), binary=True),
    "cls": Format(
        "GenePattern CLS class labels (a sample sheet only)",
        "cls",
        suffixes=(".cls",),
        signature=r"\d+\s+\d+\s+1\s*\n#",
    ),
}

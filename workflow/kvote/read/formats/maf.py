"""Mutation Annotation Format: a row for each mutation, read as genes x samples of 0 and 1."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from kvote.errors import InputError
from kvote.limits import check_shape
from kvote.read.cells import delimit, is_comment, split
from kvote.read.grid import Grid
from kvote.read.text import read_lines
from kvote.settings.reading import GENES_IN_ROWS, Reading

# A long table of expression may name its genes and samples alike, but describes no variants.
SIGNATURE = r"(.*\n)*(?=.*hugo.symbol)(?=.*tumor.sample.barcode)(?=.*(variant|start.position))"
FIELDS = ("hugo_symbol", "tumor_sample_barcode", "variant_classification")
# These leave the protein as it is.
SILENT = {"silent", "intron", "igr", "rna", "lincrna", "3'utr", "5'utr", "3'flank", "5'flank"}


def read_maf(path: Path, settings: Reading) -> Grid:
    """A gene is 1 in a sample if any of its mutations there changes the protein."""
    lines, separator = delimit(read_lines(path, settings.encoding), settings.separator)
    rows = (split(line, separator) for line in lines if not is_comment(line[1]))
    spelt = ([re.sub(r"\W", "_", cell.lower()) for cell in row] for row in rows)
    header = next((row for row in spelt if FIELDS[0] in row), [])
    places = {name: place for place, name in enumerate(header)}
    if not set(FIELDS[:2]) <= set(places):
        raise InputError("a MAF file needs the columns Hugo_Symbol and Tumor_Sample_Barcode.")
    wanted = [places.get(name, len(header)) for name in FIELDS]
    cells = ([row[place] if place < len(row) else "" for place in wanted] for row in rows)
    table = pd.DataFrame(cells, columns=["gene", "sample", "kind"]).query("sample != ''")
    is_silent = table["kind"].str.lower().isin(SILENT)
    kept = table[~is_silent & ~table["gene"].isin(["", "Unknown"])]
    genes, samples = (pd.Index(ids.unique()) for ids in (kept["gene"], table["sample"]))
    check_shape(len(samples), len(genes))
    values = np.zeros((len(genes), len(samples)))
    values[genes.get_indexer(kept["gene"]), samples.get_indexer(kept["sample"])] = 1
    notes = [f"Of {len(table):,} mutations, {is_silent.sum():,} silent ones were left out."]
    return Grid(values, list(genes), list(samples), orientation=GENES_IN_ROWS, notes=notes)

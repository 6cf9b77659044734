"""What "Find a gene" searches: every gene's name, and as many values as the page has room for."""

import re
from typing import Any

import numpy as np
import pandas as pd

from kvote.arrays import Floats
from kvote.genes.identity import ACCESSION, SYMBOL
from kvote.results import Results

MAX_NAMES = 70_000
MIN_VALUES = 80_000  # one for each gene and cluster, however little room there is
BYTES_PER_NAME, BYTES_PER_VALUE = 10, 3.5  # once compressed and encoded
MAX_LEVEL_SHARE = 0.8  # of the room that is left, so that later levels keep their best markers
PROBE = re.compile(r"_|^(?!LOC|LINC)[A-Za-z]+\d{5}")


def searchable_genes(run: Results, room: int) -> dict[str, Any]:
    """The genes, best markers first, in about `room` bytes. The headline's values come first."""
    ks = sorted(run.explained, key=lambda k: k != run.best_k)
    wide = pd.concat({k: _by_gene(run.by_level[k].genes) for k in ks}, axis=1).astype(float)
    ranks = wide.xs("t", axis=1, level=1).abs().rank(ascending=False).min(axis=1)
    wide = wide.iloc[np.argsort(ranks.to_numpy(), kind="stable")[:MAX_NAMES]]
    ids, symbols = (wide.index.get_level_values(name).tolist() for name in ("gene", "symbol"))

    values_left = max(MIN_VALUES, (room - BYTES_PER_NAME * len(ids)) / BYTES_PER_VALUE)
    levels = {}
    for k in ks:
        held = wide[k].head(int(values_left * (1 if k == ks[-1] else MAX_LEVEL_SHARE) / k))
        values_left -= k * len(held)
        raised = np.sign(held["t"]) * (held["fdr"] < run.significance)
        levels[k] = {
            "hundredths": _whole_numbers(100 * held["difference"].to_numpy()),
            "fdr": _whole_numbers(_two_digits(held["fdr"].to_numpy())),
            "raised": _whole_numbers(raised.to_numpy()),
        }
    unnamed = (gene for gene, symbol in zip(ids, symbols, strict=True) if not symbol)
    return {
        "ids": ids,
        "symbols": symbols,
        "tested": len(ranks),
        "dropped": max(0, run.input["n_genes"] - len(ranks)),
        "unnamed": sum(not _could_be_symbol(gene) for gene in unnamed),
        "lead": next(iter(run.layers["layer"]), None),
        "levels": levels,
    }


def _by_gene(genes: pd.DataFrame) -> pd.DataFrame:
    """genes.tsv, with a row for each gene. Ids may repeat, so their copies are numbered."""
    rows = genes.fillna({"gene": "", "symbol": ""})
    rows["copy"] = rows.groupby(["cluster", "gene", "symbol"]).cumcount()
    values = ["difference", "t", "fdr"]
    return rows.pivot(index=["gene", "symbol", "copy"], columns="cluster", values=values)


def _could_be_symbol(gene: str) -> bool:
    """Probe ids, unlike symbols, have an underscore or a long number."""
    return bool(SYMBOL.fullmatch(gene)) and not (ACCESSION.fullmatch(gene) or PROBE.search(gene))


def _whole_numbers(values: Floats) -> list[list[int]]:
    """From genes x clusters, a list for each cluster."""
    return np.nan_to_num(values.T).round().astype(int).tolist()


def _two_digits(probabilities: Floats) -> Floats:
    """A short code: 100 times the number of decimal places, plus the two leading digits."""
    bounded = np.nan_to_num(probabilities, nan=1).clip(1e-17)
    places = 1 - np.floor(np.log10(bounded))
    digits = (bounded * 10**places).round()
    return np.where(digits == 100, 100 * (places - 1) + 10, 100 * places + digits)

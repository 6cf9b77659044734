"""Sex-linked genes, and each sample's sex as inferred from them."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Texts

CHROMOSOME = re.compile(r"(chr|chrom|chromosome|seqnames?)([ _.]?(name|hg\d+))?|cpg_chrm", re.I)
ENSEMBL_VERSION = re.compile(r"(?<=\d{11})\.\d+")
MIN_LOG2FC = 1  # twofold, where real differences between the sexes are tenfold or more
MIN_EXPLAINED = 0.8  # of the variance, by a split in two; splitting a Gaussian explains 0.64


@cache
def _roles_by_name() -> dict[str, str]:
    lines = Path(__file__).with_name("sex_genes.txt").read_text().splitlines()
    rows = (line.lower().split() for line in lines if not line.startswith("#"))
    return {name: role for role, *names in rows for name in names}


def sex_roles(genes: pd.DataFrame, is_methylation: bool) -> Texts:
    """For each row of `Dataset.genes`: `xist`, `male` for a marker, `other`, or empty if unlinked.

    A chromosome column adds all of Y and, since one X is methylated in females, X's CpG probes.
    """
    ids, known = genes.index.tolist(), _roles_by_name()
    numbers = [int(gene) for gene in ids if gene.isdecimal() and len(gene) < 12]
    if numbers and max(numbers) < 2 * len(ids):  # row numbers, not Entrez ids
        known = {name: role for name, role in known.items() if not name.isdecimal()}

    def role(name: str) -> str:
        if name.isalnum():  # most are, and half a million probes make this worth a short cut
            return known.get(name.lower(), "")
        parts = ENSEMBL_VERSION.sub("", name.lower()).replace("_", "|").split("|")
        # A number among other parts is as often a position or a clone as an Entrez id.
        names = (part for part in parts if len(parts) == 1 or not part.isdecimal())
        return next((known[part] for part in names if part in known), "")

    pairs = zip(ids, genes["symbol"].tolist(), strict=True)
    roles = np.array([role(gene) or (symbol and role(symbol)) for gene, symbol in pairs], "U5")
    is_cpg = is_methylation | genes.index.str.fullmatch(r"cg\d{8}.*")
    for name in filter(CHROMOSOME.fullmatch, genes):
        on_x, on_y = (genes[name].str.fullmatch(f"(?i)((chr)?{c};?)+", na=False) for c in "XY")
        roles[(roles == "") & (on_y.to_numpy() | (on_x.to_numpy() & is_cpg))] = "other"
    roles[(roles != "") & is_cpg] = "other"  # methylation does not rise with expression
    return roles


def infer_sex(xist: Floats, males: Floats) -> list[str | None]:
    """From the log2 values of XIST and of the Y markers, each samples x genes; None if unclear.

    Tumours can lose either, so Y must split the samples with XIST, if measured, going the other
    way. Failing that, each sample's XIST is compared with its Y genes.
    """
    x, y = pd.DataFrame(xist).mean(axis=1), pd.DataFrame(males).mean(axis=1)
    y_minus_x, ordered = y - x, np.sort(y.dropna())
    if len(ordered) > 1 and xist.shape[1] + males.shape[1] > 1:  # one gene may mark a tissue
        below, sums = np.arange(1, len(ordered)), np.cumsum(ordered - ordered.mean())[:-1]
        explained = sums**2 / (below * below[::-1])
        is_high = y > ordered[explained.argmax()]
        is_split = explained.max() > MIN_EXPLAINED * ordered.var()
        is_split &= y[is_high].mean() > y[~is_high].mean() + MIN_LOG2FC
        if is_split and (x.isna().all() or x[~is_high].mean() > x[is_high].mean() + MIN_LOG2FC):
            y_minus_x = (2 * is_high - 1).where(y.notna()) * 2 * MIN_LOG2FC
    return ["male" if d > MIN_LOG2FC else "female" if d < -MIN_LOG2FC else None for d in y_minus_x]

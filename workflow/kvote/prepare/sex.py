"""Sex-linked genes, and each sample's sex as inferred from them."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Texts
from kvote.genes import human
from kvote.genes.identity import CHROMOSOME, are_row_numbers, spellings

CPG = r"cg\d{8}.*"
ON_CHROMOSOME = r"(?i)((chr)?({})([pq][\d.]*)?;?)+"
MAX_UNPLACED = 0.1  # the share of probes without a chromosome that passes without a warning
MIN_LOG2FC = 1  # twofold, where real differences between the sexes are tenfold or more
MIN_EXPLAINED = 0.8  # of the variance, by a split in two; splitting a Gaussian explains 0.64


@cache
def _roles_by_name() -> dict[str, str]:
    lines = Path(__file__).with_name("sex_genes.txt").read_text().splitlines()
    rows = (line.upper().split() for line in lines if not line.startswith("#"))
    on_y = dict.fromkeys(map(str.upper, human.names_on_y()), "other")
    return on_y | {name: role.lower() for role, *names in rows for name in names}


def _chromosomes(genes: pd.DataFrame, is_methylation: bool) -> list[pd.Series]:
    """The chromosome columns. Without any, methylation probes lie where their human gene does."""
    columns = [genes[name] for name in filter(CHROMOSOME.fullmatch, genes)]
    if columns or not is_methylation:
        return columns
    known = human.genes_by("symbol")
    names = genes["symbol"].mask(genes["symbol"] == "", genes.index)
    found = (next(filter(None, map(known.get, spellings(name))), human.Gene()) for name in names)
    return [pd.Series([gene.chromosome for gene in found], genes.index, object)]


def chromosome_warnings(genes: pd.DataFrame, is_methylation: bool) -> list[str]:
    """A warning if methylation probes on X cannot be told from the others."""
    if not (is_methylation or genes.index[:100].str.fullmatch(CPG).all()):
        return []
    unplaced = min((column == "").sum() for column in _chromosomes(genes, True))
    message = (
        f"No chromosome is known for {unplaced:,} of the {len(genes):,} methylation probes, so "
        "any on X and Y were kept, and clusters may follow sex. Give the platform's table, with "
        "its chromosome column, as `annotation`."
    )
    return [message] if unplaced > MAX_UNPLACED * len(genes) else []


def sex_roles(genes: pd.DataFrame, is_methylation: bool) -> Texts:
    """For each row of `Dataset.genes`: `xist`, `male` for a marker, `other`, or empty if unlinked.

    A chromosome column adds all of Y and, since one X is methylated in females, X's CpG probes.
    """
    ids, known = genes.index.tolist(), _roles_by_name()
    if are_row_numbers(ids):
        known = {name: role for name, role in known.items() if not name.isdecimal()}

    def role(name: str) -> str:
        whole, *pieces = spellings(name.replace("_", "|"))
        # A number among other parts is as often a position or a clone as an Entrez id.
        names = [whole, *(piece for piece in pieces if not piece.isdecimal())]
        found = next(filter(None, map(known.get, names)), "")
        return "other" if found and "///" in name else found  # shared with other genes

    pairs = zip(ids, genes["symbol"].tolist(), strict=True)
    roles = np.array([role(gene) or (symbol and role(symbol)) for gene, symbol in pairs], "U5")
    is_cpg = is_methylation | genes.index.str.fullmatch(CPG)
    for column in _chromosomes(genes, is_cpg.any()):
        on_y, on_x = (  # some methylation tables number them 23 and 24
            column.str.fullmatch(ON_CHROMOSOME.format(names), na=False).to_numpy()
            for names in ("Y", "X|23|24")
        )
        roles[(roles == "") & (on_y | (on_x & is_cpg))] = "other"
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

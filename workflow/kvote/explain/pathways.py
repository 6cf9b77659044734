"""Test gene sets in each cluster, by the method of limma's cameraPR (Wu and Smyth 2012)."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtr

from kvote.arrays import Floats, Matrix
from kvote.download import local_file
from kvote.errors import InputError, errors_in, listing
from kvote.explain.associations import false_discovery_rates
from kvote.read.text import read_lines

CORRELATION = 0.01  # between the genes of a set: limma's default, which ranks sets well
MIN_SET_SIZE = 5  # of a set, in the matrix
MIN_MATCHED = 0.02  # of the smaller list; ids of different kinds share fewer by accident
LEADING_GENES = 10
GeneSets = Mapping[str, Sequence[str]]


def read_gene_sets(locations: Sequence[str]) -> GeneSets:
    """Read GMT files: on each line a name, a description and genes, with tabs between."""
    sets: dict[str, list[str]] = {}
    for location in locations:
        with local_file(location) as file, errors_in(location):
            rows = [[cell.strip(' "') for cell in text.split("\t")] for _, text in read_lines(file)]
            if not (rows := [row for row in rows if any(row[2:])]):
                raise InputError(
                    "there is no gene set in it. Give a GMT file: on each line a name, a "
                    "description and genes, with tabs between."
                )
        for name, _, *genes in rows:
            while sets.setdefault(name, genes) != genes:  # another set has the name
                name += "+"
    return {name: list(filter(None, genes)) for name, genes in sets.items()}


class Pathways:
    """Gene sets matched to a matrix, by symbol or by id, in any letter case.

    Several probes of one gene count once, through their mean statistic.
    """

    def __init__(self, sets: GeneSets, matrix: Matrix) -> None:
        listed = _canonical_ids(pd.Series(sets, dtype=object).explode())
        spellings = [_canonical_ids(pd.Series(names)) for names in (matrix.symbols, matrix.genes)]
        best = max(spellings, key=lambda names: names[names.isin(listed)].nunique())
        self.codes, genes = pd.factorize(best.mask(best == ""))  # -1 for a probe without a name
        shown = np.where(matrix.symbols == "", matrix.genes, matrix.symbols)
        self.labels = pd.Series(shown).groupby(self.codes).first().loc[0:].to_numpy()
        positions = pd.Series(genes.get_indexer(listed), listed.index)
        members = positions[positions >= 0].groupby(level=0, sort=False).unique()
        self.members = members[members.map(len).between(MIN_SET_SIZE, len(genes) - 2)]
        matched = positions[positions >= 0].nunique()
        self.facts = {
            "sets": len(sets),
            "tested": len(self.members),
            "genes": listed.nunique(),
            "matched": matched,
        }
        if self.members.empty or matched < MIN_MATCHED * min(len(genes), listed.nunique()):
            raise InputError(
                f"`gene_sets`: only {matched:,} of their {listed.nunique():,} genes are in the "
                f"matrix, too few to test. They have ids such as {listing(listed[:3])}, and the "
                f"matrix {listing(shown[:3])}. Use sets with the matrix's ids, or give its symbols "
                "in `annotation`."
            )

    def enrichment(self, t: Floats) -> pd.DataFrame:
        """For each cluster's t statistics (clusters x genes), every set, the most raised first."""
        largest = np.abs(t[np.isfinite(t)]).max(initial=1)
        by_probe = pd.DataFrame(np.nan_to_num(t.T, posinf=largest, neginf=-largest))
        statistics = by_probe.groupby(self.codes).mean().loc[0:].to_numpy().T
        sizes = self.members.map(len).to_numpy()
        columns = np.concatenate(self.members.tolist())
        set_numbers = np.repeat(np.arange(len(sizes)), sizes)
        tables = []
        for cluster, scores in enumerate(statistics, 1):
            set_t = camera(scores, np.bincount(set_numbers, scores[columns]) / sizes, sizes)
            p_value = 2 * stdtr(len(scores) - 2, -np.abs(set_t))
            leading = [
                ", ".join(self.labels[genes[np.argsort(-sign * scores[genes])[:LEADING_GENES]]])
                for genes, sign in zip(self.members, np.sign(set_t), strict=True)
            ]
            table = {
                "cluster": cluster,
                "gene_set": self.members.index,
                "genes": sizes,
                "direction": np.where(set_t > 0, "higher", "lower"),
                "t": set_t,
                "p_value": p_value,
                "fdr": false_discovery_rates(p_value),
                "leading_genes": leading,
            }
            tables.append(pd.DataFrame(table).sort_values("t", ascending=False, kind="stable"))
        return pd.concat(tables, ignore_index=True)


def camera(scores: Floats, means: Floats, sizes: Floats) -> Floats:
    """The t statistic of each set, of these `means` and `sizes`, against all other genes.

    The variance of a set's mean is inflated for the correlation between its genes.
    """
    total, others = len(scores), len(scores) - sizes
    delta = total / others * (means - scores.mean())
    pooled = ((total - 1) * scores.var(ddof=1) - delta**2 * sizes * others / total) / (total - 2)
    inflation = 1 + (sizes - 1) * CORRELATION
    return delta / np.sqrt(pooled * (inflation / sizes + 1 / others))


def _canonical_ids(names: pd.Series) -> pd.Series:
    """Upper case, without an Ensembl version or the further symbols of an ambiguous probe."""
    return names.str.upper().str.replace(r"^(ENS\w+)\.\d+$| */// .*", r"\1", regex=True)

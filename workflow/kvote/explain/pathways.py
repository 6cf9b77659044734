"""Test gene sets in each cluster, by the method of limma's cameraPR (Wu and Smyth 2012)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import stdtr

from kvote.arrays import Floats, Matrix
from kvote.errors import InputError, listing
from kvote.explain.associations import false_discovery_rates
from kvote.explain.gene_sets import GeneSet
from kvote.genes.identity import canonical, parts, resolve

CORRELATION = 0.01  # between the genes of a set: limma's default, which ranks sets well
MIN_SET_SIZE = 5  # of a set, in the matrix
MIN_MATCHED = 0.02  # of the smaller list; ids of different kinds share fewer by accident
LEADING_GENES = 10


class Pathways:
    """Gene sets matched to a matrix, by symbol or by id.

    Several probes of one gene count once, through their mean statistic.
    """

    def __init__(self, sets: Mapping[str, GeneSet], matrix: Matrix) -> None:
        self.descriptions = {name: gene_set.description for name, gene_set in sets.items()}
        listed = pd.Series({name: sets[name].genes for name in sets}, dtype=object).explode()
        listed = listed.dropna().map(canonical)
        column_of, names = _match(listed.unique().tolist(), matrix)
        self.codes, genes = pd.factorize(names.mask(names == ""))  # -1 for a probe without a name
        shown = np.where(matrix.symbols == "", matrix.genes, matrix.symbols)
        self.labels = pd.Series(shown).groupby(self.codes).first().loc[0:].to_numpy()
        code_of = {name: self.codes[column] for name, column in column_of.items()}
        positions = listed.map(code_of).fillna(-1).astype(int)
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
                "description": self.members.index.map(self.descriptions),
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


def _match(listed: list[str], matrix: Matrix) -> tuple[dict[str, int], pd.Series]:
    """A column for each listed gene that the matrix has, and the gene that each column counts for.

    That is its symbol, unless most of the listed genes are the matrix's own ids.
    """
    ids, symbols = matrix.genes.tolist(), matrix.symbols.tolist()
    columns = {  # a probe of several genes stands for one only if that has no probe of its own
        name: min(places, key=lambda place: len(set(parts(symbols[place] or ids[place]))))
        for name, places in zip(listed, resolve(listed, ids, symbols), strict=True)
        if places
    }
    by_id = sum(not symbols[at] or canonical(ids[at]) == name for name, at in columns.items())
    names = ids if by_id * 2 >= len(columns) else symbols
    for place in columns.values():
        names[place] = names[place] or ids[place]
    distinct = (" ".join(dict.fromkeys(parts(canonical(name)))) for name in names)  # `A;A` is A
    return columns, pd.Series(distinct, dtype=object)

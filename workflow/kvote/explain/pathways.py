"""Gene sets: tested in each cluster as by limma's cameraPR, and scored in each sample by ssGSEA."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import stdtr

from kvote.arrays import Floats, Matrix, row_blocks
from kvote.errors import InputError, listing
from kvote.explain.associations import false_discovery_rates
from kvote.explain.gene_sets import GeneSet, read_gene_sets
from kvote.genes.identity import canonical, parts, resolve
from kvote.prepare.scale import CYCLES
from kvote.read.dataset import Dataset

CORRELATION = 0.01  # between the genes of a set: limma's default, which ranks sets well
MIN_SET_SIZE = 5  # of a set, in the matrix
MIN_MATCHED = 0.02  # of the smaller list; ids of different kinds share fewer by accident
LEADING_GENES = 10
RANK_POWER = 0.25  # ssGSEA's weight of a gene (Barbie et al. 2009)


class Pathways:
    """Gene sets matched to a matrix, by symbol or by id.

    Several probes of one gene count once, through their mean statistic.
    """

    def __init__(
        self, sets: Mapping[str, GeneSet], matrix: Matrix, min_size: int = MIN_SET_SIZE
    ) -> None:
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
        self.members = members[members.map(len).between(min_size, len(genes) - 2)]
        matched = positions[positions >= 0].nunique()
        self.facts = {
            "sets": len(sets),
            "tested": len(self.members),
            "genes": listed.nunique(),
            "matched": matched,
        }
        if self.members.empty and matched == listed.nunique():
            raise InputError(
                f"`gene_sets`: no set has from {min_size} to {len(genes) - 2:,} genes. Give sets "
                "that are a part of the matrix's genes."
            )
        if self.members.empty or matched < MIN_MATCHED * min(len(genes), listed.nunique()):
            raise InputError(
                f"`gene_sets`: only {matched:,} of their {listed.nunique():,} genes are in the "
                f"matrix, too few to test. They have ids such as {listing(listed[:3])}, and the "
                f"matrix {listing(shown[:3])}. Use sets with the matrix's ids, or give its symbols "
                "in `annotation`."
            )

    def scores(self, values: Floats) -> Floats:
        """Samples x sets: ssGSEA, scaled by the range of all the scores as GSVA does.

        The sum of its running statistic follows from the genes' ranks, without any walk.
        """
        sizes, named = self.members.map(len).to_numpy(), np.flatnonzero(self.codes >= 0)
        n_genes, probes = len(self.labels), np.bincount(self.codes[named])
        means = csr_array(
            (1 / probes[self.codes[named]], (named, self.codes[named])), (len(self.codes), n_genes)
        )
        places = np.concatenate(self.members.tolist()), np.repeat(np.arange(len(sizes)), sizes)
        members = csr_array((np.ones(sizes.sum()), places), (n_genes, len(sizes)))
        powers = np.arange(n_genes + 1) ** RANK_POWER
        scores = np.empty((len(values), len(sizes)))
        for rows in row_blocks(*values.shape):
            ranks = _ranks(values[rows] if len(self.codes) == n_genes else values[rows] @ means)
            weights = powers[ranks.astype(int)]
            inside = (weights * ranks) @ members / (weights @ members)
            outside = (n_genes * (n_genes + 1) / 2 - ranks @ members) / (n_genes - sizes)
            scores[rows] = inside - outside
        return scores / (np.ptp(scores) or 1)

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


def score_dataset(
    dataset: Dataset, sets: Sequence[str] | Mapping[str, Sequence[str]]
) -> pd.DataFrame:
    """The ssGSEA scores of a matrix as it was read. A missing value takes its gene's mean."""
    expression, about = dataset.expression, dataset.genes
    if not np.isfinite(values := expression.to_numpy()).all():
        expression = expression.mask(np.isinf(values))
        is_measured = expression.notna().any().to_numpy()
        values = np.where(expression.isna(), expression.mean(), values)[:, is_measured]
        about = about[is_measured]
    names = (expression.index, about.index, about["symbol"], about["description"])
    pathways = Pathways(
        read_gene_sets(sets), Matrix(values, *(part.to_numpy(dtype=str) for part in names)), 2
    )
    scores = pathways.scores(-values if dataset.source.get("assay") in CYCLES else values)
    return pd.DataFrame(scores, expression.index, pathways.members.index)


def _ranks(values: Floats) -> Floats:
    """Within each row, from 1, with ties averaged. SciPy's stable sort is five times slower."""
    ranks, positions = np.empty(values.shape), np.arange(values.shape[1] + 1)
    for row, ranked in zip(values, ranks, strict=True):
        ordered = row[order := row.argsort()]
        edges = positions[np.concatenate([[True], ordered[1:] != ordered[:-1], [True]])]
        ranked[order] = np.repeat((edges[:-1] + edges[1:] + 1) / 2, np.diff(edges))
    return ranks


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

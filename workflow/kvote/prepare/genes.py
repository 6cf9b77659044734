"""Choose the genes to cluster on, and centre and scale them."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from scipy.stats import ttest_ind

from kvote.arrays import Floats, Ints, Texts
from kvote.errors import InputError
from kvote.prepare.account import Account
from kvote.prepare.transform import gene_variances
from kvote.read.load import read_gene_list
from kvote.settings.protocol import GeneRule, Preparing
from kvote.words import counted, listed

WORDS = {
    "centre": "Each gene was centred on its mean.",
    "standardise": "Each gene was scaled to mean 0 and deviation 1.",
    "median_iqr": "Each gene became (x - median) / IQR, dividing by 1 where the IQR is 0.",
}


class Unsupported(Exception):
    """The known classes cannot support a way of choosing genes; the message says why."""


def select_genes(
    values: Floats,
    genes: Texts,
    symbols: Texts,
    classes: pd.Series | None,
    rule: GeneRule | Literal["all"],
    account: Account,
) -> Ints:
    """The columns that the protocol's `genes` setting chooses."""
    account.facts["supervised"] = False
    everything = np.arange(len(genes))
    if isinstance(rule, str):
        account.steps.append(f"All {len(genes):,} genes were used.")
        return everything
    if rule.file:
        return _from_file(genes, symbols, rule.file, account)
    if rule.most_variable:
        columns = np.argsort(-gene_variances(values), kind="stable")[: rule.most_variable]
        account.steps.append(
            f"The {len(columns):,} most variable of {len(genes):,} genes were used."
        )
        return columns
    try:
        if rule.signal_to_noise:
            columns, how = _signal_to_noise(values, _members(classes), rule.signal_to_noise)
        else:
            columns, how = _t_test(values, _members(classes), rule.t_test or 1)
    except Unsupported as reason:
        (method,) = rule.part(GeneRule)
        account.warnings.append(
            f"Choosing genes by `{method}` was skipped, since {reason}; all genes were used."
        )
        return everything
    account.facts["supervised"] = True
    account.steps.append(f"{counted(len(columns), 'gene')} chosen with the known classes: {how}.")
    return columns


def _from_file(genes: Texts, symbols: Texts, path: str, account: Account) -> Ints:
    wanted = read_gene_list(path)
    known = {*genes.tolist(), *symbols.tolist()}
    folded = np.strings.lower(np.array([gene for gene in wanted if gene not in known], dtype=str))
    chosen = np.zeros(len(genes), dtype=bool)
    for names in (genes, symbols):
        chosen |= np.isin(names, wanted) | np.isin(np.strings.lower(names), folded)
    if not chosen.any():
        raise InputError(
            f"{path}: none of its genes ({listed(wanted, 3)}) is among the matrix's usable genes "
            f"({listed(genes, 3)}). List ids or symbols as the matrix has them."
        )
    found = {name.lower() for name in (*genes[chosen].tolist(), *symbols[chosen].tolist())}
    if absent := [gene for gene in wanted if gene.lower() not in found]:
        account.warnings.append(
            f"{counted(len(absent), 'listed gene')} absent or unusable: {listed(absent)}."
        )
    account.steps.append(f"The {chosen.sum():,} genes listed in {Path(path).name} were used.")
    return np.flatnonzero(chosen)


def _members(classes: pd.Series | None) -> list[Ints]:
    """The rows of each class; samples without a class take no part."""
    if classes is None:
        raise Unsupported("the dataset names no known classes")
    codes, names = pd.factorize(classes)
    members = [np.flatnonzero(codes == code) for code in range(len(names))]
    if len(members) < 2 or min(map(len, members)) < 2:
        raise Unsupported("it needs at least two classes, each of at least two samples")
    return members


def _signal_to_noise(values: Floats, members: list[Ints], count: int) -> tuple[Ints, str]:
    """(mean in - mean out) / (sd in + sd out) for each class against the rest (Golub 1999)."""
    best = []
    for rows in members:
        inside, outside = values[rows], values[np.setdiff1d(np.concatenate(members), rows)]
        noise = inside.std(axis=0, ddof=1) + outside.std(axis=0, ddof=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = (inside.mean(axis=0) - outside.mean(axis=0)) / noise
        best.append(np.argsort(-ratios, kind="stable")[:count])
    return np.unique(best), f"each class's best {count} by signal-to-noise"


def _t_test(values: Floats, members: list[Ints], level: float) -> tuple[Ints, str]:
    """Student's two-tailed test, with pooled variance."""
    if len(members) != 2:
        raise Unsupported(f"it compares two classes and there are {len(members)}")
    with warnings.catch_warnings(action="ignore"):  # a constant gene has no p-value
        columns = np.flatnonzero(ttest_ind(*(values[rows] for rows in members)).pvalue < level)
    if not len(columns):
        raise Unsupported(f"no gene reaches p < {level:g}")
    return columns, f"p < {level:g} in Student's t-test"


@dataclass(frozen=True)
class Normalisation:
    centre: Floats
    spread: Floats

    def apply(self, values: Floats) -> Floats:
        return (values - self.centre) / self.spread


def fit_normalisation(values: Floats, settings: Preparing, account: Account) -> Normalisation:
    method = settings.normalise
    centre, spread = np.zeros(values.shape[1]), np.ones(values.shape[1])
    if method == "median_iqr":
        lower, centre, upper = np.quantile(values, [0.25, 0.5, 0.75], axis=0)
        spread = upper - lower
    elif method != "none":
        centre = values.mean(axis=0)
        spread = values.std(axis=0, ddof=1) if method == "standardise" else spread
    if method in WORDS:
        account.steps.append(WORDS[method])
    normalisation = Normalisation(centre, _never_zero(spread))
    for when, matrix in (("before", values), ("after", normalisation.apply(values))):
        account.facts |= {f"mean_{when}": matrix.mean(), f"sd_{when}": matrix.std(ddof=1)}
    if settings.unit_range:  # this cancels any earlier shift and scale
        account.steps.append("Each gene was then scaled to the range 0 to 1.")
        return Normalisation(values.min(axis=0), _never_zero(np.ptp(values, axis=0)))
    return normalisation


def _never_zero(spread: Floats) -> Floats:
    return np.where(spread > 0, spread, 1.0)

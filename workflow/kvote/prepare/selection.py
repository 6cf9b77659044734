"""Choose the genes to cluster on."""

from pathlib import Path

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Ints, Settings, Texts
from kvote.errors import InputError
from kvote.prepare.account import Account
from kvote.prepare.levels import gene_variances
from kvote.words import counted, listed


class Unsupported(Exception):
    """The known classes cannot support a way of choosing genes; the message says why."""


def select_genes(
    values: Floats,
    genes: Texts,
    symbols: Texts,
    classes: pd.Series | None,
    rule: Settings | str,
    account: Account,
) -> Ints:
    """The columns that the protocol's `genes` setting chooses."""
    account.facts["supervised"] = False
    everything = np.arange(len(genes))
    if isinstance(rule, str):
        account.steps.append(f"All {len(genes):,} genes were used.")
        return everything
    ((method, amount),) = rule.items()
    if method == "file":
        return _from_file(genes, symbols, amount, account)
    if method == "most_variable":
        columns = np.argsort(-gene_variances(values), kind="stable")[:amount]
        account.steps.append(
            f"The {len(columns):,} most variable of {len(genes):,} genes were used."
        )
        return columns
    try:
        columns, how = SUPERVISED[method](values, _members(classes), amount)
    except Unsupported as reason:
        account.warnings.append(
            f"Choosing genes by `{method}` was skipped, since {reason}; all genes were used."
        )
        return everything
    account.facts["supervised"] = True
    account.steps.append(f"{counted(len(columns), 'gene')} chosen with the known classes: {how}.")
    return columns


def _from_file(genes: Texts, symbols: Texts, path: str, account: Account) -> Ints:
    from kvote.read.gene_list import read_gene_list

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
    from scipy.special import stdtr

    if len(members) != 2:
        raise Unsupported(f"it compares two classes and there are {len(members)}")
    a, b = (values[rows] for rows in members)
    freedom = len(a) + len(b) - 2
    pooled = (len(a) * a.var(axis=0) + len(b) * b.var(axis=0)) / freedom
    with np.errstate(divide="ignore", invalid="ignore"):
        t = (a.mean(axis=0) - b.mean(axis=0)) / np.sqrt(pooled * (1 / len(a) + 1 / len(b)))
    columns = np.flatnonzero(2 * stdtr(freedom, -np.abs(t)) < level)
    if not len(columns):
        raise Unsupported(f"no gene reaches p < {level:g}")
    return columns, f"p < {level:g} in Student's t-test"


SUPERVISED = {"signal_to_noise": _signal_to_noise, "t_test": _t_test}

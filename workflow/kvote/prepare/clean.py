"""From the values in a file to a complete matrix on a log scale, with each usable gene once."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kvote.arrays import Bools, Floats, Ints, Texts
from kvote.errors import InputError
from kvote.prepare.account import Account
from kvote.prepare.transform import FEWEST_GENES, Transform, level_samples, transform_values
from kvote.read.vocabulary import DATE_LIKE
from kvote.settings.protocol import Preparing
from kvote.words import counted, listed

PLACEHOLDER = re.compile(r"\W*|na|n/a|#n/a|nan|null|none", re.IGNORECASE)
CONSTANT_TOLERANCE = 1e-10  # of the gene's size: rounding makes a constant gene vary a little


def is_name(genes: Texts) -> Bools:
    """False for blanks, placeholders, and the dates that spreadsheets make of MARCH1 or MARC1."""
    shared = [PLACEHOLDER.fullmatch(gene) or DATE_LIKE.fullmatch(gene) for gene in genes.tolist()]
    return np.array([not match for match in shared], dtype=bool)


def average_repeats(values: Floats, genes: Texts) -> Bools:
    """Put the mean of each repeated gene in its first column, in place; mark the spare columns."""
    ids = pd.Index(genes)
    columns = np.flatnonzero(ids.duplicated(keep=False))
    columns = columns[is_name(genes[columns])]
    spare = np.zeros(len(genes), dtype=bool)
    if len(columns):
        spare[columns] = ids[columns].duplicated()
        means = pd.DataFrame(values[:, columns].T).groupby(genes[columns], sort=False).mean()
        values[:, columns[~spare[columns]]] = means.to_numpy().T
    return spare


def batch_names(column: pd.Series) -> Texts:
    """Batches match in any letter case; an empty name is an unknown batch."""
    return column.fillna("").astype(str).str.strip().str.casefold().to_numpy(dtype=str)


def fit_batch_shifts(values: Floats, batches: Texts, account: Account) -> dict[str, Floats]:
    names, sizes = np.unique(batches[batches != ""], return_counts=True)
    overall = values.mean(axis=0)
    shifts = {
        str(name): values[batches == name].mean(axis=0) - overall for name in names[sizes > 1]
    }
    account.steps.append(f"The batch was removed by centring each gene in {len(shifts)} batch(es).")
    if left := len(batches) - int(sizes[sizes > 1].sum()):
        account.warnings.append(
            f"{counted(left, 'sample')} with no batch, or alone in one, could not be adjusted."
        )
    return shifts


def remove_batch(values: Floats, batches: Texts, shifts: dict[str, Floats]) -> None:
    """In place. Samples of other batches stay as they are."""
    for name, shift in shifts.items():
        values[batches == name] -= shift


@dataclass(frozen=True)
class Cleaned:
    values: Floats
    columns: Ints  # the genes that remain
    gaps: Bools  # where a value was filled in
    transform: Transform
    means: Floats  # of each remaining gene; they fill the gaps
    sample_scaling: str
    shifts: dict[str, Floats]  # for each batch
    levels: Floats  # what levelling took from each sample


def clean(
    values: Floats,
    genes: Texts,
    batches: Texts | None,
    scale: str,
    settings: Preparing,
    account: Account,
) -> Cleaned:
    """`values` is overwritten."""
    is_missing = ~np.isfinite(values)
    values[is_missing] = np.nan
    n_missing = int(np.count_nonzero(is_missing))
    del is_missing
    transform = transform_values(values, scale, settings, account)

    keep = np.ones(len(genes), dtype=bool)

    def drop(mask: Bools, key: str, reason: str) -> None:
        dropped = sorted(genes[mask & keep].tolist())
        keep[mask] = False
        account.facts[key] = dropped
        if dropped:
            names = listed(dict.fromkeys(dropped))
            account.steps.append(f"{counted(len(dropped), 'gene')} {reason}: {names}.")

    if settings.repeated_genes == "mean":
        spare = average_repeats(values, genes)
        drop(spare, "merged_genes", "with a repeated id merged by averaging")
    missing_share = np.isnan(values).mean(axis=0)
    too_few = (missing_share > settings.max_missing) | (missing_share == 1)
    drop(too_few, "dropped_missing", f"dropped as missing in over {settings.max_missing:.0%}")
    if settings.constant_genes == "drop":
        high, low = np.fmax.reduce(values), np.fmin.reduce(values)
        constant = high - low <= CONSTANT_TOLERANCE * np.maximum(np.abs(high), 1)
        drop(constant, "dropped_constant", "dropped as constant")
    if not keep.any():
        raise InputError(
            "no gene is usable: each is constant or mostly missing. Check the values, or the "
            "settings `max_missing`, `floor` and `scale`."
        )

    columns = np.flatnonzero(keep)
    values = values if keep.all() else values.take(columns, axis=1)
    gaps = np.isnan(values)
    means = values.mean(axis=0, where=~gaps)
    sample_scaling = settings.sample_scaling if len(columns) >= FEWEST_GENES else "none"
    levels: Floats = np.zeros(len(values))
    if sample_scaling != "none":
        levels = level_samples(values, means)
        account.steps.append("Each sample was shifted to the same mean.")
    np.copyto(values, means, where=gaps)
    account.facts["n_imputed"] = n_imputed = int(np.count_nonzero(gaps))
    if n_missing:
        account.steps.append(
            f"{counted(n_missing, 'value')} missing or infinite; the {n_imputed:,} in the genes "
            "that remain were filled with the gene's mean."
        )

    shifts = {}
    if batches is not None:
        shifts = fit_batch_shifts(values, batches, account)
        remove_batch(values, batches, shifts)
        np.copyto(values, means, where=gaps)  # a filled value never had its batch's shift
    return Cleaned(values, columns, gaps, transform, means, sample_scaling, shifts, levels)

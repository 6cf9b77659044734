"""Remove a batch by moving each batch's mean, gene by gene, to the overall mean."""

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Texts
from kvote.prepare.account import Account
from kvote.words import counted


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

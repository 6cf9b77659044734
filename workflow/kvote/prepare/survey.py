"""What a dataset holds and what cleaning does to it, for input.json and `kvote inspect`."""

from typing import Any

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Texts
from kvote.errors import InputError, blaming
from kvote.prepare.account import Account
from kvote.prepare.assay import glimpse, mixed_scales, recognise
from kvote.prepare.clean import clean, working_copy
from kvote.prepare.samples import Tallies
from kvote.read.dataset import Dataset
from kvote.settings.protocol import Preparing
from kvote.settings.study import Scale
from kvote.words import listed

FEWEST_SAMPLES = 4  # two clusters of two


def survey(dataset: Dataset, scale: Scale) -> dict[str, Any]:
    """Describe the default cleaning of all the samples, before any protocol's own choices."""
    expression = dataset.expression
    raw, settings, account = expression.to_numpy(), Preparing.model_construct(), Account()
    samples, genes = (ids.to_numpy(dtype=str) for ids in expression.axes)
    rows, columns = map(np.arange, raw.shape)
    with blaming(dataset.source["file"]):
        require_enough(len(raw))
        some, hint = glimpse(raw, columns), dataset.source.get("assay")
        assay = recognise(some, Tallies.of(raw).extremes, scale, hint, settings)
        if scale == "auto" and (mixed := mixed_scales(some, samples)):
            account.steps.append(f"A run on all of them will stop, because {mixed}")
        values = working_copy(raw, rows, columns, settings)
        cleaned = clean(values, genes, pd.DataFrame(), assay, settings, account)
    note_identical(cleaned.values, samples, account)
    outcome = {"n_usable_genes": len(cleaned.columns), "steps": account.steps}
    return dataset.describe() | account.facts | outcome


def require_enough(n_samples: int) -> None:
    if n_samples < FEWEST_SAMPLES:
        raise InputError(
            f"too few samples: {n_samples} usable, and clustering needs at least {FEWEST_SAMPLES}. "
            "Add samples, or check `orientation` and `subset`."
        )


def note_identical(values: Floats, samples: Texts, account: Account) -> None:
    groups: dict[int, list[str]] = {}
    for sample, row in zip(samples.tolist(), values, strict=True):
        groups.setdefault(hash(row.astype(np.float32).tobytes()), []).append(sample)
    twins = sorted(sorted(group) for group in groups.values() if len(group) > 1)
    account.facts["identical_samples"] = twins
    if twins:
        names = listed((listed(group, 5).replace(", ", " = ") for group in twins), 3)
        account.steps.append(f"Identical samples were all kept: {names}.")

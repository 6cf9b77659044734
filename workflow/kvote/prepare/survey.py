"""What a dataset holds and what cleaning does to it, for input.json and `kvote inspect`."""

from typing import Any

import numpy as np

from kvote.arrays import Floats, Texts
from kvote.errors import InputError, blaming
from kvote.prepare.account import Account
from kvote.prepare.clean import clean
from kvote.prepare.scale import guess_scale
from kvote.read.dataset import Dataset
from kvote.settings.protocol import Preparing
from kvote.settings.study import Scale
from kvote.words import listed

FEWEST_SAMPLES = 4  # two clusters of two


def survey(dataset: Dataset, scale: Scale) -> dict[str, Any]:
    """Describe the default cleaning of all the samples, before any protocol's own choices."""
    expression = dataset.expression
    values = np.array(expression.to_numpy(), order="C")
    with blaming(dataset.source["file"]):
        require_enough(len(values))
        scale = guess_scale(values) if scale == "auto" else scale
        account = Account(facts={"scale": scale})
        genes = expression.columns.to_numpy(dtype=str)
        cleaned = clean(values, genes, None, scale, Preparing.model_construct(), account)
    note_identical(cleaned.values, expression.index.to_numpy(dtype=str), account)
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
        names = listed(" = ".join(group) for group in twins)
        account.steps.append(f"Identical samples were all kept: {names}.")

"""What a dataset holds and what cleaning does to it, for input.json and `kvote inspect`."""

from typing import Any

import numpy as np

from kvote.arrays import Settings
from kvote.prepare.account import Account
from kvote.prepare.clean import clean
from kvote.prepare.fit import note_identical, require_enough
from kvote.prepare.scale import with_scale
from kvote.read.dataset import Dataset
from kvote.read.describe import describe
from kvote.read.messages import blaming


def survey(dataset: Dataset, settings: Settings) -> dict[str, Any]:
    """For all the samples, before any protocol's own choices."""
    expression = dataset.expression
    values = np.array(expression.to_numpy(), order="C")
    with blaming(dataset.source["file"]):
        require_enough(len(values))
        settings = with_scale(settings, values)
        account = Account(facts={"scale": settings["scale"]})
        genes = expression.columns.to_numpy(dtype=str)
        cleaned = clean(values, genes, None, settings, account)
    note_identical(cleaned.values, expression.index.to_numpy(dtype=str), account)
    outcome = {"n_usable_genes": len(cleaned.columns), "steps": account.steps}
    return describe(dataset) | account.facts | outcome

"""Say what was read, for input.json and `kvote inspect`."""

from typing import Any

import numpy as np

from kvote.read.dataset import Dataset

EXAMPLES = 5


def describe(dataset: Dataset) -> dict[str, Any]:
    """Counts, example ids, everything in `dataset.source`, and the notes."""
    expression = dataset.expression
    values = expression.to_numpy()
    return {
        "n_samples": values.shape[0],
        "n_genes": values.shape[1],
        "example_samples": list(expression.index[:EXAMPLES]),
        "example_genes": list(expression.columns[:EXAMPLES]),
        **dataset.source,
        "sample_columns": list(dataset.samples.columns),
        "n_missing": int(np.count_nonzero(np.isnan(values))),
        "n_infinite": int(np.count_nonzero(np.isinf(values))),
        "notes": list(dataset.notes),
    }

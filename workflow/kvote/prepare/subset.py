"""Choose samples by what the sample sheet says of them."""

import numpy as np

from kvote.arrays import Ints, Settings
from kvote.errors import InputError
from kvote.read.dataset import Dataset
from kvote.words import listed

# YAML turns these words into booleans before kvote sees them.
BOOLEAN_WORDS = {True: ("true", "yes", "on"), False: ("false", "no", "off")}


def subset_rows(dataset: Dataset, subset: Settings) -> Ints:
    """The samples that have, in every column named, one of its values, in any letter case."""
    keep = np.ones(len(dataset.expression), dtype=bool)
    for name, wanted in subset.items():
        column = dataset.column(str(name))
        words = column.fillna("").astype(str).str.strip().str.casefold().to_numpy()
        matches = np.zeros_like(keep)
        for value in wanted if isinstance(wanted, list) else [wanted]:
            found = np.isin(words, _spellings(value))
            if not found.any():
                raise InputError(
                    f"`subset` asks for {value!r} in the sample sheet's column {name!r}, which "
                    f"holds only {listed(column.dropna().unique())}. Correct `subset`."
                )
            matches |= found
        keep &= matches
    return np.flatnonzero(keep)


def _spellings(value: object) -> tuple[str, ...]:
    if isinstance(value, bool):
        return BOOLEAN_WORDS[value]
    if isinstance(value, int):
        return str(value), f"{value}.0"
    return (str(value).strip().casefold(),)

"""Make sense of the sample sheet's columns, which arrive as text."""

import numpy as np
import pandas as pd

BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "-", "--", "'--", "?"}
BLANKS |= {"[not available]", "[not applicable]", "[not evaluated]", "[unknown]"}


def known_values(column: pd.Series) -> pd.Series:
    """The cells that say something: not empty, and not a spelling of "missing"."""
    text = column.dropna().astype(str).str.strip()
    return text[~text.str.lower().isin(BLANKS)]


def as_numbers(text: pd.Series) -> pd.Series:
    """Read numbers with a decimal point or comma. Anything else becomes NaN."""
    numbers = pd.to_numeric(text.str.replace(",", "."), errors="coerce").astype(float)
    return numbers.where(np.isfinite(numbers))

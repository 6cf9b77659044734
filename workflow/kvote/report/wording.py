"""Numbers as a reader wants them."""

import math

import pandas as pd

ABSENT = "\N{EN DASH}"
SMALLEST_P = 1e-16


def decimal(value: float | None, places: int = 2) -> str:
    """A number with fixed decimals, or a dash if there is none."""
    if pd.isna(value) or value is None:
        return ABSENT
    text = f"{value:z,.{places}f}" if math.isfinite(value) else str(value).replace("inf", "∞")
    return text.replace("-", "\N{MINUS SIGN}")


def probability(value: float | None) -> str:
    """A p-value or false discovery rate to two significant digits."""
    if pd.isna(value) or value is None:
        return ABSENT
    if value < SMALLEST_P:
        return f"< {SMALLEST_P:.0e}"
    return f"{value:.2g}" if value >= 0.0001 else f"{value:.1e}".replace("e-0", "e-")


def p_statement(value: float) -> str:
    """For example "p = 0.03" or "p < 1e-16"."""
    return f"p {'' if value < SMALLEST_P else '= '}{probability(value)}"

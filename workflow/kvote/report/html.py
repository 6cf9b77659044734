"""Fill the page templates, with numbers as a reader wants them. All that goes in is escaped."""

import base64
import math
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from kvote import words
from kvote.files import PathLike, write_text
from kvote.report import style

ABSENT = "\N{EN DASH}"
SMALLEST_P = 1e-16
TEMPLATES = Path(__file__).with_name("templates")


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


def png_address(content: bytes) -> str:
    """A PNG image as an address that needs no other file."""
    return "data:image/png;base64," + base64.b64encode(content).decode()


def write_page(path: PathLike, template: str, **context: Any) -> None:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    filters = decimal, probability, p_statement, words.counted
    for function in (*filters, words.listed, style.cluster_colour, style.text_colour):
        environment.filters[function.__name__] = function
    write_text(path, environment.get_template(template).render(context))

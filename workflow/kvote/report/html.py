"""Fill the page templates, with numbers as a reader wants them. All that goes in is escaped."""

import base64
import math
import re
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from kvote import words
from kvote.cluster.grid import ALGORITHMS
from kvote.files import PathLike, write_text
from kvote.indices.scores import CRITERIA
from kvote.outputs import SurvivalTests
from kvote.report.style import text_colour

ABSENT = "\N{EN DASH}"
SMALLEST_P = 1e-16
ENDPOINTS = {
    **dict.fromkeys(["os", "overall", "death"], "Overall survival"),
    **dict.fromkeys(["pfs", "pfi"], "Progression-free survival"),
    **dict.fromkeys(["dfs", "dfi"], "Disease-free survival"),
    "dss": "Disease-specific survival",
    "rfs": "Relapse-free survival",
    "efs": "Event-free survival",
    "dmfs": "Distant metastasis-free survival",
}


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


def interval(value: float | None, lower: float, upper: float) -> str:
    """For example "1.52 (0.98 to 2.4)"."""
    return ABSENT if pd.isna(value) else f"{value:.3g} ({lower:.3g} to {upper:.3g})"


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table's rows, with None for what is missing."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def endpoint_title(tests: SurvivalTests) -> str:
    """As in "Overall survival", if the endpoint's name or its column's has a usual abbreviation."""
    parts = re.findall("[a-z]+", f"{tests.endpoint} {tests.time}".lower())
    known = (ENDPOINTS[part] for part in parts if part in ENDPOINTS)
    return next(known, "Survival" if tests.endpoint == "survival" else tests.endpoint)


def algorithm_title(name: Any) -> str:
    return ALGORITHMS[name].title


def index_title(name: Any) -> str:
    """A criterion's title. Under the soft vote, a voter has a view in its place."""
    return CRITERIA[name].title if name in CRITERIA else name


def with_code(text: str) -> Markup:
    """A sentence whose `settings` are set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def breakable(name: str) -> Markup:
    """A name that a line may end within, but only after an underscore."""
    return Markup("_<wbr>").join(name.split("_"))


def embedded(file: Path) -> str:
    """A PNG or PDF file as a data URL."""
    kind = "image/png" if file.suffix == ".png" else "application/pdf"
    return Markup(f"data:{kind};base64,{base64.b64encode(file.read_bytes()).decode()}")


_ENVIRONMENT = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_FILTERS = [decimal, probability, p_statement, interval, records, embedded, with_code, text_colour]
_FILTERS += [breakable, algorithm_title, endpoint_title, words.counted, words.listed, words.joined]
_ENVIRONMENT.filters |= {function.__name__: function for function in _FILTERS}


def render(template: str, **context: Any) -> str:
    return _ENVIRONMENT.get_template(template).render(context)


def write_page(path: PathLike, template: str, **context: Any) -> None:
    write_text(path, render(template, **context))

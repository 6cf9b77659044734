"""Fill the page templates. Everything that goes in is escaped."""

import base64
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from kvote import words
from kvote.files import PathLike, write_text
from kvote.report import palette, wording

TEMPLATES = Path(__file__).with_name("templates")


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
    filters = wording.decimal, wording.probability, wording.p_statement, words.counted
    for function in (*filters, words.listed, palette.cluster_colour, palette.text_colour):
        environment.filters[function.__name__] = function
    write_text(path, environment.get_template(template).render(context))

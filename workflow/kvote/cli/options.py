"""Options that are settings, which take their names, help and choices from the models."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from typing import Any, get_origin

from kvote.settings.base import Settings, choices
from kvote.settings.reading import Reading


def add_matrix(parser: ArgumentParser, several: bool = False) -> None:
    about = "A file, or an address." + " Several cohorts are merged." * several
    parser.add_argument("expression", metavar="MATRIX", nargs="+" if several else None, help=about)
    parser.add_argument(
        "--samples",
        action="append",
        default=[],
        metavar="SHEET",
        help="A sample sheet; may repeat.",
    )
    add_settings(parser.add_argument_group("reading"), Reading, *Reading.keys())


def add_settings(parser: Any, model: type[Settings], *keys: str) -> None:
    for key, field in zip(model.keys(), model.model_fields.values(), strict=True):
        if key in keys:
            allowed = f" One of: {' '.join(choices(field))}" if choices(field) else ""
            parser.add_argument(
                "--h5ad-layer" if key == "layer" else f"--{key.replace('_', '-')}",
                dest=key,
                default=SUPPRESS,
                help=f"{field.description}{allowed}".replace("`", "").replace("%", "%%"),
                nargs="+" if get_origin(field.annotation) is list or key == "gene_sets" else None,
            )


def add_survival(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--survival",
        nargs="+",
        metavar="COLUMN",
        help="The sheet's columns of time and event, then any covariates to adjust for.",
    )


def given(arguments: Namespace, model: type[Settings]) -> dict[str, Any]:
    """The settings of a model that were typed."""
    known = model.keys()
    typed = {key: value for key, value in vars(arguments).items() if key in known and value}
    if columns := typed.get("survival"):
        typed["survival"] = dict(zip(("time", "event"), columns, strict=False), adjust=columns[2:])
    return typed

"""`kvote run`: write a config, run the workflow, and say what it found."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import yaml

from kvote.cli import launch
from kvote.cli.options import add_matrix, add_settings, given
from kvote.errors import InputError
from kvote.files import read_json
from kvote.results import FACTS, Results
from kvote.settings.config import Entry, anchored


def add_arguments(parser: ArgumentParser) -> None:
    add_matrix(parser)
    add_settings(parser, Entry, "class", "batch", "scale", "title")
    parser.add_argument(
        "--survival", nargs=2, metavar=("TIME", "EVENT"), help="The sheet's columns of follow-up."
    )
    parser.add_argument("--name", help="The dataset's name in the results (default: the file's).")
    parser.add_argument("--protocol", default="discover", help="A protocol (default: discover).")
    parser.add_argument(
        "--k", type=_k, help="One number, which forces that answer, or a range such as 2-15."
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="Any other setting of the protocol, in YAML, as in 'genes={most_variable: 500}'.",
    )
    launch.add_arguments(parser)


def main(arguments: Namespace) -> None:
    dataset = given(arguments, Entry)
    if arguments.survival:
        dataset["survival"] = dict(zip(("time", "event"), arguments.survival, strict=True))
    protocol = dict(map(_setting, arguments.set)) | ({"k": arguments.k} if arguments.k else {})
    dataset["protocols"] = {arguments.protocol: protocol}
    name = _name_for(arguments.expression) if arguments.name is None else arguments.name
    config = {"datasets": {name: anchored(dataset, Path.cwd())}}
    results = launch.launch(config, arguments)

    folder = results / "datasets" / name / arguments.protocol
    found = Results(**{facts: read_json(folder / f"{facts}.json") for facts in FACTS})
    print(found.answer, *(f"Warning: {warning}" for warning in found.warnings), sep="\n")
    print(f"Report:   {folder / 'report.html'}\nClusters: {folder / 'assignments.tsv'}")


def _k(text: str) -> int | dict[str, int]:
    low, dash, high = text.partition("-")
    return (
        {"min": launch.positive(low), "max": launch.positive(high)}
        if dash
        else launch.positive(low)
    )


def _setting(text: str) -> tuple[str, Any]:
    key, _, value = text.partition("=")
    try:
        parsed = yaml.safe_load(value)
    except yaml.YAMLError:
        parsed = None
    if parsed is None:
        raise InputError(f"--set cannot be {text!r}. Give KEY=VALUE, with the value in YAML.")
    return key.strip(), parsed


def _name_for(expression: str) -> str:
    """The file's name without its suffixes, as a safe name for a folder."""
    file = (
        re.split("[/=]", unquote(expression))[-1] if "://" in expression else Path(expression).name
    )
    stem = re.sub(r"(\.[A-Za-z]\w{0,3}){1,2}$", "", file)
    return re.sub(r"[^\w.-]+", "_", stem).strip("_.-")[:100] or "dataset"

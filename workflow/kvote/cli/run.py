"""`kvote run`: write a config, run the workflow, and say what it found."""

import os
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from itertools import chain, count
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import yaml

from kvote.cli import launch
from kvote.cli.options import add_matrix, add_settings, add_survival, given
from kvote.errors import InputError
from kvote.files import read_json, write_json
from kvote.settings.base import as_list
from kvote.settings.config import Entry, anchored
from kvote.settings.protocol import Protocol
from kvote.settings.study import Study

SOURCES = ".kvote-sources.json"


def add_arguments(parser: ArgumentParser) -> None:
    add_matrix(parser, several=True)
    own = [
        key
        for key in Study.keys()
        if key not in ("survival", "names", "program_names", "heatmap", "validate", "stand_in")
    ]
    add_settings(parser, Study, *own)
    add_survival(parser)
    parser.add_argument(
        "--validate",
        nargs="+",
        action="append",
        default=[],
        metavar="FILE",
        help="Another cohort's matrix, then any sample sheets; may repeat.",
    )
    add_settings(parser, Protocol, "labels")
    parser.add_argument(
        "--layer",
        nargs=2,
        action="append",
        default=[],
        dest="layers",
        metavar=("NAME", "FILE"),
        help="A further measurement of the same samples; may repeat.",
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
        help="Any other setting of the dataset or the protocol, in YAML, "
        "as in 'genes={most_variable: 500}'.",
    )
    launch.add_arguments(parser)


def main(arguments: Namespace) -> None:
    dataset = given(arguments, Entry)
    if len(arguments.expression) == 1:
        dataset["expression"] = arguments.expression[0]
    if arguments.layers:
        dataset["layers"] = {name: {"expression": file} for name, file in arguments.layers}
    if arguments.validate:
        dataset["validate"] = {}
        for matrix, *sheets in arguments.validate:
            name = _name_for(matrix, dataset["validate"])
            dataset["validate"][name] = {"expression": matrix, "samples": sheets}
    protocol = dict(map(_setting, arguments.set)) | {
        key: value for key in ("k", "labels") if (value := getattr(arguments, key, None))
    }
    dataset |= {
        key: protocol.pop(key)
        for key in Entry.keys()
        if key in protocol and key not in Protocol.keys()
    }
    dataset = anchored(dataset | {"protocols": {arguments.protocol: protocol}}, Path.cwd())

    # A name belongs to the matrix that first had it, so that no other overwrites its results.
    out = Path(arguments.out)
    matrices = as_list(dataset["expression"])
    record = out / SOURCES
    places = list(map(" + ".join, zip(*(_places(path, out) for path in matrices), strict=False)))
    sources = read_json(record) if record.exists() else {}
    taken = [
        folder.name
        for folder in out.glob("results/datasets/*")
        if set(places).isdisjoint(as_list(sources.get(folder.name)))
    ]
    name = _name_for(matrices[0], taken) if arguments.name is None else arguments.name
    try:
        results = launch.launch({"datasets": {name: dataset}}, arguments)
    finally:
        if (out / "results/datasets" / name).is_dir():
            write_json(record, sources | {name: places})

    folder = results / "datasets" / name / arguments.protocol
    facts = {
        stage: read_json(folder / f"{stage}.json")
        for stage in ("explanation", "summary", "preparation")
    }
    warnings = dict.fromkeys(warning for stage in facts.values() for warning in stage["warnings"])
    print(facts["summary"]["answer"], *(f"Warning: {warning}" for warning in warnings), sep="\n")
    for cohort, outcome in facts["explanation"].get("validation", {}).items():
        print(f"{cohort}: {outcome['answer']}")
    print(f"Report:   {folder / 'report.html'}\nClusters: {folder / 'assignments.tsv'}")


def _places(expression: str, out: Path) -> list[str]:
    """Where a matrix lies: absolutely, and as seen from the results, which may move with it."""
    if "://" in expression:
        return [expression]
    path = Path(expression).resolve()
    return [str(path), os.path.relpath(path, out.resolve())]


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


def _name_for(expression: str, taken: Iterable[str]) -> str:
    """A safe name for a folder: the file's, with that of its own folder if need be."""
    *_, folder, file = ["", *re.split("[/=]", unquote(expression))]
    stem = re.sub(r"(\.[A-Za-z]\w{0,3}){1,2}$", "", file)
    wishes = chain([stem, f"{folder}_{stem}"], (f"{number}_{stem}" for number in count(2)))
    names = (re.sub(r"[^\w.-]+", "_", wish).strip("_.-")[:100] or "dataset" for wish in wishes)
    used = {name.casefold() for name in taken}
    return next(name for name in names if name.casefold() not in used)

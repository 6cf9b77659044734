"""The command line's arguments. Those that are settings take their help from the schema."""

import os
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from kvote import __version__
from kvote.settings.schema import keys_of

READING = ["samples", *(k for k, rule in keys_of("dataset").items() if "x-stage" in rule)]


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="kvote", description="Find the groups of samples in an expression matrix."
    )
    parser.add_argument("--version", action="version", version=f"kvote {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, function: str, summary: str) -> ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.set_defaults(command=function)
        return sub

    inspect = command("inspect", "kvote.cli.inspect.inspect", "Show how a file will be read.")
    _add_matrix(inspect)
    _add_settings(inspect, "scale")

    run = command("run", "kvote.cli.run.run", "Cluster a matrix and write its report.")
    _add_matrix(run)
    _add_settings(run, "class", "batch", "scale")
    run.add_argument(
        "--survival", nargs=2, metavar=("TIME", "EVENT"), help="The sheet's columns of follow-up."
    )
    run.add_argument("--name", help="The dataset's name in the results (default: the file's).")
    run.add_argument("--protocol", default="discover", help="A protocol (default: discover).")
    run.add_argument(
        "--k", type=_k, help="One number, which forces that answer, or a range such as 2-15."
    )
    run.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="Any other setting of the protocol, in YAML, as in 'genes={most_variable: 500}'.",
    )
    _add_workflow(run)

    _add_workflow(command("reproduce", "kvote.cli.run.reproduce", "Rebuild both papers."))

    classify = command(
        "classify", "kvote.cli.classify.classify", "Assign new samples; print a TSV."
    )
    classify.add_argument("model", metavar="MODEL", help="The model.json of an earlier run.")
    _add_matrix(classify)
    return parser


def given(arguments: Namespace, *keys: str) -> dict[str, Any]:
    return {key: value for key, value in vars(arguments).items() if key in keys}


def _add_matrix(parser: ArgumentParser) -> None:
    parser.add_argument("expression", metavar="MATRIX", help="A file, or an http(s) address.")
    _add_settings(parser.add_argument_group("reading"), *READING)


def _add_settings(parser: Any, *keys: str) -> None:
    for key in keys:
        rule = keys_of("dataset")[key]
        parser.add_argument(
            f"--{key.replace('_', '-')}",
            default=SUPPRESS,
            help=rule["description"].replace("`", ""),
            choices=rule.get("enum"),
            nargs="+" if rule.get("type") == "array" else None,
        )


def _add_workflow(parser: ArgumentParser) -> None:
    parser.add_argument("--out", required=True, metavar="DIR", help="Results go to DIR/results.")
    parser.add_argument(
        "--cores", type=_positive, default=os.cpu_count(), metavar="N", help="(default: all)"
    )
    parser.add_argument("--seed", type=int, default=0, help="(default: 0)")


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _k(text: str) -> int | dict[str, int]:
    low, dash, high = text.partition("-")
    return {"min": _positive(low), "max": _positive(high)} if dash else _positive(low)

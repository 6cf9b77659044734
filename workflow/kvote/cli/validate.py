"""`kvote validate`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from kvote.cli import classify
from kvote.cli.options import add_settings, given
from kvote.files import replacing_own, write_json
from kvote.model.validate import validate_cohort
from kvote.outputs import tables_of
from kvote.settings.study import Annotations
from kvote.tables import write_tables


def add_arguments(parser: ArgumentParser) -> None:
    classify.add_arguments(parser)
    add_settings(parser, Annotations, "class", "batch")
    parser.add_argument(
        "--survival", nargs=2, metavar=("TIME", "EVENT"), help="The sheet's columns of follow-up."
    )
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="Write every table here too.")


def main(arguments: Namespace) -> None:
    about = given(arguments, Annotations)
    if arguments.survival:
        about["survival"] = dict(zip(("time", "event"), arguments.survival, strict=True))
    inputs = classify.read_inputs(arguments)
    found = validate_cohort(*inputs, Annotations.checked(about), arguments.level)
    if arguments.out:
        with replacing_own(arguments.out) as draft:
            write_tables(draft, tables_of(found))
            write_json(draft / "validation.json", found.facts)
    classify.print_table(found.groups)
    print(found.answer, *found.outcome.notes, sep="\n", file=sys.stderr)

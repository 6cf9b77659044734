"""`kvote validate`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from kvote.cli import classify
from kvote.cli.options import add_settings, add_survival, given
from kvote.files import replacing_own, write_json
from kvote.model.templates import trained
from kvote.model.validate import validate_cohort
from kvote.settings.study import Annotations
from kvote.tables import write_tables


def add_arguments(parser: ArgumentParser) -> None:
    classify.add_arguments(parser)
    add_settings(parser, Annotations, "class", "batch", "subject")
    add_survival(parser)
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="Write every table here too.")


def main(arguments: Namespace) -> None:
    about = Annotations.checked(given(arguments, Annotations))
    model, dataset = classify.read_inputs(arguments)
    found = validate_cohort(trained(model), dataset, about, arguments.level)
    if arguments.out:
        with replacing_own(arguments.out) as draft:
            write_tables(draft, found.tables)
            write_json(draft / "validation.json", found.facts)
    classify.print_table(found.groups)
    print(found.answer, *found.outcome.notes, sep="\n", file=sys.stderr)

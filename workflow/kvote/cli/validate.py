"""`kvote validate`."""

import sys
from argparse import ArgumentParser, Namespace

from kvote.cli import classify
from kvote.cli.options import add_settings, given
from kvote.model.validate import validate_cohort
from kvote.settings.study import Annotations


def add_arguments(parser: ArgumentParser) -> None:
    classify.add_arguments(parser)
    add_settings(parser, Annotations, "batch")


def main(arguments: Namespace) -> None:
    about = Annotations.checked(given(arguments, Annotations))
    found = validate_cohort(*classify.read_inputs(arguments), about, arguments.level)
    classify.print_table(found.groups)
    print(found.answer, *found.facts["notes"], sep="\n", file=sys.stderr)

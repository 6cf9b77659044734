"""`kvote project`."""

from argparse import ArgumentParser, Namespace

from kvote.cli.classify import print_table, read_inputs
from kvote.cli.options import add_matrix
from kvote.model.cohort import NewCohort
from kvote.model.matching import match_to_model
from kvote.model.projection import project_cohort
from kvote.model.templates import trained


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="The model.json of an earlier run.")
    add_matrix(parser)


def main(arguments: Namespace) -> None:
    opened, dataset = read_inputs(arguments)
    cohort = NewCohort(model := trained(opened), match_to_model(model, dataset))
    print_table(project_cohort(cohort).round(4).reset_index())

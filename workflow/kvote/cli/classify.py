"""`kvote classify`."""

import sys
from argparse import ArgumentParser, Namespace

from kvote.cli.options import add_matrix, given
from kvote.model.classify import classify_samples, read_new_samples
from kvote.model.fitted import load_model
from kvote.settings.reading import Reading


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="The model.json of an earlier run.")
    add_matrix(parser)


def main(arguments: Namespace) -> None:
    model, reading = load_model(arguments.model), given(arguments, Reading)
    dataset = read_new_samples(model, arguments.expression, samples=arguments.samples, **reading)
    classify_samples(model, dataset).to_csv(sys.stdout, sep="\t", index=False, lineterminator="\n")

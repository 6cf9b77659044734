"""`kvote classify`."""

import sys
from argparse import ArgumentParser, Namespace

import pandas as pd

from kvote.cli.options import add_matrix, given
from kvote.model.classify import classify_samples
from kvote.model.fitted import Model, load_model
from kvote.model.matching import read_new_samples
from kvote.read.dataset import Dataset
from kvote.settings.reading import Reading


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="The model.json of an earlier run.")
    add_matrix(parser)
    parser.add_argument(
        "--level", type=int, metavar="K", help="The level with K clusters; by default the headline."
    )


def main(arguments: Namespace) -> None:
    print_table(classify_samples(*read_inputs(arguments), level=arguments.level))


def read_inputs(arguments: Namespace) -> tuple[Model, Dataset]:
    model, reading = load_model(arguments.model), given(arguments, Reading)
    return model, read_new_samples(
        model, arguments.expression, samples=arguments.samples, **reading
    )


def print_table(table: pd.DataFrame) -> None:
    table.to_csv(sys.stdout, sep="\t", index=False, lineterminator="\n")

"""`kvote classify`."""

import sys
from argparse import ArgumentParser, Namespace

import pandas as pd

from kvote.cli.options import add_matrix, given
from kvote.model.classify import classify_samples
from kvote.model.fitted import Model
from kvote.model.matching import read_new_samples
from kvote.model.templates import Templates, classify_by_templates, open_model, trained
from kvote.read.dataset import Dataset
from kvote.read.load import read_dataset
from kvote.settings.reading import Reading


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model",
        metavar="MODEL",
        help="The model.json of an earlier run; or, to classify by published templates, a CSV, "
        "TSV or Excel table of gene and class.",
    )
    add_matrix(parser)
    parser.add_argument(
        "--level", type=int, metavar="K", help="The level with K clusters; by default the headline."
    )

    parser.add_argument(
        "--as-layer", metavar="NAME", help="The layer that MATRIX measures, if not the lead."
    )


def main(arguments: Namespace) -> None:
    model, dataset = read_inputs(arguments)
    if isinstance(model, Templates):
        print_table(classify_by_templates(model, dataset))
    else:
        print_table(classify_samples(model, dataset, level=arguments.level))


def read_inputs(arguments: Namespace) -> tuple[Model | Templates, Dataset]:
    model = open_model(arguments.model)
    if layer := getattr(arguments, "as_layer", None):
        model = trained(model).of_layer(layer)
    reading = given(arguments, Reading) | {"samples": arguments.samples}
    if isinstance(model, Templates):
        return model, read_dataset(arguments.expression, **reading)
    return model, read_new_samples(model, arguments.expression, **reading)


def print_table(table: pd.DataFrame) -> None:
    table.to_csv(sys.stdout, sep="\t", index=False, lineterminator="\n")

"""`kvote score-sets`."""

from argparse import ArgumentParser, Namespace

from kvote.cli.classify import print_table
from kvote.cli.options import add_matrix, given
from kvote.explain.pathways import score_dataset
from kvote.read.load import read_dataset
from kvote.settings.reading import Reading


def add_arguments(parser: ArgumentParser) -> None:
    add_matrix(parser)
    parser.add_argument("gene_sets", nargs="+", metavar="SETS", help="Files of gene sets.")


def main(arguments: Namespace) -> None:
    dataset = read_dataset(arguments.expression, arguments.samples, **given(arguments, Reading))
    scores = score_dataset(dataset, arguments.gene_sets).round(6)
    print_table(scores.reset_index(names="sample", allow_duplicates=True))

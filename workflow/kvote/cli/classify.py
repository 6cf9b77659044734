"""`kvote classify`."""

import sys
from argparse import Namespace

from kvote.api import classifying
from kvote.cli.arguments import READING, given


def classify(arguments: Namespace) -> None:
    table = classifying.classify(
        arguments.model, arguments.expression, **given(arguments, *READING)
    )
    table.to_csv(sys.stdout, sep="\t", index=False, lineterminator="\n")

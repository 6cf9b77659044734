"""`kvote inspect`."""

from argparse import ArgumentParser, Namespace

from kvote.cli.options import add_matrix, add_settings, given
from kvote.prepare.survey import survey
from kvote.read.load import read_dataset
from kvote.settings.reading import Reading
from kvote.settings.study import Design
from kvote.words import listed


def add_arguments(parser: ArgumentParser) -> None:
    add_matrix(parser)
    add_settings(parser, Design, "scale")


def main(arguments: Namespace) -> None:
    scale = Design.checked(given(arguments, Design)).scale
    dataset = read_dataset(arguments.expression, arguments.samples, **given(arguments, Reading))
    facts = survey(dataset, scale)
    lines = {
        "File": f"{facts['file']} ({facts['format']})",
        "Orientation": f"{facts['orientation']} ({facts['orientation_reason']})",
        "Samples": f"{facts['n_samples']}: {listed(dataset.expression.index, 5)}",
        "Genes": f"{facts['n_genes']}: {listed(dataset.expression.columns, 5)}",
        "Set aside": listed(facts["columns_set_aside"], 30) or "no columns",
        "About samples": listed(facts["sample_columns"], 30) or "no columns",
        "Scale": facts["scale"],
        "Assay": facts["assay"],
        "Usable genes": facts["n_usable_genes"],
    }
    for label, text in lines.items():
        print(f"{label + ':':15}{text}")
    print()
    for sentence in (*facts["notes"], *facts["steps"]):
        print(f"- {sentence}")

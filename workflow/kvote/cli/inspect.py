"""`kvote inspect`."""

from argparse import Namespace

from kvote.cli.arguments import READING, given
from kvote.prepare.survey import survey
from kvote.read.load import read_dataset
from kvote.settings import stages
from kvote.settings.schema import defaults
from kvote.words import listed


def inspect(arguments: Namespace) -> None:
    dataset = read_dataset(arguments.expression, **given(arguments, *READING))
    facts = survey(dataset, stages.for_survey(defaults("dataset") | given(arguments, "scale")))
    lines = {
        "File": f"{facts['file']} ({facts['format']})",
        "Orientation": f"{facts['orientation']} ({facts['orientation_reason']})",
        "Samples": f"{facts['n_samples']}: {listed(dataset.expression.index, 5)}",
        "Genes": f"{facts['n_genes']}: {listed(dataset.expression.columns, 5)}",
        "Set aside": listed(facts["columns_set_aside"], 30) or "no columns",
        "About samples": listed(facts["sample_columns"], 30) or "no columns",
        "Scale": facts["scale"],
        "Usable genes": facts["n_usable_genes"],
    }
    for label, text in lines.items():
        print(f"{label + ':':15}{text}")
    print()
    for sentence in (*facts["notes"], *facts["steps"]):
        print(f"- {sentence}")

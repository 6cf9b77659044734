"""Assign the samples that the protocol's `classify` names."""

from typing import Any

from _job import run
from kvote.explain.classify import classify_samples, read_new_samples
from kvote.explain.model import load_model
from kvote.prepare.subset import subset_rows
from kvote.read.store import load_dataset
from kvote.tables import write_table


def main(job: Any) -> None:
    settings, model = job.params.settings, load_model(job.input.model)
    if "expression" in settings:
        dataset = read_new_samples(model, settings["expression"], samples=settings.get("samples"))
    else:
        dataset = load_dataset(job.input.dataset)
    rows = subset_rows(dataset, settings.get("subset", {}))
    table = classify_samples(model, dataset, rows)
    print(table["cluster"].value_counts().to_string())
    write_table(job.output[0], table)


run(main)

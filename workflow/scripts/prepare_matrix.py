"""Prepare a dataset as one protocol asks."""

from typing import Any

from _job import run
from kvote.arrays import save_arrays
from kvote.files import write_json
from kvote.matrix import save_matrix
from kvote.prepare.pipeline import prepare
from kvote.read.messages import blaming
from kvote.read.store import load_dataset
from kvote.tables import write_table


def main(job: Any) -> None:
    dataset = load_dataset(job.input.dataset)
    with blaming(dataset.source["file"]):
        done = prepare(dataset, job.params.settings)
    print(*done.account.steps, *done.account.warnings, sep="\n")
    save_matrix(job.output.cleaned, done.cleaned)
    save_matrix(job.output.prepared, done.prepared)
    save_arrays(job.output.unscaled, {"values": done.unscaled})
    write_table(job.output.quality, done.quality)
    write_json(job.output.recipe, done.recipe.as_json(), indent=None)
    write_json(job.output.account, done.account.as_json())


run(main)

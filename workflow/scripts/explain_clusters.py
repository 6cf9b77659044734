"""Relate the clusters to known classes, genes, annotations and survival."""

from pathlib import Path
from typing import Any

from _job import run
from kvote.explain.explanation import explain
from kvote.files import read_json
from kvote.geometry.store import load_geometry
from kvote.matrix import load_matrix
from kvote.tables import read_table


def main(job: Any) -> None:
    explanation = explain(
        cleaned=load_matrix(job.input.cleaned),
        geometry=load_geometry(job.input.geometry),
        partitions=read_table(job.input.partitions),
        assignments=read_table(job.input.assignments),
        samples=read_table(job.input.samples, text=True),
        quality=read_table(job.input.quality),
        columns=job.params.columns,
        supervised=read_json(job.input.preparation)["supervised"],
    )
    print(*explanation.facts["warnings"], sep="\n")
    explanation.save(Path(job.output.facts).parent)


run(main)

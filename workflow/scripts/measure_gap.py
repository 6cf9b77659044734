"""Compute one algorithm's gap statistic."""

from typing import Any

from _job import run
from kvote.choose.gap import gap_scores
from kvote.geometry.store import load_geometry
from kvote.tables import write_table


def main(job: Any) -> None:
    geometry, params = load_geometry(job.input.geometry), job.params
    scores = gap_scores(geometry, job.wildcards.algorithm, params.ks, params.seed, params.settings)
    write_table(job.output[0], scores)


run(main)

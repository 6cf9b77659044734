"""Compute the test statistic for the data and for replicates without clusters."""

from typing import Any

from _job import run
from kvote.choose.null import null_statistics
from kvote.geometry.store import load_geometry
from kvote.tables import write_table


def main(job: Any) -> None:
    geometry, params = load_geometry(job.input.geometry), job.params
    write_table(job.output[0], null_statistics(geometry, params.ks, params.seed, params.replicates))


run(main)

"""Measure how stable one algorithm's clusters are."""

from typing import Any

from _job import run
from kvote.choose.consensus import consensus_tables
from kvote.geometry.store import load_geometry, load_samples
from kvote.tables import write_table


def main(job: Any) -> None:
    tables = consensus_tables(
        load_geometry(job.input.geometry),
        load_samples(job.input.geometry),
        job.wildcards.algorithm,
        job.params.ks,
        job.params.seed,
        job.params.settings,
    )
    for name, table in tables.items():
        write_table(job.output[name], table)


run(main)

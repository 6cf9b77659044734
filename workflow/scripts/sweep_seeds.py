"""Repeat a paper's protocol over many seeds."""

from typing import Any

from _job import run
from kvote.geometry.store import load_geometry
from kvote.papers.sweep import sweep
from kvote.tables import write_table


def main(job: Any) -> None:
    geometry, params = load_geometry(job.input.geometry), job.params
    seeds = range(params.seed, params.seed + params.seeds)
    for name, table in sweep(geometry, params.ks, seeds, params.settings).items():
        write_table(job.output[name], table)


run(main)

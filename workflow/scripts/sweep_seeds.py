"""Repeat a paper's protocol over many seeds."""

from kvote.files import take_up
from kvote.flow.job import Job
from kvote.papers.sweep import sweep
from kvote.settings.protocol import Protocol
from kvote.tables import write_table


def main(job: Job) -> None:
    (geometry, _), params = take_up(job.input["geometry"]), job.params
    seeds = range(params["seed"], params["seed"] + params["seeds"])
    for name, table in sweep(geometry, seeds, Protocol(**params["protocol"])).items():
        write_table(job.output[name], table)

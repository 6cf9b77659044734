"""Measure how stable one algorithm's clusters are."""

from kvote.choose.consensus import consensus_tables
from kvote.files import hand_on, take_up
from kvote.flow.job import Job
from kvote.settings.protocol import Protocol


def main(job: Job) -> None:
    (geometry, samples), protocol = (
        take_up(job.input["geometry"]),
        Protocol(**job.params["protocol"]),
    )
    algorithm, seed = job.wildcards["algorithm"], job.params["seed"]
    tables = consensus_tables(
        geometry, samples, algorithm, seed, protocol, job.params["cophenetic"]
    )
    hand_on(job.output["tables"], tables)

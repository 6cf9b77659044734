"""Compute one algorithm's gap statistic."""

from kvote.choose.gap import gap_scores
from kvote.files import hand_on, take_up
from kvote.flow.job import Job
from kvote.settings.protocol import Protocol


def main(job: Job) -> None:
    (geometry, _), algorithm = take_up(job.input["geometry"]), job.wildcards["algorithm"]
    scores = gap_scores(geometry, algorithm, job.params["seed"], Protocol(**job.params["protocol"]))
    hand_on(job.output["tables"], {f"gap/{algorithm}": scores})

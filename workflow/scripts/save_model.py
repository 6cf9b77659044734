"""Save what is needed to assign new samples."""

from pathlib import Path

from kvote.files import take_up
from kvote.flow.job import Job
from kvote.model.training import fit_model
from kvote.run import Run


def main(job: Job) -> None:
    run = Run.load(Path(job.input["summary"]).parent)
    fit_model(take_up(job.input["preparation"]), run).save(job.output["model"])

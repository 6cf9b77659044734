"""Lay out the papers' tables and figures, and set their claims beside our results."""

from pathlib import Path

from kvote.flow.job import Job
from kvote.papers.claims import read_claims
from kvote.papers.rebuild import rebuild_papers
from kvote.papers.runs import PaperRun


def main(job: Job) -> None:
    runs = {
        paper: [PaperRun(Path(folder)) for folder in folders]
        for paper, folders in job.params["folders"].items()
    }
    rebuild_papers(Path(job.output["claims"]).parent, runs, read_claims(job.params["claims"]))

"""Lay out one paper's tables and figures."""

from pathlib import Path
from typing import Any

from _job import run
from kvote.lazy import function_at
from kvote.papers.claims import read_claims
from kvote.papers.registry import PAPERS
from kvote.papers.runs import load_runs
from kvote.papers.shelf import Shelf


def main(job: Any) -> None:
    shelf = Shelf(Path(job.output.contents).parent)
    runs = load_runs(job.input.summaries, job.params.datasets)
    claims = [row for row in read_claims(job.params.claims) if row["paper"] == job.params.paper]
    function_at(PAPERS[job.params.paper].function)(shelf, runs, claims)
    shelf.close()


run(main)

"""Write the page that links every result."""

from pathlib import Path
from typing import Any

from _job import run
from kvote.report.index import write_index


def main(job: Any) -> None:
    write_index(Path(job.output.page).parent, job.params.datasets, papers=job.params.papers)


run(main)

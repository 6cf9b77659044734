"""Draw one run's figures, and write its page and its workbook."""

from pathlib import Path

from kvote.flow.job import Job
from kvote.report.page import write_report
from kvote.run import Run


def main(job: Job) -> None:
    folder = Path(job.output["page"]).parent
    write_report(folder, Run.load(folder))

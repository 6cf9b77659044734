"""Draw one run's figures, and write its page and its workbook."""

from typing import Any

from _job import run
from kvote.report.gallery import save_figures
from kvote.report.page import write_report
from kvote.report.saved import SavedRun
from kvote.report.workbook import write_workbook


def main(job: Any) -> None:
    saved = SavedRun(job.wildcards.dataset, job.wildcards.protocol, job.input, job.params.about)
    figures = save_figures(saved, job.output.figures)
    print("Figures:", *figures)
    write_report(job.output.page, saved, figures)
    write_workbook(job.output.workbook, saved)


run(main)

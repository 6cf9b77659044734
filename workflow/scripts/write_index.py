"""Write the page that links every result."""

from kvote.flow.folders import RESULTS
from kvote.flow.job import Job
from kvote.report.index import write_index


def main(job: Job) -> None:
    write_index(RESULTS, job.params["datasets"], job.params.get("failures"), job.params["papers"])

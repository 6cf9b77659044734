"""Fetch a matrix from its address."""

from typing import Any

from _job import run
from kvote.read.download import download


def main(job: Any) -> None:
    download(job.params.url, job.output[0], job.params.checksum)


run(main)

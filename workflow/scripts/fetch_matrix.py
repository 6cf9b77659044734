"""Download a matrix if need be, and find its size, so that reading can ask for enough memory."""

from pathlib import Path

from kvote.download import local_file
from kvote.errors import errors_in
from kvote.files import write_json
from kvote.flow.job import Job
from kvote.read.formats.h5ad import declared_cells
from kvote.read.text import forecast_cells


def main(job: Job) -> None:
    location, cache = job.params["expression"], Path(job.output["measured"]).parent
    with local_file(location, cache, job.params["checksum"]) as file, errors_in(location):
        cells = declared_cells(file) if ".h5ad" in file.name.lower() else forecast_cells(file)
    write_json(job.output["measured"], {"cells": cells})

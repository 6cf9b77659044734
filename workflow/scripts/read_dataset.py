"""Read a dataset, and say what it holds."""

import json
import shutil
from pathlib import Path

from kvote.errors import InputError
from kvote.files import write_json
from kvote.flow.job import Job
from kvote.prepare.survey import survey
from kvote.read.load import read_dataset
from kvote.tables import sheet_table, write_table


def main(job: Job) -> None:
    source = dict(job.params["source"])
    cache = Path(job.output["dataset"]).with_name(".download")
    try:
        dataset = read_dataset(source.pop("expression"), cache=cache, **source)
    except InputError as error:
        if str(error).startswith(job.params["source"]["expression"]):
            shutil.rmtree(cache, ignore_errors=True)  # a download is kept only if it can be read
        raise
    facts = survey(dataset, job.params["scale"])
    print(json.dumps(facts, indent=2, ensure_ascii=False))
    dataset.save(job.output["dataset"])
    write_table(job.output["samples"], sheet_table(dataset.samples))
    write_json(job.output["facts"], facts)

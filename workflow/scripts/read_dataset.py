"""Read a dataset, and say what it holds."""

import json
from typing import Any

from _job import run
from kvote.files import write_json
from kvote.prepare.survey import survey
from kvote.read.load import read_dataset
from kvote.read.store import save_dataset
from kvote.tables import write_table


def main(job: Any) -> None:
    settings = dict(job.params.settings)
    expression = settings.pop("expression")
    dataset = read_dataset(job.input.get("download") or expression, **settings)
    facts = survey(dataset, job.params.survey)
    print(json.dumps(facts, indent=2, ensure_ascii=False))
    save_dataset(job.output.dataset, dataset)
    sheet = dataset.samples.rename(columns={"sample": "sample (sheet)"})
    write_table(job.output.samples, sheet.reset_index(names="sample"))
    write_json(job.output.facts, facts)


run(main)

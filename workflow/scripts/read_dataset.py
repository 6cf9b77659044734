"""Read a dataset, and say what it holds."""

import json
from typing import Any

from kvote.files import write_json
from kvote.prepare.survey import survey
from kvote.read.load import read_dataset
from kvote.tables import sheet_table, write_table

snakemake: Any

source = dict(snakemake.params.source)
dataset = read_dataset(source.pop("expression"), **source)
facts = survey(dataset, snakemake.params.scale)
print(json.dumps(facts, indent=2, ensure_ascii=False))
dataset.save(snakemake.output.dataset)
write_table(snakemake.output.samples, sheet_table(dataset.samples))
write_json(snakemake.output.facts, facts)

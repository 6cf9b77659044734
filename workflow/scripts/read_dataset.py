"""Read a dataset, and say what it holds."""

import json
from typing import Any

from kvote.files import write_json
from kvote.prepare.merge import read_cohorts
from kvote.prepare.survey import survey
from kvote.tables import sheet_table, write_table

snakemake: Any

dataset = read_cohorts(scale=snakemake.params.scale, **snakemake.params.source)
facts = survey(dataset, snakemake.params.scale)
print(json.dumps(facts, indent=2, ensure_ascii=False))
dataset.save(snakemake.output.dataset)
write_table(snakemake.output.samples, sheet_table(dataset.samples))
write_json(snakemake.output.facts, facts)

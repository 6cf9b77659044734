"""Look for the clusters in another cohort."""

from pathlib import Path
from typing import Any

from kvote.model.fitted import load_model
from kvote.model.validate import validate_file
from kvote.outputs import Decision, Explanation, tables_of
from kvote.settings.study import Cohort
from kvote.store import load_stage, save_stage
from kvote.tables import write_tables

snakemake: Any

files, cohort = snakemake.input, Cohort(**snakemake.params.cohort)
headline = load_stage(files.decision, Decision).choice.best_k
heatmap = load_stage(files.explanation, Explanation).by_level[headline].marker_expression
found = validate_file(load_model(files.model), snakemake.wildcards.cohort, cohort, heatmap)
print(found.answer)
save_stage(snakemake.output.validation, found)
write_tables(Path(snakemake.output.tables[0]).parent, tables_of(found))

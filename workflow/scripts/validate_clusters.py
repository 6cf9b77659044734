"""Look for the clusters in another cohort."""

from pathlib import Path
from typing import Any

from kvote.model.fitted import load_model
from kvote.model.validate import validate_in_study
from kvote.outputs import Explanation
from kvote.settings.study import Cohort, Study
from kvote.store import load_stage, save_stage
from kvote.tables import write_tables

snakemake: Any

files, params = snakemake.input, snakemake.params
explanation = load_stage(files.explanation, Explanation)
cohort, study = Cohort(**params.cohort), Study(**params.study)
found = validate_in_study(load_model(files.model), cohort, study, explanation, None)
print(found.answer)
save_stage(snakemake.output.validation, found)
Path(snakemake.output.levels).mkdir(exist_ok=True)
write_tables(Path(snakemake.output.levels).parent, found.tables)

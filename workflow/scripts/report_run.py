"""Draw one run's figures, and write its page, its workbook and its summary."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from kvote.files import write_json
from kvote.report.page import write_report
from kvote.results import Results
from kvote.store import load_stage

snakemake: Any

results = load_stage(snakemake.input.results, Results)
results = replace(results, setup=replace(results.setup, study=snakemake.params.study))
write_report(Path(snakemake.output.page).parent, results)
write_json(snakemake.output.summary, results.summary)

"""Write the page that links every result."""

from pathlib import Path
from typing import Any

from kvote.report.index import write_index

snakemake: Any

params = snakemake.params
write_index(Path(snakemake.output.page).parent, params.datasets, papers=params.papers)

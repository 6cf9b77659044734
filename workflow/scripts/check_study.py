"""Check the columns and gene sets that a dataset names, before the long work starts."""

from typing import Any

from kvote.explain.clinical import study_columns
from kvote.explain.gene_sets import read_gene_sets
from kvote.settings.study import Study
from kvote.tables import read_table

snakemake: Any

study = Study(**snakemake.params.study)
print(study_columns(read_table(snakemake.input.samples, text=True).set_index("sample"), study))
read_gene_sets(study.gene_sets)

"""Find the gene programs that recur in two halves of the samples."""

from typing import Any

from kvote.geometry.embedding import Embedding
from kvote.geometry.programs import find_programs
from kvote.store import load_stage, save_stage

snakemake: Any

programs = find_programs(load_stage(snakemake.input.embedding, Embedding), snakemake.params.most)
print(f"Programs that recur: {len(programs.ids)}.")
save_stage(snakemake.output.programs, programs)

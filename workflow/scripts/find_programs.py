"""Find the gene programs that recur in two halves of the samples."""

from typing import Any

from kvote.geometry.embedding import Embedding
from kvote.geometry.programs import find_programs
from kvote.prepare.pipeline import Preparation
from kvote.store import load_stage, save_stage

snakemake: Any

embedding = load_stage(snakemake.input.embedding, Embedding)
measured = load_stage(snakemake.input.preparation, Preparation).layer.cleaned.values
programs = find_programs(embedding, measured, snakemake.params.most)
print(f"Programs that recur: {len(programs.ids)}.")
save_stage(snakemake.output.programs, programs)

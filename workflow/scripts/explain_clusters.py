"""Find what the clusters of each level mean."""

from typing import Any

from kvote.explain.explanation import explain
from kvote.geometry.embedding import Embedding
from kvote.geometry.programs import Programs
from kvote.outputs import Decision, ScoredGrid
from kvote.prepare.pipeline import Preparation
from kvote.settings.protocol import Protocol
from kvote.settings.study import Study
from kvote.store import load_stage, save_stage
from kvote.tables import read_table

snakemake: Any

files = snakemake.input
explanation = explain(
    read_table(files.samples, text=True).set_index("sample"),
    load_stage(files.preparation, Preparation),
    load_stage(files.embedding, Embedding),
    load_stage(files.programs, Programs),
    load_stage(files.scores, ScoredGrid),
    load_stage(files.decision, Decision),
    Study(**snakemake.params.study),
    Protocol(**snakemake.params.protocol),
)
save_stage(snakemake.output.explanation, explanation)

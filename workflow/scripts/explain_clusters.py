"""Find what the clusters of each level mean."""

from typing import Any

from kvote.choose.layers import Further, Fusion
from kvote.explain.explanation import explain
from kvote.geometry.embedding import Embedding
from kvote.geometry.programs import Programs
from kvote.outputs import Decision, ScoredGrid
from kvote.prepare.pipeline import Preparation
from kvote.settings.protocol import Protocol
from kvote.settings.study import Study
from kvote.store import load_stage, load_stages, save_stage
from kvote.tables import read_table

snakemake: Any

files = snakemake.input
further = load_stages(snakemake.params.layers, files.layers, Further)
fused = load_stage(files.fusion, Fusion).embedding if files.fusion else None
explanation = explain(
    read_table(files.samples, text=True).set_index("sample"),
    load_stage(files.preparation, Preparation),
    fused or load_stage(files.embedding, Embedding),
    load_stage(files.programs, Programs),
    load_stage(files.scores, ScoredGrid),
    load_stage(files.decision, Decision),
    Study(**snakemake.params.study),
    Protocol(**snakemake.params.protocol),
    {name: layer.preparation.layer for name, layer in further.items()},
)
save_stage(snakemake.output.explanation, explanation)

"""Count the votes, test the split, and give each sample its cluster."""

from typing import Any

from kvote.choose.decide import decide
from kvote.choose.layers import Further, Fusion
from kvote.cluster.grid import Cell
from kvote.geometry.embedding import Embedding
from kvote.indices.scores import all_scores
from kvote.outputs import ScoredGrid
from kvote.prepare.pipeline import Preparation
from kvote.settings.protocol import Protocol
from kvote.store import load_stage, load_stages, save_stage
from kvote.tables import read_table

snakemake: Any

files = snakemake.input
others = {path: read_table(path) for path in files.voters}
decision = decide(
    load_stage(files.preparation, Preparation),
    load_stage(files.embedding, Embedding),
    [cell for block in files.blocks for cell in load_stage(block, list[Cell])],
    all_scores(load_stage(files.scores, ScoredGrid).indices, others),
    Protocol(**snakemake.params.protocol),
    load_stages(snakemake.params.layers, files.layers, Further),
    load_stage(files.fusion, Fusion) if files.fusion else None,
)
print(decision.choice.answer)
save_stage(snakemake.output.decision, decision)

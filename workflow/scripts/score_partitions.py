"""Score every partition of the grid."""

from typing import Any

from kvote.cluster.grid import Cell
from kvote.geometry.embedding import Embedding
from kvote.indices.scores import score_grid
from kvote.settings.protocol import Protocol
from kvote.store import load_stage, save_stage

snakemake: Any

cells = [cell for block in snakemake.input.blocks for cell in load_stage(block, list[Cell])]
embedding, settings = (
    load_stage(snakemake.input.embedding, Embedding),
    Protocol(**snakemake.params.protocol),
)
save_stage(snakemake.output.scores, score_grid(embedding, cells, settings.ks, settings.criteria))

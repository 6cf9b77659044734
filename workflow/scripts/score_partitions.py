"""Score every partition of the grid."""

from typing import Any

from kvote.cluster.grid import grid_cells
from kvote.geometry.embedding import Embedding
from kvote.indices.scores import score_grid
from kvote.store import load_stage, save_stage
from kvote.tables import read_table

snakemake: Any

cells = [cell for block in snakemake.input.blocks for cell in grid_cells(read_table(block))]
embedding = load_stage(snakemake.input.embedding, Embedding)
save_stage(snakemake.output.cells, cells)
save_stage(snakemake.output.scores, score_grid(embedding, cells, snakemake.params.criteria))

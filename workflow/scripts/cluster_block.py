"""Run one algorithm at each k of a block."""

from typing import Any

from kvote.cluster.candidates import fit_candidates
from kvote.cluster.grid import grid_table
from kvote.geometry.embedding import Embedding
from kvote.settings.protocol import Protocol
from kvote.store import load_stage, save_stage
from kvote.tables import write_table

snakemake: Any

embedding, params = load_stage(snakemake.input.embedding, Embedding), snakemake.params
algorithms, settings = [snakemake.wildcards.algorithm], Protocol(**params.protocol)
cells = fit_candidates(embedding.geometry, algorithms, params.ks, params.seed, settings)
save_stage(snakemake.output.cells, cells)
cells = [cell for cell in cells if not cell.view]
for cell in cells:
    print(f"k = {cell.k}: {cell.status} {cell.note}".strip())
write_table(snakemake.output.block, grid_table(cells, embedding.samples))

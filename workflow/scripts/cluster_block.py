"""Run one algorithm at each k of a block."""

from typing import Any

from kvote.cluster.grid import fit_grid, grid_table
from kvote.geometry.embedding import Embedding
from kvote.settings.protocol import Clustering
from kvote.store import load_stage
from kvote.tables import write_table

snakemake: Any

embedding, params = load_stage(snakemake.input.embedding, Embedding), snakemake.params
algorithms, settings = [snakemake.wildcards.algorithm], Clustering(**params.protocol)
cells = fit_grid(embedding.geometry, algorithms, params.ks, params.seed, settings)
for cell in cells:
    print(f"k = {cell.k}: {cell.status} {cell.note}".strip())
write_table(snakemake.output.block, grid_table(cells, embedding.samples))

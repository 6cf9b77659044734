"""Repeat a paper's protocol over many seeds."""

from typing import Any

from kvote.geometry.embedding import Embedding
from kvote.papers.sweep import sweep
from kvote.settings.protocol import Protocol
from kvote.store import load_stage
from kvote.tables import write_table

snakemake: Any

geometry, params = load_stage(snakemake.input.embedding, Embedding).geometry, snakemake.params
seeds = range(params.seed, params.seed + params.seeds)
for name, table in sweep(geometry, seeds, Protocol(**params.protocol)).items():
    write_table(snakemake.output[name], table)

"""Measure how stable one algorithm's clusters are."""

from pathlib import Path
from typing import Any

from kvote.choose.resampling import consensus_tables
from kvote.geometry.embedding import Embedding
from kvote.settings.protocol import Protocol
from kvote.store import load_stage
from kvote.tables import write_tables

snakemake: Any

embedding, params = load_stage(snakemake.input.embedding, Embedding), snakemake.params
settings = Protocol(**params.protocol, extra_indices=params.extra_indices)
tables = consensus_tables(embedding, snakemake.wildcards.algorithm, params.seed, settings)
write_tables(Path(snakemake.output.tables[0]).parents[2], tables)

"""Compute one algorithm's gap statistic."""

from typing import Any

from kvote.choose.gap_statistic import gap_scores
from kvote.geometry.embedding import Embedding
from kvote.settings.protocol import Protocol
from kvote.store import load_stage
from kvote.tables import write_table

snakemake: Any

geometry, params = load_stage(snakemake.input.embedding, Embedding).geometry, snakemake.params
scores = gap_scores(
    geometry, snakemake.wildcards.algorithm, params.seed, Protocol(**params.protocol)
)
write_table(snakemake.output.scores, scores)

"""Weigh the layers, and cluster them together."""

from typing import Any

from kvote.choose.layers import Further, fuse_layers
from kvote.geometry.embedding import LEAD_LAYER, Embedding
from kvote.settings.protocol import Protocol
from kvote.store import load_stage, load_stages, save_stage

snakemake: Any

files, params = snakemake.input, snakemake.params
lead, further = (
    load_stage(files.embedding, Embedding),
    load_stages(params.layers, files.layers, Further),
)
fusion = fuse_layers(LEAD_LAYER, lead, further, params.seed, Protocol(**params.protocol))
print(fusion.weights)
save_stage(snakemake.output.fusion, fusion)

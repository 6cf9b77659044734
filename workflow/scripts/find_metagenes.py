"""Give each gene's share of the NMF metagene of each cluster."""

from pathlib import Path
from typing import Any

from kvote.explain.explanation import metagene_tables
from kvote.outputs import Decision
from kvote.prepare.pipeline import Preparation
from kvote.store import load_stage
from kvote.tables import write_tables

snakemake: Any

layer = load_stage(snakemake.input.preparation, Preparation).layer
folder = Path(snakemake.output.folder)
folder.mkdir(exist_ok=True)
write_tables(folder.parent, metagene_tables(layer, load_stage(snakemake.input.decision, Decision)))

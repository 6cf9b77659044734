"""Prepare a further layer for a run's samples, and cluster it alone."""

from typing import Any

from kvote.choose.layers import cluster_further
from kvote.errors import errors_in
from kvote.prepare.further import prepare_further
from kvote.prepare.pipeline import Preparation
from kvote.read.dataset import Dataset
from kvote.settings.protocol import Protocol
from kvote.settings.study import Design
from kvote.store import load_stage, save_stage
from kvote.tables import read_table

snakemake: Any

files, params = snakemake.input, snakemake.params
design, settings = Design(**params.design), Protocol(**params.protocol)
sheet = read_table(files.samples, text=True).set_index("sample")
samples = load_stage(files.preparation, Preparation).samples
with errors_in(f"`layers.{snakemake.wildcards.layer}`"):
    preparation = prepare_further(Dataset.load(files.dataset), design, sheet, samples, settings)
    print(*preparation.facts["steps"], *preparation.facts["warnings"], sep="\n")
    save_stage(snakemake.output.layer, cluster_further(preparation, params.seed, settings))

"""Prepare a further layer for a run's samples, and cluster it alone."""

from typing import Any

from kvote.choose.layers import cluster_further
from kvote.errors import errors_in
from kvote.prepare.further import prepare_further
from kvote.prepare.pipeline import Preparation
from kvote.read.dataset import Dataset
from kvote.settings.protocol import Protocol
from kvote.store import load_stage, save_stage
from kvote.tables import read_table

snakemake: Any

files, params = snakemake.input, snakemake.params
ids, settings = read_table(files.samples)["sample"].tolist(), Protocol(**params.protocol)
samples = load_stage(files.preparation, Preparation).samples
with errors_in(f"`layers.{snakemake.wildcards.layer}`"):
    preparation = prepare_further(Dataset.load(files.dataset), params.scale, ids, samples, settings)
    print(*preparation.facts["steps"], *preparation.facts["warnings"], sep="\n")
    save_stage(snakemake.output.layer, cluster_further(preparation, params.seed, settings))

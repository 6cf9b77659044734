"""Prepare a dataset as one protocol asks, and embed its samples."""

from typing import Any

from kvote.errors import errors_in
from kvote.geometry.embedding import embed
from kvote.prepare.pipeline import prepare
from kvote.read.dataset import Dataset
from kvote.settings.protocol import Preparing
from kvote.settings.study import Study
from kvote.store import save_stage

snakemake: Any

dataset, settings = Dataset.load(snakemake.input.dataset), Preparing(**snakemake.params.protocol)
with errors_in(dataset.source["file"]):
    preparation = prepare(dataset, Study(**snakemake.params.study), settings)
del dataset  # to free its memory
print(*preparation.facts["steps"], *preparation.facts["warnings"], sep="\n")
save_stage(snakemake.output.preparation, preparation)
save_stage(snakemake.output.embedding, embed(preparation, settings).shared(snakemake.params.graph))

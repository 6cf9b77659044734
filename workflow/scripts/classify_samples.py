"""Assign new samples to the clusters of each level."""

from typing import Any

from kvote.model.classify import classify_samples
from kvote.model.fitted import load_model
from kvote.model.matching import read_new_samples
from kvote.prepare.samples import subset_rows
from kvote.read.dataset import Dataset
from kvote.settings.protocol import NewSamples
from kvote.store import save_stage
from kvote.tables import write_table

snakemake: Any

model, new = load_model(snakemake.input.model), NewSamples(**snakemake.params.new_samples)
if new.expression:
    dataset = read_new_samples(model, new.expression, samples=new.samples)
else:
    dataset = Dataset.load(snakemake.input.dataset)
rows, ks = subset_rows(dataset, new.subset), [len(level.names) for level in model.levels]
calls = {k: classify_samples(model, dataset, rows, k) for k in ks}
save_stage(snakemake.output.levels, calls)
write_table(snakemake.output.headline, calls[model.k])

"""Assign new samples to the clusters of each level."""

from typing import Any

from kvote.model.classify import classify_level
from kvote.model.cohort import NewCohort
from kvote.model.fitted import load_model
from kvote.model.matching import match_to_model, read_new_samples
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
cohort = NewCohort(model, match_to_model(model, dataset, subset_rows(dataset, new.subset)))
calls = {len(level.names): classify_level(cohort, level) for level in model.levels}
save_stage(snakemake.output.levels, calls)
write_table(snakemake.output.headline, calls[model.k])

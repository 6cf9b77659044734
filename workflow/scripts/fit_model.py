"""Fit and save what is needed to assign new samples."""

from typing import Any

from kvote.choose.layers import Further
from kvote.geometry.programs import Programs
from kvote.model.training import fit_model
from kvote.outputs import Decision, Explanation
from kvote.prepare.pipeline import Preparation
from kvote.settings.protocol import Protocol
from kvote.store import load_stage, load_stages

snakemake: Any

further = load_stages(snakemake.params.layers, snakemake.input.layers, Further)
model = fit_model(
    load_stage(snakemake.input.preparation, Preparation).layer,
    load_stage(snakemake.input.programs, Programs),
    load_stage(snakemake.input.decision, Decision),
    load_stage(snakemake.input.explanation, Explanation),
    Protocol(**snakemake.params.protocol),
    {name: layer.preparation.layer for name, layer in further.items()},
)
model.save(snakemake.output.model)

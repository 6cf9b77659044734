"""What a dataset holds and what cleaning does to it, for input.json and `kvote inspect`."""

from typing import Any

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Texts
from kvote.errors import InputError, errors_in
from kvote.prepare.assay import UnclearScale, gene_subsample, mixed_scales, recognise
from kvote.prepare.clean import clean, working_copy
from kvote.prepare.provenance import Provenance
from kvote.prepare.samples import SampleStatistics
from kvote.read.dataset import Dataset
from kvote.settings.protocol import Preparing
from kvote.settings.study import Scale
from kvote.words import listed

MIN_SAMPLES = 4  # two clusters of two


def survey(dataset: Dataset, scale: Scale) -> dict[str, Any]:
    """Describe the default cleaning of all the samples, before any protocol's own choices."""
    expression, scale = dataset.expression, dataset.source.get("merged_scale", scale)
    raw, settings, provenance = expression.to_numpy(), Preparing.model_construct(), Provenance()
    samples, genes = (ids.to_numpy(dtype=str) for ids in expression.axes)
    rows, columns = map(np.arange, raw.shape)
    with errors_in(dataset.source["file"]):
        require_min_samples(len(raw))
        subsample, hint = gene_subsample(raw, columns), dataset.source.get("assay")
        extremes = SampleStatistics.of(raw).extremes
        try:
            assay = recognise(subsample, extremes, scale, hint, settings)
        except UnclearScale as error:  # a protocol that leaves the values as they are can still run
            provenance.steps.append(f"A run will stop, because {error}")
            assay = recognise(gene_subsample(raw, columns), extremes, "log", hint, settings)
        if scale == "auto" and (mixed := mixed_scales(subsample, samples)):
            provenance.steps.append(f"A run on all of them will stop, because {mixed}")
        values = working_copy(raw, rows, columns, settings)
        every = np.ones(len(genes), dtype=bool)
        cleaned = clean(values, genes, every, ~every, pd.DataFrame(), assay, settings, provenance)
    note_identical(cleaned.values, samples, provenance)
    outcome = {"n_usable_genes": len(cleaned.columns), "steps": provenance.steps}
    return dataset.describe() | provenance.facts | outcome


def require_min_samples(n_samples: int) -> None:
    if n_samples < MIN_SAMPLES:
        raise InputError(
            f"too few samples: {n_samples} usable, and clustering needs at least {MIN_SAMPLES}. "
            "Add samples that have values, or check `orientation` and `subset`."
        )


def note_identical(values: Floats, samples: Texts, provenance: Provenance) -> None:
    groups: dict[int, list[str]] = {}
    for sample, row in zip(samples.tolist(), values, strict=True):
        groups.setdefault(hash(row.astype(np.float32).tobytes()), []).append(sample)
    identical = sorted(sorted(group) for group in groups.values() if len(group) > 1)
    provenance.facts["identical_samples"] = identical
    if identical:
        names = listed((listed(group, 5).replace(", ", " = ") for group in identical), 3)
        provenance.steps.append(f"Identical samples were all kept: {names}.")

"""Prepare a further layer, such as methylation, for the samples that the lead layer decided."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from kvote.errors import InputError, listing
from kvote.prepare.pipeline import Preparation, Samples, prepare
from kvote.prepare.survey import MIN_SAMPLES
from kvote.read.dataset import Dataset
from kvote.read.names import match_ids, match_parts
from kvote.settings.protocol import Preparing
from kvote.settings.study import Design, Study

# Each assay of one TCGA sample has its own aliquot, after the sample's two digits.
TCGA_SAMPLE = re.compile(r"(?i)(TCGA[\W_]\w\w[\W_]\w{4}[\W_]\d\d)[A-Z].*")


def prepare_further(
    dataset: Dataset, design: Design, sheet: pd.DataFrame, samples: Samples, settings: Preparing
) -> Preparation:
    """The layer's samples take the lead's ids. Those that only it has keep their own.

    `design` has the layer's `scale`, and the study's batches and subjects, which `sheet` gives for
    every sample of the lead's file. Under `subset` or `labels`, only the lead's samples count.
    """
    lead_ids = sheet.index.tolist()
    theirs = dataset.expression.index.tolist()
    pairs = match_samples(lead_ids, theirs)
    kept = {sample: pairs[sample] for sample in samples.ids.tolist() if sample in pairs}
    if len(kept) < MIN_SAMPLES:
        raise InputError(
            f"it shares {len(kept)} samples with the lead layer, and needs {MIN_SAMPLES}. It has "
            f"ids such as {listing(theirs, 3)}, and the lead {listing(lead_ids, 3)}. Use the same "
            "ids, or check its `orientation`."
        )
    if not settings.subset and not settings.labels:
        known = {*map(_sample_of, pairs.values()), *lead_ids}
        kept |= {sample: sample for sample in theirs if _sample_of(sample) not in known}
    expression = dataset.expression.loc[list(kept.values())].set_axis(list(kept))
    matched = replace(dataset, expression=expression, samples=sheet.reindex(expression.index))
    shared = settings.model_dump(include={"sex_genes", "pairwise_samples", "remove_batch"})
    study, own = Study(**design.model_dump()), Preparing(outliers=False, **shared)
    preparation = prepare(matched, study, own)
    if preparation.layer.recipe.scale == "calls" and (design.batch or design.adjust):
        # Calls must stay whole, for their exact tests.
        return prepare(matched, study, own.model_copy(update={"remove_batch": False}))
    return preparation


def match_samples(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str]:
    """Their id for each of ours that has one, in the ways that a sample sheet is matched."""
    direct = match_ids(ours, theirs)
    by_sample = {_sample_of(sample): sample for sample in sorted(theirs, reverse=True)}
    shortened = [*map(_sample_of, ours)]
    loose = max(match_ids(shortened, by_sample), match_parts(shortened, by_sample), key=len)
    pairs = zip(ours, shortened, strict=True)
    found = {sample: by_sample[loose[short][0]] for sample, short in pairs if short in loose}
    exact = {sample: other for sample, (other, _) in direct.items()}
    return exact if len(exact) >= len(found) else found | exact


def _sample_of(name: str) -> str:
    return TCGA_SAMPLE.sub(r"\1", name)

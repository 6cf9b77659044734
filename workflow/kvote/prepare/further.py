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

# A TCGA barcode: the patient, then any two digits for the kind of sample, then its aliquot.
TCGA = re.compile(r"(?i)TCGA[\W_](\w\w)[\W_](\w{4})(?:[\W_](\d\d)(?:[A-Z].*)?)?")
FIRST_NORMAL = "10"  # lower kinds are tumours, and 01 is the primary one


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
        kept |= {sample: sample for sample in _only_theirs(lead_ids, theirs, pairs)}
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
    """Their id for each of ours that has one, in the ways that a sample sheet is matched.

    TCGA barcodes match by patient and kind of sample. A patient's id stands for the tumour.
    """
    plain, others = ([name for name in ids if not _barcode(name)] for ids in (ours, theirs))
    ways = [match_ids(ours, theirs), match_parts(plain, theirs), match_parts(ours, others)]
    pairs = {sample: other for sample, (other, _) in max(ways, key=len).items()}
    by_patient: dict[str, dict[str, str]] = {}
    for name in sorted(theirs):
        if code := _barcode(name):
            by_patient.setdefault(code[0], {}).setdefault(code[1], name)
    for sample in ours:
        if sample not in pairs and (code := _barcode(sample)):
            kinds = by_patient.get(code[0], {})
            fitting = [kind for kind in kinds if _same_kind(kind, code[1])]
            if fitting:  # the very same kind if there is one, or else the primary tumour first
                pairs[sample] = kinds[code[1] if code[1] in fitting else min(fitting)]
    return pairs


def _only_theirs(ours: Sequence[str], theirs: Sequence[str], pairs: dict[str, str]) -> list[str]:
    """Their other samples. Of TCGA barcodes, one for each new sample of a kind that ours have."""
    codes = [*filter(None, map(_barcode, ours))]
    kinds, matched = {kind for _, kind in codes}, set(pairs.values())

    def key(name: str) -> object:
        code = _barcode(name)
        return name if not code else code if all(kinds) else code[0]

    known, new = {*map(key, [*ours, *matched])}, dict[object, str]()
    for name in sorted(theirs):
        code = _barcode(name)
        is_wanted = not (code and kinds) or any(_same_kind(code[1], kind) for kind in kinds)
        if is_wanted and key(name) not in known:
            new.setdefault(key(name), name)
    return list(new.values())


def _barcode(name: str) -> tuple[str, str] | None:
    """The patient, and the kind of sample or else an empty text."""
    found = TCGA.fullmatch(name)
    return (f"{found[1]}-{found[2]}".upper(), found[3] or "") if found else None


def _same_kind(one: str, other: str) -> bool:
    """Whether two kinds of sample are equal, or one is unstated and the other is a tumour."""
    return one == other or (not (one and other) and max(one, other) < FIRST_NORMAL)

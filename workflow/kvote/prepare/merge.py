"""Several cohorts as one dataset, each first prepared on its own terms."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from kvote.errors import InputError, errors_in, listing
from kvote.genes.identity import resolve
from kvote.prepare.pipeline import prepare
from kvote.read.dataset import Dataset
from kvote.read.load import add_sheets, read_dataset
from kvote.settings.base import as_list
from kvote.settings.protocol import Preparing
from kvote.settings.reading import Reading
from kvote.settings.study import COHORT, Scale, Study

ABSOLUTE_SCALES = ("beta", "calls")  # which mean the same in every cohort
MIN_SHARED = 0.1  # of the smallest cohort's genes


def read_cohorts(expression: Any, scale: Scale, samples: Any = None, **reading: Any) -> Dataset:
    """Read one matrix, or merge several. Each sheet may describe any of their samples."""
    if len(paths := as_list(expression)) == 1:
        return read_dataset(paths[0], samples, **reading)
    names = [PurePath(path).name for path in paths]
    names = names if len(set(names)) == len(names) else list(map(str, range(1, len(paths) + 1)))
    cohorts = {name: read_dataset(path, **reading) for name, path in zip(names, paths, strict=True)}
    merged = merge_cohorts(cohorts, scale)
    origins = merged.samples.pop(COHORT)
    add_sheets(merged, as_list(samples or []), Reading.checked(reading))
    return with_origins(merged, origins)


def with_origins(merged: Dataset, origins: pd.Series) -> Dataset:
    """Put back the column of cohorts, beside any of that name that a sheet brought."""
    clashes = {name: f"{name} (sheet)" for name in merged.samples if name.lower() == COHORT}
    merged.samples = merged.samples.rename(columns=clashes).assign(**{COHORT: origins})
    return merged


def merge_cohorts(cohorts: Mapping[str, Dataset], scale: Scale) -> Dataset:
    """The genes that all share, logged, under the first cohort's ids and in its dynamic range."""
    settings = Preparing(genes="all", outliers=False, sample_scaling="none", sex_genes="keep")
    frames: dict[str, pd.DataFrame] = {}
    notes, scales = [], set()
    for name, dataset in cohorts.items():
        with errors_in(name):
            preparation = prepare(dataset, Study(scale=scale), settings)
        cleaned = preparation.layer.cleaned
        scales.add(preparation.layer.recipe.scale)
        notes += [
            f"{name}: {note}"
            for note in [
                *dataset.notes,
                *preparation.facts["steps"][:1],
                *preparation.samples.warnings,
            ]
        ]
        if not frames:
            first = cleaned
            wanted = np.where(first.symbols == "", first.genes, first.symbols).tolist()
        names = cleaned.genes.tolist(), cleaned.symbols.tolist()
        matches = (resolve(keys, *names) for keys in (first.genes.tolist(), wanted))
        places = max(matches, key=lambda found: sum(map(bool, found)))
        values = {
            gene: cleaned.values[:, found].mean(axis=1)
            for gene, found in enumerate(places)
            if found
        }
        frame = pd.DataFrame(values, cleaned.samples, dtype=float)
        frames[name] = frame.loc[dataset.samples.index.intersection(frame.index, sort=False)]
        if len(values) < MIN_SHARED * min(len(first.genes), len(cleaned.genes)):
            raise InputError(
                f"{name} shares only {len(values):,} genes with {next(iter(cohorts))}. They "
                f"have ids such as {listing(cleaned.genes[:3])} and {listing(first.genes[:3])}. "
                "Use the same ids, or give symbols with `annotation`."
            )
    if len(scales) > 1 and not scales.isdisjoint(ABSOLUTE_SCALES):
        raise InputError(
            f"the cohorts are of different assays ({listing(sorted(scales))}). Give them as "
            f"`layers`."
        )
    common = next(iter(scales.intersection(ABSOLUTE_SCALES)), "log")
    joined = pd.concat(frames, join="inner")
    if common == "log":
        spreads = joined.groupby(level=0, sort=False).std().median(axis=1).clip(lower=1e-12)
        joined = joined.mul(spreads.iloc[0] / spreads, axis=0, level=0)
    origins, ids = (joined.index.get_level_values(level) for level in (0, 1))
    if ids.has_duplicates:
        raise InputError(
            f"several cohorts have the samples {listing(ids[ids.duplicated()])}. Give each sample "
            "its own id; or, if these are further measurements of the same samples, use `layers`."
        )
    merged = Dataset.from_frame(pd.DataFrame(joined.to_numpy(), ids, first.genes[joined.columns]))
    merged.genes["symbol"] = first.symbols[joined.columns].astype(object)
    merged.genes["description"] = first.descriptions[joined.columns].astype(object)
    merged.samples = pd.concat(dataset.samples for dataset in cohorts.values()).loc[ids]
    notes.append(
        f"{len(cohorts)} cohorts were joined on the {joined.shape[1]:,} genes that they share."
    )
    merged.notes += notes
    merged.source |= {"file": ", ".join(cohorts), "format": "merged", "merged_scale": common}
    return with_origins(merged, pd.Series(origins, ids, object))

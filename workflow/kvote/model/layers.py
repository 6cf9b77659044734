"""Classify samples by whichever of a model's layers they have."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from kvote.model.align import align
from kvote.model.classify import UNASSIGNED, calls_table, classify_level, needs_aligning
from kvote.model.cohort import NewCohort
from kvote.model.fitted import Level
from kvote.prepare.further import match_samples


def classify_layers(cohorts: Mapping[str, NewCohort], k: int | None) -> pd.DataFrame:
    """Add up the layers' evidence. A sample is unassigned if every layer that it has says so."""
    levels = {name: cohort.model.level(k) for name, cohort in cohorts.items()}
    calls = {name: classify_level(cohort, levels[name]) for name, cohort in cohorts.items()}
    first, *others = cohorts
    if not others or not levels[first].signature:
        return calls[first]
    ids, tables, squares = calls[first]["sample"].tolist(), [], []
    for name, cohort in cohorts.items():
        renamed = {
            own: id for id, own in match_samples(ids, calls[name]["sample"].tolist()).items()
        }
        tables.append(calls[name].set_index("sample").rename(renamed))
        squares.append(_squared_distances(cohort, levels[name]).rename(renamed))
    table = pd.concat(tables)
    by_sample = table.assign(is_assigned=table["cluster"] != UNASSIGNED).groupby(
        level=0, sort=False
    )
    total = pd.concat(squares).groupby(level=0).sum().reindex(by_sample.size().index)
    nearest = total.dropna().idxmin(axis=1).reindex(total.index) + 1
    best, second = np.sort(total.to_numpy())[:, :2].T
    is_assigned = by_sample["is_assigned"].any() & nearest.notna()
    combined = {
        "cluster": nearest.where(is_assigned),
        "confidence": np.where(is_assigned, 1 - best / second.clip(1e-300), 0),
        "nearest": nearest,
        "distance": by_sample["distance"].mean(),
        "genes": by_sample["genes"].sum(),
        "note": by_sample["note"].first().mask(is_assigned, ""),
        "p_value": (by_sample["p_value"].min() * by_sample.size()).clip(upper=1),
    }
    return calls_table(pd.DataFrame(combined), levels[first].names)


def _squared_distances(cohort: NewCohort, level: Level) -> pd.DataFrame:
    """Usable samples x clusters, along the axes between the clusters, in their own deviations."""
    if needs_aligning(cohort):
        signature, markers = cohort.markers(level)
        placed = align(signature, markers.to_numpy()).placed if signature else None
        ids = markers.index
    else:
        signature, ids = level.signature, cohort.dataset.expression.index[cohort.is_usable]
        placed = (
            np.nan_to_num(cohort.marker_values(signature)[cohort.is_usable] - signature.baseline)
            if signature
            else None
        )
    if signature is None or placed is None:
        return pd.DataFrame(columns=range(len(level.names)), dtype=float)
    offsets = (placed @ signature.axes)[:, None] - signature.patterns @ signature.axes
    return pd.DataFrame((offsets**2).sum(axis=2) / signature.within**2, ids)

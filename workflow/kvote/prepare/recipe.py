"""A fitted preparation, which can be saved and applied to new samples one at a time."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Ints, Texts
from kvote.prepare.batch import remove_batch
from kvote.prepare.normalise import Normalisation
from kvote.prepare.repeats import average_repeats
from kvote.prepare.transform import Transform


@dataclass(frozen=True)
class Recipe:
    scale: str
    transform: Transform
    counted_genes: Texts  # those of the transform's `typical_counts`
    average_repeats: bool
    genes: Texts  # the chosen genes; the arrays below have one entry for each
    fill: Floats
    batch_column: str | None
    batch_shifts: dict[str, Floats]
    normalisation: Normalisation

    def align(self, raw: Floats, genes: Texts) -> Floats:
        """Transform new samples, and match their genes by id. What is absent is NaN."""
        values = np.where(np.isfinite(raw), raw, np.nan)
        transform = self.transform
        if transform.typical_counts is not None:
            found = match_genes(genes, self.counted_genes)
            values[:, found < 0] = np.nan
            typical = np.where(found < 0, 0, transform.typical_counts[found])
            transform = replace(transform, typical_counts=typical)
        transform.apply(values)
        if self.average_repeats:
            keep = ~average_repeats(values, genes)
            values, genes = values[:, keep], genes[keep]
        found = match_genes(self.genes, genes)
        return np.where(found < 0, np.nan, values[:, found])

    def finish(self, aligned: Floats, batches: Texts | None = None) -> Floats:
        """Remove known batches, fill the gaps and normalise."""
        values = aligned.copy()
        if batches is not None:
            remove_batch(values, batches, self.batch_shifts)
        return self.normalisation.apply(np.where(np.isnan(values), self.fill, values))

    def as_json(self) -> dict[str, Any]:
        return _plain(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Recipe":
        parts = _arrays(saved)
        parts["transform"] = Transform(**parts["transform"])
        parts["normalisation"] = Normalisation(**parts["normalisation"])
        return cls(**parts)


def match_genes(wanted: Texts, present: Texts) -> Ints:
    """Each wanted gene's place among those present, or -1. An id that repeats names no gene."""
    ids = pd.Index(present, dtype=object)
    unique = np.flatnonzero(~ids.duplicated(keep=False))
    return np.append(unique, -1)[ids[unique].get_indexer(wanted)]


def _plain(thing: Any) -> Any:
    if hasattr(thing, "__dataclass_fields__"):
        return _plain(vars(thing))
    if isinstance(thing, dict):
        return {key: _plain(value) for key, value in thing.items()}
    return thing.tolist() if isinstance(thing, np.ndarray) else thing


def _arrays(thing: Any) -> Any:
    if isinstance(thing, dict):
        return {key: _arrays(value) for key, value in thing.items()}
    return np.array(thing) if isinstance(thing, list) else thing

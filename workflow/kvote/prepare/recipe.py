"""A fitted preparation, which can be saved and applied to new samples one at a time."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Ints, Texts
from kvote.prepare.clean import average_repeats, remove_batch
from kvote.prepare.genes import Normalisation
from kvote.prepare.transform import Transform, level_samples, standardise_samples


@dataclass(frozen=True)
class Recipe:
    scale: str
    peaks: Floats  # the lowest and the highest of the training samples' largest values
    transform: Transform
    reference_genes: Texts  # those of the transform's `reference`
    average_repeats: bool
    genes: Texts  # every usable gene, each with an entry in the next arrays
    means: Floats
    variances: Floats
    sample_scaling: str
    batch_column: str | None
    batch_shifts: dict[str, Floats]
    chosen: Ints  # places in `genes`, each with an entry in `normalisation`
    normalisation: Normalisation

    def apply(self, raw: Floats, genes: Texts, batches: Texts | None = None) -> Floats:
        """Prepare samples as the training samples were. What a sample lacks stays NaN."""
        values = self._logged(raw, genes)
        if self.sample_scaling != "none":
            level_samples(values, self.means)
        if batches is not None:
            remove_batch(values, batches, self.batch_shifts)
        gaps = np.isnan(values)
        np.copyto(values, self.means, where=gaps)
        if self.sample_scaling == "standardise":
            standardise_samples(values, gaps, self.means, self.variances)
        values[gaps] = np.nan
        return self.normalisation.apply(values[:, self.chosen])

    def _logged(self, raw: Floats, genes: Texts) -> Floats:
        """Transformed, with a column for each of the recipe's genes, matched by id."""
        values = np.where(np.isfinite(raw), raw, np.nan)
        transform = self.transform
        if transform.reference is not None:
            found = match_genes(genes, self.reference_genes)
            reference = np.where(found < 0, 0, transform.reference[found])
            transform = replace(transform, reference=reference)
        transform.apply(values)
        if self.average_repeats:
            keep = ~average_repeats(values, genes)
            values, genes = values[:, keep], genes[keep]
        found = match_genes(self.genes, genes)
        return np.where(found < 0, np.nan, values.take(found, axis=1))


def match_genes(wanted: Texts, present: Texts) -> Ints:
    """Each wanted gene's place among those present, or -1. An id that repeats names no gene."""
    ids = pd.Index(present, dtype=object)
    unique = np.flatnonzero(~ids.duplicated(keep=False))
    return np.append(unique, -1)[ids[unique].get_indexer(wanted)]

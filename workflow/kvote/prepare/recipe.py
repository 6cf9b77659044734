"""A fitted preparation, which can be saved and applied to new samples one at a time."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from kvote.arrays import Bools, Floats, Ints, Texts
from kvote.prepare.clean import average_repeats
from kvote.prepare.genes import Normalisation
from kvote.prepare.nuisance import Terms
from kvote.prepare.samples import MIN_OBSERVED_FRACTION
from kvote.prepare.transform import Transform, sample_offsets, sample_spreads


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
    chosen: Ints  # indices into `genes`, each with an entry in `normalisation`
    normalisation: Normalisation
    codes: Floats | None = None  # values that stand for missing
    lows: Floats | None = None  # for each gene, the value imputed below the detection limit
    is_low: Bools | None = None  # for each gene, whether missing values are imputed from `lows`
    # Covariates besides the batches: the fields of `Terms`, and terms x genes.
    term_columns: Texts | None = None
    term_levels: Texts | None = None
    term_centres: Floats | None = None
    term_effects: Floats | None = None
    is_background: Bools | None = None  # which genes give a sample's mean and spread, if not all

    @property
    def background(self) -> Bools:
        return np.ones(len(self.genes), bool) if self.is_background is None else self.is_background

    @property
    def centre(self) -> float:
        """The mean of a centred sample."""
        return float(self.means[self.background].mean())

    def apply(
        self,
        raw: Floats,
        genes: Texts,
        batches: Texts | None = None,
        sheet: pd.DataFrame | None = None,
    ) -> Floats:
        """Prepare samples as the training samples were. What a sample lacks stays NaN.

        `batches` are from `batch_names`, and `sheet` holds the samples' other covariates.
        """
        values = self._transformed(raw, genes)
        if self.sample_scaling != "none":
            values -= sample_offsets(values, self.means, self.background)[:, None]
        if self.lows is not None and self.is_low is not None:
            # Do not impute genes that the new data lacks, or nearly empty samples.
            is_missing = np.isnan(values)
            is_measured = (~is_missing).mean(axis=1, keepdims=True) >= MIN_OBSERVED_FRACTION
            is_low = self.is_low & np.isin(self.genes, genes)
            np.copyto(values, self.lows, where=is_missing & is_low & is_measured)
        for name, shift in self.batch_shifts.items():
            values[np.flatnonzero(batches == name)] -= shift
        parts = self.term_columns, self.term_levels, self.term_centres
        if sheet is not None and self.term_effects is not None:
            values -= Terms(*map(np.asarray, parts)).design(sheet) @ self.term_effects
        chosen = values[:, self.chosen]
        if self.sample_scaling == "standardise":
            chosen -= self.centre
            chosen /= sample_spreads(values, self.means, self.variances, self.background)[:, None]
        return self.normalisation.apply(chosen)

    def subset_genes(self, keep: Bools) -> Recipe:
        """Restrict the recipe to the genes in `keep`, which must include the chosen ones."""
        names = "genes", "means", "variances", "lows", "is_low", "term_effects", "is_background"
        per_gene: dict[str, Any] = {
            name: array[..., keep] for name in names if (array := getattr(self, name)) is not None
        }
        transform = self.transform
        keep_reference = pd.Index(self.reference_genes).isin(self.genes[keep])
        if transform.reference is not None:
            transform = replace(transform, reference=transform.reference[keep_reference])
        return replace(
            self,
            **per_gene,
            transform=transform,
            reference_genes=self.reference_genes[keep_reference],
            batch_shifts={name: shift[keep] for name, shift in self.batch_shifts.items()},
            chosen=(keep.cumsum() - 1)[self.chosen],
        )

    def _transformed(self, raw: Floats, genes: Texts) -> Floats:
        """Transform `raw`, and reorder its columns to match the recipe's genes by id."""
        values = np.where(np.isfinite(raw), raw, np.nan)
        if self.codes is not None:
            values[np.isin(values, self.codes)] = np.nan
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
    """The index in `present` of each wanted gene; -1 if its id is absent or repeated."""
    ids = pd.Index(present, dtype=object)
    unique = np.flatnonzero(~ids.duplicated(keep=False))
    return np.append(unique, -1)[ids[unique].get_indexer(wanted)]

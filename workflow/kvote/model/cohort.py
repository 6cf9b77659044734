"""New samples, prepared in two ways: by the model's recipe, and on their own as a cohort."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from kvote.arrays import Bools, Floats, Ints, Texts, row_blocks
from kvote.model.fitted import Level, Model
from kvote.model.matching import MIN_GENE_FRACTION
from kvote.model.signature import Signature
from kvote.prepare.assay import UnclearScale
from kvote.prepare.nuisance import batch_names
from kvote.prepare.pipeline import Preparation, prepare
from kvote.prepare.recipe import Recipe, match_genes
from kvote.read.dataset import Dataset
from kvote.settings.protocol import Preparing
from kvote.settings.study import Study

MIN_COHORT_SIZE = 5  # samples; fewer cannot tell a shift from their own differences
SPARE_MARKERS = 3  # beyond one for each cluster, to measure the noise


@dataclass(frozen=True, eq=False)
class NewCohort:
    """A dataset under a model's gene ids. Of `study`, the batch and the subject are used."""

    model: Model
    dataset: Dataset
    study: Study = field(default_factory=Study)

    @cached_property
    def batches(self) -> Texts:
        """Each sample's batch, by the column that the model removed, if the sheet has it."""
        column = self.model.recipe.batch_column
        if column and self.has_column(column):
            return batch_names(self.dataset.column(column))
        return np.full(len(self.dataset.samples), "")

    def has_column(self, name: str) -> bool:
        return name.casefold() in map(str.casefold, self.dataset.samples)

    def by_recipe(self, recipe: Recipe) -> Floats:
        """Each sample prepared alone, as the training samples were."""
        expression, sheet = self.dataset.expression, self.dataset.samples
        raw, genes = expression.to_numpy(), expression.columns.to_numpy(dtype=str)
        blocks = row_blocks(len(raw), len(genes), cells=1 << 24)
        return np.vstack(
            [
                recipe.apply(raw[rows], genes, self.batches[rows], sheet.iloc[rows])
                for rows in blocks
            ]
        )

    @cached_property
    def prepared(self) -> Floats:
        return self.by_recipe(self.model.recipe)

    def marker_values(self, signature: Signature) -> Floats:
        """Each sample prepared alone, and only centred, as a signature has its markers."""
        recipe, columns = self.model.recipe, signature.columns
        unscaled = replace(recipe.normalisation, centre=0 * columns, spread=0 * columns + 1)
        scaling = "centre" if recipe.sample_scaling == "standardise" else recipe.sample_scaling
        return self.by_recipe(
            replace(recipe, chosen=columns, normalisation=unscaled, sample_scaling=scaling)
        )

    @cached_property
    def is_usable(self) -> Bools:
        """The samples that have enough values, not all of them zero unless they are calls."""
        has_signal = (abs(self.dataset.expression) > 0).any(axis=1).to_numpy()
        has_values = (~np.isnan(self.prepared)).mean(axis=1) >= MIN_GENE_FRACTION
        return has_values & (has_signal | (self.model.recipe.scale == "calls"))

    @cached_property
    def preparation(self) -> Preparation:
        """The usable samples, prepared without the model: on their own scale, depth and batches."""
        model, dataset, usable = self.model, self.dataset, self.is_usable
        settings = Preparing(transform=model.transform, constant_genes="keep", outliers=False)
        kept = replace(
            dataset, expression=dataset.expression[usable], samples=dataset.samples[usable]
        )

        def on_scale(scale: str) -> Preparation:
            return prepare(kept, self.study.model_copy(update={"scale": scale}), settings)

        if model.recipe.scale == "delta_ct" and _is_reversed(model.recipe, kept):
            return on_scale("delta_ct")
        try:
            return on_scale("auto")
        except UnclearScale:
            return on_scale("ct" if _is_reversed(model.recipe, kept) else "log")

    def genes(self, columns: Ints) -> tuple[Bools, pd.DataFrame]:
        """Which of these genes of the model the cohort has; and their values in centred samples."""
        layer = self.preparation.layer
        found = match_genes(self.model.recipe.genes[columns], layer.cleaned.genes)
        values = layer.cleaned.values[:, found[found >= 0]] - layer.offsets[:, None]
        return found >= 0, pd.DataFrame(values, layer.cleaned.samples, dtype=float)

    def markers(self, level: Level) -> tuple[Signature | None, pd.DataFrame]:
        """The part of a level's signature that the cohort has, if enough; and its values."""
        if not level.signature:
            return None, pd.DataFrame()
        is_present, values = self.genes(level.signature.columns)
        is_enough = values.shape[1] >= SPARE_MARKERS + len(level.names)
        return level.signature.subset_genes(is_present) if is_enough else None, values


def _is_reversed(recipe: Recipe, dataset: Dataset) -> bool:
    """Whether the model's most abundant genes have the lowest values, as cycles do."""
    found = match_genes(recipe.genes, dataset.expression.columns.to_numpy(dtype=str))
    medians = dataset.expression.iloc[:, found[found >= 0]].median()
    return bool(medians.cov(pd.Series(recipe.means[found >= 0], medians.index)) < 0)

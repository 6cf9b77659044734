"""Prepare one layer, such as gene expression, for samples that have already been chosen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from kvote.arrays import Floats, Ints, Matrix, Texts
from kvote.prepare.assay import Assay
from kvote.prepare.clean import Cleaned, clean, working_copy
from kvote.prepare.genes import (
    background_and_listed,
    eligible_genes,
    fit_normalisation,
    ranking_rule,
    select_genes,
)
from kvote.prepare.provenance import Provenance
from kvote.prepare.ranking import Scaled
from kvote.prepare.recipe import Recipe
from kvote.prepare.survey import note_identical, require_min_samples
from kvote.read.dataset import Dataset
from kvote.settings.protocol import Preparing


@dataclass(frozen=True)
class RawLayer:
    """What is known of a layer before anything is fitted. Arrays follow the dataset's own order."""

    dataset: Dataset
    assay: Assay
    gene_order: Ints  # the canonical order
    peaks: Floats  # each sample's largest value
    sex_roles: Texts  # of each gene
    nuisance: pd.DataFrame  # the sheet's columns whose effects are removed
    batch: str | None
    classes: pd.Series | None


@dataclass(frozen=True)
class Layer:
    """A prepared layer. Its matrices have a row for each clustered sample, in canonical order."""

    cleaned: Matrix  # every usable gene, with the assay's normalisation only: logs, betas...
    prepared: Matrix  # the genes that are clustered, centred and scaled
    recipe: Recipe
    provenance: Provenance
    offsets: Floats  # what centring subtracted from each sample of `cleaned`, to prepare it
    spreads: Floats | None  # what standardising then divided each by
    eligible: Ints  # the columns of `cleaned` that may be clustered on

    def unlogged(self, columns: slice) -> Floats | None:
        """Some genes of `cleaned` as normalised amounts; None unless kvote took their log."""
        if not (transform := self.recipe.transform).log:
            return None
        logs = self.cleaned.values[:, columns].astype(float)
        return (np.exp2(logs) - transform.offset).clip(0)

    def among(self, rows: Ints, settings: Preparing) -> Floats:
        """Some rows of `cleaned`, with genes chosen and centred again for them alone.

        Genes that come from a list, or from the known classes, stay the same.
        """
        centre = 0 if self.spreads is None else self.recipe.centre
        data = Scaled(self.cleaned.values, rows, centre, self.spreads, self.offsets)
        chosen = self.recipe.chosen
        if ranking_rule(settings, scale := self.recipe.scale):
            chosen = select_genes(data, self.eligible, None, scale, settings, Provenance())
        values = data.genes(chosen)
        return fit_normalisation(values, settings, Provenance()).apply(values)


def fit_layer(raw: RawLayer, rows: Ints, settings: Preparing) -> Layer:
    """Clean, choose and scale the genes of the samples in `rows`, in that order."""
    require_min_samples(len(rows))
    dataset, assay, columns, provenance = raw.dataset, raw.assay, raw.gene_order, Provenance()
    samples = dataset.expression.index.to_numpy(dtype=str)[rows]
    all_genes = dataset.expression.columns.to_numpy(dtype=str)[columns]
    values = working_copy(dataset.expression.to_numpy(), rows, columns, settings)
    all_symbols = dataset.genes["symbol"].to_numpy(dtype=str)[columns]
    masks = background_and_listed(all_genes, all_symbols, raw.sex_roles[columns] != "", settings)
    cleaned = clean(values, all_genes, *masks, raw.nuisance.iloc[rows], assay, settings, provenance)
    values, kept = cleaned.values, columns[cleaned.columns]
    note_identical(values, samples, provenance)
    genes, about = all_genes[cleaned.columns], dataset.genes.iloc[kept]
    symbols = about["symbol"].to_numpy(dtype=str)
    labels = (genes, symbols, about["description"].to_numpy(dtype=str))

    data = Scaled(values, np.arange(len(rows)), offsets=cleaned.offsets)
    if cleaned.spreads is not None:
        centre = float(cleaned.means[cleaned.is_background].mean())
        data = replace(data, centre=centre, spreads=cleaned.spreads)
        provenance.steps.append("For the clustering, each sample was scaled to the same deviation.")
    eligible = eligible_genes(genes, symbols, raw.sex_roles[kept] != "", settings, provenance)
    if 0 < (n_faint := cleaned.is_faint[eligible].sum()) < len(eligible):
        eligible = eligible[~cleaned.is_faint[eligible]]
        provenance.steps.append(f"Genes at the detection limit ({n_faint:,}) were not clustered.")
    classes = None if raw.classes is None else raw.classes.iloc[rows]
    chosen = select_genes(data, eligible, classes, assay.scale, settings, provenance)
    prepared = data.genes(chosen)
    normalisation = fit_normalisation(prepared, settings, provenance)
    provenance.facts |= {
        "n_samples": len(rows),
        "n_genes": len(chosen),
        "listed": bool(masks[1].any()),
    }
    recipe = Recipe(
        scale=assay.scale,
        peaks=np.array([raw.peaks[rows].min(), raw.peaks[rows].max()]),
        transform=cleaned.transform,
        reference_genes=all_genes[:0] if cleaned.transform.reference is None else all_genes,
        average_repeats=settings.repeated_genes == "mean",
        genes=genes,
        means=cleaned.means,
        variances=cleaned.variances,
        sample_scaling=cleaned.sample_scaling,
        chosen=chosen,
        normalisation=normalisation,
        codes=np.array(assay.codes) if assay.codes else None,
        lows=cleaned.lows if cleaned.is_low.any() else None,
        is_low=cleaned.is_low if cleaned.is_low.any() else None,
        is_background=None if cleaned.is_background.all() else cleaned.is_background,
        **_effects(cleaned, raw),
    )
    return Layer(
        Matrix(values.astype(np.float32, copy=False), samples, *labels),
        Matrix(normalisation.apply(prepared), samples, *(label[chosen] for label in labels)),
        recipe,
        provenance,
        cleaned.offsets,
        cleaned.spreads,
        eligible,
    )


def _effects(cleaned: Cleaned, raw: RawLayer) -> dict[str, Any]:
    """The recipe's fields for what was removed: a shift for each batch, and the other terms."""
    terms, effects = cleaned.terms, cleaned.effects
    if terms is None or effects is None:
        return {"batch_column": raw.batch, "batch_shifts": {}}
    name = raw.nuisance.columns[0] if raw.batch else ""
    is_batch = (terms.columns == name) & (terms.levels != "")
    shifts = effects[is_batch] - terms.centres[is_batch] @ effects[is_batch]
    fields = {
        "batch_column": raw.batch if is_batch.any() else None,
        "batch_shifts": dict(zip(terms.levels[is_batch].tolist(), shifts, strict=True)),
    }
    others = vars(terms) | {"effects": effects}
    return fields | {
        f"term_{key}": array[~is_batch] for key, array in others.items() if not all(is_batch)
    }

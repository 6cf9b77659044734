"""From the values in a file to a complete matrix on a log scale, with each usable gene once.

Everything happens in place, on one working copy.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kvote.arrays import Bools, Floats, Ints, Texts, row_blocks
from kvote.errors import InputError
from kvote.prepare.assay import MAX_PANEL, Assay
from kvote.prepare.nuisance import Terms, find_terms, remove_effects
from kvote.prepare.provenance import Provenance
from kvote.prepare.scale import CYCLES
from kvote.prepare.transform import (
    Transform,
    gene_variances,
    is_multimodal,
    sample_offsets,
    sample_spreads,
    transform_values,
)
from kvote.progress import with_progress
from kvote.read.vocabulary import DATE_LIKE
from kvote.settings.protocol import Preparing
from kvote.words import counted, joined

PLACEHOLDER = re.compile(r"\W*|na|n/a|#n/a|nan|null|none", re.IGNORECASE)
CONSTANT_TOLERANCE = 1e-10  # of the gene's size: rounding makes a constant gene vary a little
DOUBLE_CELLS = 1 << 25  # 256 MB. A larger working copy is in single precision.
DEFAULT_MAX_MISSING = 0.3  # a gene that is mean-imputed in more samples than this says little
MIN_DETECTED = 3  # samples, where missing means low: the smallest group that a protein could mark


def is_name(genes: Texts) -> Bools:
    """False for blanks, placeholders, and the dates that spreadsheets make of MARCH1 or MARC1."""
    matches = (PLACEHOLDER.fullmatch(gene) or DATE_LIKE.fullmatch(gene) for gene in genes.tolist())
    return np.array([not match for match in matches], dtype=bool)


def average_repeats(values: Floats, genes: Texts) -> Bools:
    """Average each repeated gene into its first column, in place. Returns its other columns."""
    ids = pd.Index(genes)
    columns = np.flatnonzero(ids.duplicated(keep=False))
    columns = columns[is_name(genes[columns])]
    is_repeat = np.zeros(len(genes), dtype=bool)
    if len(columns):
        is_repeat[columns] = ids[columns].duplicated()
        codes = pd.factorize(genes[columns])[0]
        for rows in row_blocks(len(values), len(columns), cells=1 << 22):
            means = pd.DataFrame(values[rows, columns].T).groupby(codes).mean()
            values[rows, columns[~is_repeat[columns]]] = means.to_numpy().T
    return is_repeat


def working_copy(raw: Floats, rows: Ints, columns: Ints, settings: Preparing) -> Floats:
    """The given rows and columns of `raw`, read in the order in which it lies in memory."""
    is_double = len(rows) * len(columns) <= DOUBLE_CELLS or settings.transform == "none"
    values = target = np.empty((len(rows), len(columns)), float if is_double else np.float32)
    if raw.flags.f_contiguous:
        raw, target, rows, columns = raw.T, values.T, columns, rows
    blocks = list(row_blocks(len(rows), raw.shape[1], cells=1 << 20))
    for block in with_progress(blocks, "Ordering"):
        target[block] = raw[rows[block]].take(columns, axis=1)
    return values


@dataclass(frozen=True)
class Cleaned:
    values: Floats  # normalised as the assay needs, and no further
    columns: Ints  # the genes that remain
    transform: Transform
    means: Floats  # of each remaining gene's observed values, which are used to impute
    variances: Floats
    is_background: Bools  # for each gene, whether it counts towards a sample's mean and spread
    is_low: Bools  # for each gene, whether it is imputed from `lows` instead
    lows: Floats
    is_faint: Bools  # for each gene, whether it lies at the detection limit
    sample_scaling: str
    offsets: Floats  # what centring would subtract from each sample
    spreads: Floats | None  # what standardising would divide each sample by
    terms: Terms | None
    effects: Floats | None  # terms x genes


def clean(
    values: Floats,
    genes: Texts,
    is_background: Bools,
    is_listed: Bools,
    nuisance: pd.DataFrame,
    assay: Assay,
    settings: Preparing,
    provenance: Provenance,
) -> Cleaned:
    """`values` is overwritten. The effects of the columns of `nuisance` are removed."""
    provenance.facts |= assay.facts(settings)
    provenance.warnings += assay.warnings
    _mask_missing_codes(values, assay.codes, provenance)
    transform = transform_values(values, assay, is_background, is_listed, settings, provenance)
    is_repeat = np.zeros(len(genes), dtype=bool)
    if settings.repeated_genes == "mean":
        is_repeat = average_repeats(values, genes)
    n_observed, means = _counts_and_means(values)
    missing = (len(values) - n_observed) / len(values)
    is_low = _missing_means_low(missing, means, assay, settings)
    columns = _usable_genes(values, genes, is_repeat, missing, is_low, settings, provenance)
    values, means, is_low = _keep_columns(values, columns), means[columns], is_low[columns]
    is_panel = bool(is_background[columns].sum() <= MAX_PANEL)
    is_faint = is_low & _at_detection_limit(means, missing[columns]) & ~is_listed[columns]
    is_faint &= not is_panel
    is_background = is_background[columns] & ~is_faint
    is_background |= not is_background.any()

    sample_scaling, offsets = "none", sample_offsets(values, means, is_background)
    # The faint genes that a list's small offset brings out would tie a sample's mean to its depth.
    if not is_listed.any() or transform.reference is None or assay.is_proteomics:
        sample_scaling = _sample_scaling(offsets, is_panel, assay, settings, provenance)
    loading: Floats = np.zeros(len(values))
    if sample_scaling == "none":
        offsets = np.zeros(len(values))
    elif assay.scale == "ct" or assay.is_proteomics:
        loading = _median_offsets(values, means, is_background)
        provenance.steps.append("Markers were tested after removing each sample's median offset.")
    values -= offsets[:, None].astype(values.dtype)
    # Half the lowest amount, as is usual in proteomics and metabolomics.
    lows, n_missing = np.fmin.reduce(values).astype(float) - 1, len(values) - n_observed[columns]
    if is_low.any():
        _impute(values, np.where(is_low, lows, np.nan))
    _describe_imputation(int(n_missing[is_low].sum()), int(n_missing[~is_low].sum()), provenance)
    imputed = [np.flatnonzero(np.isnan(row)).astype(np.int32) for row in values]
    _impute(values, means)
    terms = find_terms(nuisance, provenance)
    effects = remove_effects(values, terms, nuisance, provenance) if terms else None
    for row, missing_columns in zip(values, imputed, strict=True):
        row[missing_columns] = means[missing_columns]  # an imputed value has no batch effect
    variances, spreads = gene_variances(values), None
    if sample_scaling == "standardise":
        for row, missing_columns in zip(values, imputed, strict=True):
            row[missing_columns] = np.nan
        spreads = sample_spreads(values, means, variances, is_background)
        _impute(values, means)
    offsets = offsets - loading
    if terms:  # a batch's overall shift does not come back
        design = terms.design(nuisance)
        offsets -= design @ np.linalg.lstsq(design, offsets)[0]
    values += offsets[:, None].astype(values.dtype)
    per_gene = means, variances, is_background, is_low, lows, is_faint
    per_sample = sample_scaling, offsets, spreads
    return Cleaned(values, columns, transform, *per_gene, *per_sample, terms, effects)


def _mask_missing_codes(values: Floats, codes: tuple[float, ...], provenance: Provenance) -> None:
    coded = 0
    for rows in row_blocks(*values.shape):
        block = values[rows]
        block[np.isinf(block)] = np.nan
        for code in codes:
            coded += int(np.count_nonzero(is_code := block == code))
            block[is_code] = np.nan
    provenance.facts |= {"missing_codes": list(codes), "n_coded": coded}
    if coded:
        written = joined([f"{code:g}" for code in codes])
        provenance.steps.append(
            f"{_were(coded, 'value')} written as {written} and taken as missing."
        )


def _counts_and_means(values: Floats) -> tuple[Ints, Floats]:
    counts, sums = np.full(values.shape[1], len(values)), np.zeros(values.shape[1])
    for rows in row_blocks(*values.shape):
        block = values[rows]
        if (is_missing := np.isnan(block)).any():
            block, counts = np.where(is_missing, 0, block), counts - is_missing.sum(axis=0)
        sums += block.sum(axis=0, dtype=float)
    return counts, sums / counts.clip(1)


def _missing_means_low(missing: Floats, means: Floats, assay: Assay, settings: Preparing) -> Bools:
    """For each gene, whether a missing value means that it was below the detection limit.

    This holds for all genes if missingness correlates negatively with the gene's mean, by 3
    standard errors. Otherwise it holds for proteins and Ct values that are missing in many samples.
    """
    if settings.missing != "auto":
        return np.full(len(means), settings.missing == "low")
    rates, abundances = missing[missing < 1], means[missing < 1]
    can_be_low = settings.transform == "auto" and not assay.is_centred
    can_be_low &= assay.scale not in ("beta", "calls")
    if not can_be_low or not len(rates) or not np.ptp(rates) or not np.ptp(abundances):
        return np.zeros(len(means), dtype=bool)
    if np.corrcoef(rates, abundances)[0, 1] < -max(0.1, 3 / np.sqrt(len(rates))):
        return np.ones(len(means), dtype=bool)
    return (missing > DEFAULT_MAX_MISSING) & (assay.is_proteomics or assay.scale in CYCLES)


def _at_detection_limit(means: Floats, missing: Floats) -> Bools:
    """The genes with gaps whose neighbours in abundance mostly have gaps too.

    Such gaps tell how much was loaded. A brighter protein that is absent from a group is biology.
    """
    by_abundance = pd.Series(missing).iloc[np.argsort(means, kind="stable")]
    usual = by_abundance.rolling(MAX_PANEL // 2, min_periods=1, center=True).median().sort_index()
    return (missing > 0) & (usual > usual.min() + 0.05).to_numpy()


def _usable_genes(
    values: Floats,
    genes: Texts,
    is_repeat: Bools,
    missing: Floats,
    is_low: Bools,
    settings: Preparing,
    provenance: Provenance,
) -> Ints:
    keep = np.ones(len(genes), dtype=bool)

    def drop(mask: Bools, key: str, reason: str) -> None:
        provenance.facts[key] = dropped = sorted(genes[mask & keep].tolist())
        keep[mask] = False
        if dropped:
            provenance.steps.append(f"{_were(len(dropped), 'gene')} {reason}.")

    if settings.repeated_genes == "mean":
        drop(is_repeat, "merged_genes", "averaged with another of the same id")
    max_missing = DEFAULT_MAX_MISSING if settings.max_missing is None else settings.max_missing
    too_few, reason = missing > max_missing, f"missing in over {max_missing:.0%} of samples"
    if settings.max_missing is None and is_low.any():
        fewest = min(MIN_DETECTED, len(values) // 2)
        too_few = np.rint((1 - missing) * len(values)) < fewest
        reason = f"measured in fewer than {fewest} samples"
    drop(too_few | (missing == 1), "dropped_missing", f"dropped as {reason}")
    if settings.constant_genes == "drop":
        high, low = np.fmax.reduce(values), np.fmin.reduce(values)
        constant = high - low <= CONSTANT_TOLERANCE * np.maximum(np.abs(high), 1)
        drop(constant & ~(is_low & (missing > 0)), "dropped_constant", "dropped as constant")
    if not keep.any():
        raise InputError(
            "no gene is usable: each is constant or mostly missing. Check the values, or the "
            "settings `max_missing`, `floor` and `scale`."
        )
    return np.flatnonzero(keep)


def _keep_columns(values: Floats, columns: Ints) -> Floats:
    """Select columns without a copy, by packing the rows into the front of the same buffer."""
    if len(columns) == values.shape[1]:
        return values
    kept = values.reshape(-1)[: len(values) * len(columns)].reshape(len(values), -1)
    for rows in row_blocks(*values.shape):
        kept[rows] = values[rows].take(columns, axis=1)
    return kept


def _sample_scaling(
    offsets: Floats, is_panel: bool, assay: Assay, settings: Preparing, provenance: Provenance
) -> str:
    """How much of the `sample_scaling` that was asked for suits the assay."""
    # A global shift of methylation is biology. Betas that came centred are treated as log ratios.
    is_absolute = assay.scale == "calls" or (assay.scale == "beta" and not assay.is_centred)
    # So is a shift of a whole panel, except in assays whose values arrive without normalisation.
    is_absolute |= is_panel and assay.scale != "ct" and not assay.is_proteomics
    if settings.sample_scaling == "none" or is_absolute:
        return "none"
    if is_panel and assay.scale == "ct" and is_multimodal(offsets):
        provenance.steps.append(
            "The panel's overall level falls into clear groups of samples, so it was assumed to be "
            "biological and was kept."
        )
        return "none"
    provenance.steps.append(
        "For the clustering, each sample was shifted to the same mean"
        + ", on the assumption that a shift of the whole panel reflects loading" * is_panel
        + "."
    )
    return "centre" if is_panel or assay.scale in CYCLES else settings.sample_scaling


def _median_offsets(values: Floats, means: Floats, is_background: Bools) -> Floats:
    """Each sample's loading. Unlike the mean, the median stays when many genes rise."""
    residuals = ((row - means)[is_background & ~np.isnan(row)] for row in values)
    return np.array([np.median(row) if len(row) else 0.0 for row in residuals])


def _impute(values: Floats, fills: Floats) -> None:
    for rows in row_blocks(*values.shape):
        np.copyto(values[rows], fills, where=np.isnan(values[rows]))


def _describe_imputation(low: int, average: int, provenance: Provenance) -> None:
    provenance.facts |= {"n_imputed": low + average, "n_imputed_low": low}
    if low:
        provenance.steps.append(
            f"{_were(low, 'missing value')} taken as too low to measure, and set to half the "
            "gene's lowest amount."
        )
    if average:
        provenance.steps.append(f"{_were(average, 'missing value')} filled with the gene's mean.")


def _were(number: int, noun: str) -> str:
    return f"{counted(number, noun)} {'was' if number == 1 else 'were'}"

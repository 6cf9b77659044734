"""Recognise the assay behind a matrix: its scale, its codes for missing, and any earlier log."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from kvote.arrays import Floats, Ints, Texts
from kvote.errors import InputError
from kvote.prepare.scale import (
    CYCLES,
    LARGEST_LOG,
    UNLOGGED,
    are_raw_cycles,
    could_be_ct,
    guess_scale,
    integer_fraction,
    too_large_for_logs,
)
from kvote.settings.protocol import Preparing
from kvote.settings.study import Scale
from kvote.words import counted, listed

NAMES = {
    "counts": "counts",
    "intensity": "intensities",
    "ratio": "ratios",
    "fraction": "fractions",
    "log": "logged values",
    "beta": "methylation betas",
    "ct": "Ct values",
    "delta_ct": "delta Ct values",
    "zscore": "z-scores",
    "calls": "mutation or copy-number calls",
}
UNITS = {"beta": "beta", "zscore": "z-score", "calls": "calls"} | dict.fromkeys(CYCLES, "cycles")
MIN_GENES = 20  # over a handful of genes, a sample's mean and spread may be signal
MAX_PANEL = 100  # so few genes were chosen for their biology, and need not average out
SUBSAMPLE_CELLS, MIN_SUBSAMPLE_GENES = 1 << 21, 200  # enough for proportions and quantiles
# A typical protein's intensity is above 2^18. Arrays end at 2^16, and typical counts far below.
MIN_PROTEOMICS_LOG2 = 18


class UnclearScale(InputError):
    """The values fit two assays whose markers have opposite signs."""


@dataclass(frozen=True)
class Assay:
    scale: Scale
    codes: tuple[float, ...] = ()  # values that stand for missing
    is_proteomics: bool = False
    is_centred: bool = False  # as log ratios are, so that a gene's mean is not its abundance
    factor: float = 1.0  # 0.01 for betas in percent; -1 for Ct, so that higher means more
    base: float = 0.0  # if not 0, the values are log(count + pseudocount) in this base
    pseudocount: float = 0.0
    warnings: tuple[str, ...] = ()

    def facts(self, settings: Preparing) -> dict[str, Any]:
        """The assay in plain words, and the unit of a difference between clusters."""
        name = "logged counts" if self.base else NAMES[self.scale]
        if self.is_proteomics and self.scale in ("log", "intensity"):
            name = f"{'logged ' * (self.scale == 'log')}proteomics intensities"
        is_raw = settings.transform == "none" and self.scale in UNLOGGED
        unit = "the values' own unit" if is_raw else UNITS.get(self.scale, "log2 fold change")
        return {"scale": self.scale, "assay": name, "difference_unit": unit}


def gene_subsample(values: Floats, columns: Ints) -> Floats:
    """Copy evenly spaced `columns` for all samples, or every column of a small matrix."""
    wanted = max(MIN_SUBSAMPLE_GENES, SUBSAMPLE_CELLS // len(values))
    subsample = values[:, np.sort(columns[:: max(1, len(columns) // wanted)])]
    subsample[np.isinf(subsample)] = np.nan
    return subsample


def recognise(
    subsample: Floats, extremes: Floats, scale: Scale, hint: str | None, settings: Preparing
) -> Assay:
    """Infer the assay from a `gene_subsample`, whose codes for missing are set to NaN in place.

    `extremes` are the whole matrix's lowest and highest values. A `scale` other than `auto` was
    set by the user, and `hint` is the assay that the file's headers suggest.
    """
    codes = settings.missing_codes
    if codes == "auto":
        is_automatic = settings.transform == "auto"
        codes = _missing_codes(subsample, extremes, hint == "proteomics") if is_automatic else []
    subsample[np.isin(subsample, codes)] = np.nan
    finite = subsample[np.isfinite(subsample)]
    if not len(finite):
        return Assay("log" if scale == "auto" else scale, tuple(codes))
    median, is_large = np.median(finite), too_large_for_logs(finite)
    in_proteomics_range = median > (2**MIN_PROTEOMICS_LOG2 if is_large else MIN_PROTEOMICS_LOG2)
    base_and_pseudocount = 0.0, 0.0
    warnings: tuple[str, ...] = ()
    if scale == "auto":
        scale = guess_scale(subsample)
        # qPCR software writes a failed well as a high number, mass spectrometers as 0.
        has_failed_wells = max(codes, default=0) > 0 or _has_peak_at_last_cycle(finite)
        if hint in CYCLES and not is_large:
            scale = "ct" if hint == "ct" else "delta_ct"
        elif scale in ("ct", "beta") and hint == "proteomics":
            scale = "log"
        elif scale == "ct" and not has_failed_wells and settings.transform == "auto":
            if not are_raw_cycles(subsample):
                raise UnclearScale(
                    "these could be Ct values, where lower means more, or logged intensities, "
                    "where higher does. Set `scale` to `ct` or to `log`."
                )
            warnings = (
                "The values were taken as Ct values, where lower means more, since whole samples "
                "differ by cycles. If they are logged intensities, set `scale` to `log`.",
            )
        elif scale == "counts" and in_proteomics_range:
            scale = "intensity"
        elif scale == "log" and not hint and has_failed_wells and could_be_ct(subsample):
            scale = "ct"
        elif scale == "log":
            base_and_pseudocount = _log_of_counts(finite)
    return Assay(
        scale,
        tuple(codes),
        scale in ("log", "intensity") and bool(hint == "proteomics" or in_proteomics_range),
        scale not in UNLOGGED and bool(np.mean(finite < 0) > 0.25),
        -1.0 if scale in CYCLES else 0.01 if scale == "beta" and is_large else 1.0,
        *base_and_pseudocount,
        warnings,
    )


def _missing_codes(subsample: Floats, extremes: Floats, is_proteomics: bool) -> list[float]:
    """Find integers, such as -999, that lie far outside all other values and so mean missing."""
    lowest, highest = extremes
    rest = subsample[np.isfinite(subsample) & (subsample != lowest) & (subsample != highest)]
    if not len(rest) or not (width := np.ptp(rest)):
        return []
    is_large, codes = too_large_for_logs(rest), set()
    is_log = not is_large and integer_fraction(rest) < 1
    for value in filter(float.is_integer, extremes.tolist()):
        is_far = max(rest.min() - value, value - rest.max()) > width
        # The highest count or intensity can be twice the next, so it must also look like a code.
        is_nines = abs(value) > 9 and set(f"{abs(value):.0f}") == {"9"}
        if (is_far and (is_nines or is_log)) or (is_large and value < 0 <= rest.min()):
            codes.add(value)
    if not is_large and not is_log:
        return sorted(codes)
    # A real zero or minimum has other values just above it, such as small counts.
    low = 2 * LARGEST_LOG if is_large else np.median(rest) / 4
    near = int(np.count_nonzero((rest != 0) & (rest <= low)))
    for value in filter(float.is_integer, {0.0, min(0.0, float(lowest))}):
        # Genes without a positive value are uninformative, and are not counted.
        cells = int(np.count_nonzero((subsample == value) & (subsample > 0).any(axis=0)))
        if near < min(cells, len(rest) / 1000) or (cells and is_proteomics and rest.min() >= 0):
            codes.add(value)
    return sorted(codes)


def _has_peak_at_last_cycle(finite: Floats) -> bool:
    last = finite.max()
    return bool(last in (35, 40, 45) and np.mean(finite == last) > 0.01)


def _log_of_counts(finite: Floats) -> tuple[float, float]:
    """The base and pseudocount whose undoing gives whole numbers, or zeros.

    Normalised counts are not whole. Only those up to 30 are judged, since a log rounded to two
    decimals still gives them to within 0.1; a fifth of other values come as close by chance.
    """
    if integer_fraction(finite) == 1:
        return 0.0, 0.0
    low = finite[finite < np.log2(31)]
    for base, pseudocount in product((2.0, np.e, 10.0), (1.0, 0.5)):
        counts = base**low - pseudocount
        if counts.min(initial=0) < -0.1:
            continue
        counts = counts[(counts > 0.5) & (counts < 30)]
        is_whole = np.abs(counts - np.rint(counts)) < 0.1
        if len(counts) >= 50 and is_whole.mean() > 0.6 and np.ptp(counts) > 3:
            return base, pseudocount
    return 0.0, 0.0


def mixed_scales(values: Floats, samples: Texts) -> str | None:
    """An error message if only some of the samples are logged, or else None.

    A logged sample has small values that are not integers (unlike a shallow library), and no long
    upper tail (unlike a dim array).
    """
    counts = np.isfinite(values).sum(axis=1)
    keep = counts >= MIN_GENES
    values, samples, counts = values[keep], samples[keep], counts[keep]
    tops = np.sort(values, axis=1)[np.arange(len(values)), (0.98 * (counts - 1)).astype(int)]
    is_whole = (values == np.rint(values)).sum(axis=1) == counts
    is_logged, is_raw = (tops > 0) & (tops <= LARGEST_LOG) & ~is_whole, tops > LARGEST_LOG
    if not is_logged.any() or not is_raw.any() or tops[is_raw].min() < 3 * tops[is_logged].max():
        return None
    tails = np.nanmax(values, axis=1) / np.nanmean(np.abs(values), axis=1).clip(1e-300)
    if 2 * np.median(tails[is_logged]) > np.median(tails[is_raw]):
        return None
    rarer, look = (is_logged, "logged") if is_logged.sum() <= is_raw.sum() else (is_raw, "unlogged")
    count = int(rarer.sum())
    return (
        f"the samples are on different scales: unlike the rest, {counted(count, 'sample')} "
        f"look{'s' * (count == 1)} {look} ({listed(samples[rarer], 20)}). Put all on one "
        "scale, or set `scale` if they already are."
    )

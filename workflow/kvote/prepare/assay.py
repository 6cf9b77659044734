"""Recognise the assay behind a matrix: its scale, its codes for missing, and any earlier log."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from kvote.arrays import Floats, Ints, Texts
from kvote.prepare.scale import (
    LARGEST_LOG,
    UNLOGGED,
    could_be_cycles,
    guess_scale,
    is_beyond_logs,
    whole_share,
)
from kvote.settings.protocol import Preparing
from kvote.settings.study import Scale
from kvote.words import counted, listed

NAMES = {
    "counts": "counts",
    "intensity": "intensities",
    "ratio": "ratios",
    "log": "logged values",
    "beta": "methylation betas",
    "ct": "Ct values",
    "zscore": "z-scores",
}
UNITS = {"beta": "beta", "ct": "cycles", "zscore": "z-score"}
FEWEST_GENES = 20  # over a handful of genes, a sample's mean and spread may be signal
GLIMPSED_CELLS, GLIMPSED_GENES = 1 << 21, 200  # plenty for shares and quantiles
# A typical protein's intensity is above 2^18. Arrays end at 2^16, and typical counts far below.
SPECTROMETER_LOG = 18


@dataclass(frozen=True)
class Assay:
    scale: Scale
    codes: tuple[float, ...] = ()  # values that stand for missing
    is_proteomics: bool = False
    is_centred: bool = False  # as log ratios are, so that a gene's mean is not its abundance
    factor: float = 1.0  # turns percentages into betas, and cycles into a rising scale
    base: float = 0.0  # if not 0, the values are log(count + pseudocount) in this base
    pseudocount: float = 0.0

    def facts(self, settings: Preparing) -> dict[str, Any]:
        """The assay in plain words, and the unit of a difference between clusters."""
        name = "logged counts" if self.base else NAMES[self.scale]
        if self.is_proteomics and self.scale in ("log", "intensity"):
            name = f"{'logged ' * (self.scale == 'log')}proteomics intensities"
        is_raw = settings.transform == "none" and self.scale in UNLOGGED
        unit = "the values' own unit" if is_raw else UNITS.get(self.scale, "log2 fold change")
        return {"scale": self.scale, "assay": name, "difference_unit": unit}


def gene_subsample(values: Floats, columns: Ints) -> Floats:
    """A copy of every sample's values for some evenly spaced `columns`; all, if that is small."""
    wanted = max(GLIMPSED_GENES, GLIMPSED_CELLS // len(values))
    some = values[:, np.sort(columns[:: max(1, len(columns) // wanted)])]
    some[np.isinf(some)] = np.nan
    return some


def recognise(
    some: Floats, extremes: Floats, scale: Scale, hint: str | None, settings: Preparing
) -> Assay:
    """Judge a matrix by a `gene_subsample` of it, in which codes for missing become NaN.

    `extremes` are the whole matrix's lowest and highest values. A `scale` other than `auto` is
    the user's, and `hint` is what the file's headers showed.
    """
    codes = settings.missing_codes
    if codes == "auto":
        codes = _codes(some, extremes, hint == "proteomics") if settings.transform == "auto" else []
    some[np.isin(some, codes)] = np.nan
    finite = some[np.isfinite(some)]
    if not len(finite):
        return Assay("log" if scale == "auto" else scale, tuple(codes))
    typical, is_large = np.median(finite), is_beyond_logs(finite)
    is_bright = typical > (2**SPECTROMETER_LOG if is_large else SPECTROMETER_LOG)
    logged = 0.0, 0.0
    if scale == "auto":
        scale = guess_scale(some)
        # Cyclers write a late or failed well as a high number, and spectrometers as 0.
        is_cycled = max(codes, default=0) > 0 or _piles_on_last_cycle(finite)
        if hint == "ct" and not is_large:
            scale = "ct"
        elif scale in ("ct", "beta") and hint == "proteomics":
            scale = "log"
        elif scale == "counts" and is_bright:
            scale = "intensity"
        elif scale == "log" and not hint and is_cycled and could_be_cycles(some):
            scale = "ct"
        elif scale == "log":
            logged = _log_of_counts(finite)
    return Assay(
        scale,
        tuple(codes),
        scale in ("log", "intensity") and bool(hint == "proteomics" or is_bright),
        scale not in UNLOGGED and bool(np.mean(finite < 0) > 0.25),
        -1.0 if scale == "ct" else 0.01 if scale == "beta" and is_large else 1.0,
        *logged,
    )


def _codes(some: Floats, extremes: Floats, is_proteomics: bool) -> list[float]:
    """Whole numbers that lie far outside all other values."""
    rest = some[np.isfinite(some) & (some != extremes[0]) & (some != extremes[1])]
    if not len(rest) or not (width := np.ptp(rest)):
        return []
    is_large, codes = is_beyond_logs(rest), set()
    is_log = not is_large and whole_share(rest) < 1
    for value in filter(float.is_integer, extremes.tolist()):
        is_far = max(rest.min() - value, value - rest.max()) > width
        # The highest count or intensity can be twice the next, so it must also look like a code.
        is_nines = abs(value) > 9 and set(f"{abs(value):.0f}") == {"9"}
        if (is_far and (is_nines or is_log)) or (is_large and value < 0 <= rest.min()):
            codes.add(value)
    if not is_large and not is_log:
        return sorted(codes)
    # A real zero or lowest value comes with others just above it: counts of a few, or their logs.
    low = 2 * LARGEST_LOG if is_large else np.median(rest) / 4
    near = int(np.count_nonzero((rest != 0) & (rest <= low)))
    for value in filter(float.is_integer, {0.0, min(0.0, float(extremes[0]))}):
        # A gene that has no other value says nothing either way.
        cells = int(np.count_nonzero((some == value) & (some > 0).any(axis=0)))
        if near < min(cells, len(rest) / 1000) or (cells and is_proteomics and rest.min() >= 0):
            codes.add(value)
    return sorted(codes)


def _piles_on_last_cycle(finite: Floats) -> bool:
    last = finite.max()
    return bool(last in (35, 40, 45) and np.mean(finite == last) > 0.01)


def _log_of_counts(finite: Floats) -> tuple[float, float]:
    """The base and pseudocount whose undoing gives whole numbers, or zeros.

    Normalised counts are not whole. Only those up to 30 are judged, since a log rounded to two
    decimals still gives them to within 0.1; a fifth of other values come as close by chance.
    """
    if whole_share(finite) == 1:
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


def mixed_scales(some: Floats, samples: Texts) -> str | None:
    """A message if some samples are logged and others not. No one preparation suits both.

    Logged samples are small, not whole as a shallow library is, and lack the long tail that a
    merely dim sample keeps.
    """
    counts = np.isfinite(some).sum(axis=1)
    some, samples, counts = (it[counts >= FEWEST_GENES] for it in (some, samples, counts))
    tops = np.sort(some, axis=1)[np.arange(len(some)), (0.98 * (counts - 1)).astype(int)]
    is_whole = (some == np.rint(some)).sum(axis=1) == counts
    is_logged, is_raw = (tops > 0) & (tops <= LARGEST_LOG) & ~is_whole, tops > LARGEST_LOG
    if not is_logged.any() or not is_raw.any() or tops[is_raw].min() < 3 * tops[is_logged].max():
        return None
    tails = np.nanmax(some, axis=1) / np.nanmean(np.abs(some), axis=1).clip(1e-300)
    if 2 * np.median(tails[is_logged]) > np.median(tails[is_raw]):
        return None
    odd, look = (is_logged, "logged") if is_logged.sum() <= is_raw.sum() else (is_raw, "unlogged")
    return (
        f"the samples are on different scales: unlike the rest, {counted(odd.sum(), 'sample')} "
        f"look{'s' * int(odd.sum() == 1)} {look} ({listed(samples[odd], 20)}). Put all on one "
        "scale, or set `scale` if they already are."
    )

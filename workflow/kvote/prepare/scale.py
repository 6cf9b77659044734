"""Recognise what kind of numbers a matrix holds. The rules are listed in docs/preparation.md."""

import numpy as np

from kvote.arrays import Floats
from kvote.settings.study import Scale

UNLOGGED = ("counts", "intensity", "ratio")  # the scales of which kvote takes the log
LARGEST_LOG = 50  # 2^50 exceeds any measurement
PLATE = 96  # wells. Logged proteins have the range of Ct values, but come in hundreds.
CYCLES = 5, 18, 45  # the earliest Ct, the earliest typical Ct, and the longest run
# Logs have a skewness of up to about 2, and amounts of 5 or more. Zeros push logs towards 5.
SKEWED, SKEWED_IF_SPARSE = 3, 5


def guess_scale(values: Floats) -> Scale:
    """The scale of a samples x genes matrix, or of some of its genes, with NaN for gaps."""
    finite = values[np.isfinite(values)]
    positive, negative = finite[finite > 0], finite[finite < 0]
    if not len(positive):
        return "log"
    is_large = is_beyond_logs(finite)
    # Logs and scores are about symmetric. Subtracting background leaves small negatives, and a
    # stray one weighs next to nothing.
    if -negative.sum() > 0.01 * positive.sum() or (is_large and len(negative) > 0.01 * len(finite)):
        if is_large:
            return "intensity" if positive.sum() > -3 * negative.sum() else "log"
        return _centred_scale(values)

    zeros, whole = 1 - len(positive) / len(finite), whole_share(positive)
    if is_large and positive.max() <= 100 and _reaches_both_ends(finite / 100):
        return "beta"
    if zeros and whole > 0.3:  # estimated counts are only partly whole
        return "counts" if is_large or not _are_rounded_logs(values) else "log"
    if is_large:  # whole intensities pile up on a floor above zero
        is_floored = np.mean(finite == finite.min()) > 0.01
        return "counts" if whole == 1 and not is_floored else "intensity"
    if positive.max() <= 1 and np.mean(positive > 0.5) > 0.02:  # a long tail is thinner than that
        return "beta"
    if values.shape[1] <= PLATE and could_be_cycles(values):
        return "ct"
    if positive.std() <= 1e-6 * positive.mean():
        return "log"
    skew = _skew(positive)
    if zeros > 0.25:
        return "intensity" if skew > SKEWED_IF_SPARSE else "log"
    straddles_one = zeros < 0.01 and 0.35 < np.mean(positive < 1) < 0.65  # as ratios do
    return "ratio" if skew > SKEWED or (straddles_one and skew > 1) else "log"


def is_beyond_logs(finite: Floats) -> bool:
    """A few wild values in a thousand do not decide."""
    return bool(np.count_nonzero(finite > LARGEST_LOG) > 0.001 * len(finite))


def whole_share(finite: Floats) -> float:
    return np.count_nonzero(finite == np.rint(finite)) / max(1, len(finite))


def could_be_cycles(values: Floats) -> bool:
    """Within a PCR run, with genes that differ by cycles and not by decimals."""
    earliest, typical, last = CYCLES
    finite = values[np.isfinite(values)]
    is_in_range = finite.min() >= earliest and np.median(finite) >= typical and finite.max() <= last
    return bool(is_in_range and np.nanmean(_measured(values, 1), axis=0).std() > 0.5)


def _measured(values: Floats, least: int = 3) -> Floats:
    """The genes that have some values."""
    return values[:, np.isfinite(values).sum(axis=0) >= least]


def _reaches_both_ends(shares: Floats) -> bool:
    """Methylation piles up near none and near all."""
    return bool(np.mean(shares < 0.2) > 0.05 and np.mean(shares > 0.8) > 0.05)


def _skew(values: Floats) -> float:
    scores = (values - values.mean()) / max(values.std(), 1e-300)
    return float(np.mean(scores * scores * scores))


def _are_rounded_logs(values: Floats) -> bool:
    """A count's variance is at least its mean, and small counts of unequal genes have a tail."""
    values = _measured(values)
    if not (values > 0).any():
        return False
    means, variances = np.nanmean(values, axis=0), np.nanvar(values, axis=0, ddof=1)
    higher = means >= np.median(means)
    is_steady = variances[higher].sum() < 0.5 * means[higher].sum()
    is_compact = np.nanmax(values) <= LARGEST_LOG / 2 and _skew(values[values > 0]) < 1
    return bool(is_steady or (is_compact and means.std() > 1))


def _centred_scale(values: Floats) -> Scale:
    values = _measured(values)
    if not values.size:
        return "log"
    means, deviations = np.nanmean(values, axis=0), np.nanstd(values, axis=0, ddof=1)
    # Noise of deviation 1 comes this close for a sixth of its genes, at any number of samples.
    near = 0.2 / np.sqrt(len(values))
    is_unit = np.abs(deviations - 1) < near + 1 / len(values)  # divided by n, or by n - 1
    if np.mean((np.abs(means) < near) & is_unit) > 0.5:
        return "zscore"
    # Centred betas still span at most 1, which some gene of any expression study exceeds.
    widest = (np.nanmax(values, axis=0) - np.nanmin(values, axis=0)).max()
    return "beta" if 0.5 < widest <= 1 and np.abs(means).max() < 0.5 else "log"

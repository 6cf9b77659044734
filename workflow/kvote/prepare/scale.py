"""Recognise what kind of numbers a matrix holds. The rules are listed in docs/preparation.md."""

import numpy as np

from kvote.arrays import Floats
from kvote.settings.study import Scale

UNLOGGED = ("counts", "intensity", "ratio", "fraction")  # the scales of which kvote takes the log
CYCLES = ("ct", "delta_ct")  # the scales on which a lower value means more
LARGEST_LOG = 50  # 2^50 exceeds any measurement
PLATE = 96  # the most genes on a qPCR plate. Logged proteins look like Ct, but are more numerous.
MIN_CT, MIN_MEDIAN_CT, MAX_CT = 5, 18, 45
MIN_CT_LOADING = 0.75  # cycles, as a deviation; twofold differences in loading give about 0.5
# Logs have a skewness of up to about 2, and amounts of 5 or more. Zeros push logs towards 5.
SKEWED, SKEWED_IF_SPARSE = 3, 5


def guess_scale(values: Floats) -> Scale:
    """The scale of a samples x genes matrix, or of some of its genes, where NaN is missing."""
    finite = values[np.isfinite(values)]
    positive, negative = finite[finite > 0], finite[finite < 0]
    if not len(positive):
        return "log"
    is_large = too_large_for_logs(finite)
    # Mutations are 0 or 1, and copy numbers -2 to 2 or mostly 2. No counts are 2 so often.
    if integer_fraction(finite) == 1 and (np.abs(finite).max() <= 2 or np.mean(finite == 2) > 0.4):
        return "calls"
    totals = np.nansum(values, axis=1)
    sum_to_one = any(np.mean(np.abs(totals / total - 1) < 0.02) > 0.9 for total in (1, 100))
    if sum_to_one and not len(negative) and np.std(totals[totals > 0]) < 0.01 * totals.max():
        return "fraction"
    # Logs and z-scores can be about symmetric around 0. Background subtraction leaves only small
    # negatives, so negatives are weighed by their sum.
    if -negative.sum() > 0.01 * positive.sum() or (is_large and len(negative) > 0.01 * len(finite)):
        if is_large:
            return "intensity" if positive.sum() > -3 * negative.sum() else "log"
        return _centred_scale(values)

    zeros, whole = 1 - len(positive) / len(finite), integer_fraction(positive)
    if is_large and positive.max() <= 100:  # methylation in percent peaks near both 0 and 100
        betas = finite / 100
        if np.mean(betas < 0.2) > 0.05 and np.mean(betas > 0.8) > 0.05:
            return "beta"
    if zeros and whole > 0.3:  # estimated counts are only partly whole
        return "counts" if is_large or not _are_rounded_logs(values) else "log"
    if is_large:  # whole intensities pile up on a floor above zero
        is_floored = np.mean(finite == finite.min()) > 0.01
        return "counts" if whole == 1 and not is_floored else "intensity"
    if positive.max() <= 1:
        return "beta" if np.mean(positive > 0.5) > 0.02 else "fraction"
    if values.shape[1] <= PLATE and could_be_ct(values):
        return "ct"
    if positive.std() <= 1e-6 * positive.mean():
        return "log"
    skew = _skew(positive)
    if zeros > 0.25:
        return "intensity" if skew > SKEWED_IF_SPARSE else "log"
    straddles_one = zeros < 0.01 and 0.35 < np.mean(positive < 1) < 0.65  # as ratios do
    if skew > SKEWED or (straddles_one and skew > 1):
        return "ratio"
    return "intensity" if _spread_follows_level(values) else "log"


def too_large_for_logs(finite: Floats) -> bool:
    """Whether over 0.1% of the values are too large to be logs; a few outliers do not count."""
    return bool(np.count_nonzero(finite > LARGEST_LOG) > 0.001 * len(finite))


def integer_fraction(finite: Floats) -> float:
    return np.count_nonzero(finite == np.rint(finite)) / max(1, len(finite))


def could_be_ct(values: Floats) -> bool:
    """Whether the values are in the range of Ct, and gene means differ by whole cycles."""
    finite = values[np.isfinite(values)]
    if finite.min() < MIN_CT or finite.max() > MAX_CT or np.median(finite) < MIN_MEDIAN_CT:
        return False
    return bool(np.nanmean(_measured(values, 1), axis=0).std() > 0.5)


def are_raw_cycles(values: Floats) -> bool:
    """Whether values in the range of Ct are as a qPCR machine gives them, and no protein panel is.

    They have few decimals, and each sample's input moves all its genes alike, by whole cycles.
    """
    residuals = values - np.nanmean(values, axis=0)
    offsets = np.nanmedian(residuals, axis=1)
    is_rounded = np.nanmax(np.abs(values - values.round(3))) < 1e-5
    slopes = np.nansum(residuals * offsets[:, None], axis=0) / np.nansum(offsets**2).clip(1e-12)
    moves_alike = np.median(np.abs(slopes - 1)) < 0.15
    return bool(is_rounded and moves_alike and np.nanstd(offsets) >= MIN_CT_LOADING)


def _spread_follows_level(values: Floats) -> bool:
    """Whether the genes' deviations are proportional to their means, as before a log.

    Near zero, log(x + 1) is itself linear, so the brighter half must show it too. Logs of genes
    that are either on or off show it as well, but with deviations as large as their means.
    """
    values = _measured(values)
    means, deviations = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    varies = (means > 0) & (deviations > 0)
    levels, spreads = np.log(means[varies]), np.log(deviations[varies])
    if len(levels) < 8 or levels.std() < 0.3 or np.median(spreads - levels) > np.log(0.8):
        return False
    parts = levels > -np.inf, levels >= np.median(levels)
    overall, brighter = (np.cov(levels[part], spreads[part])[0] for part in parts)
    is_steep = overall[1] > 0.75 * overall[0] and brighter[1] > 0.5 * brighter[0]
    return bool(is_steep and np.corrcoef(levels, spreads)[0, 1] > 0.8)


def _measured(values: Floats, min_values: int = 3) -> Floats:
    """The columns that have at least `min_values` values."""
    return values[:, np.isfinite(values).sum(axis=0) >= min_values]


def _skew(values: Floats) -> float:
    scores = (values - values.mean()) / max(float(values.std()), 1e-300)
    return float(np.mean(scores * scores * scores))


def _are_rounded_logs(values: Floats) -> bool:
    """Whether small integers are rounded logs: too underdispersed or symmetric to be counts."""
    values = _measured(values)
    if not (values > 0).any():
        return False
    means, variances = np.nanmean(values, axis=0), np.nanvar(values, axis=0, ddof=1)
    higher = means >= np.median(means)
    is_underdispersed = variances[higher].sum() < 0.5 * means[higher].sum()
    is_compact = np.nanmax(values) <= LARGEST_LOG / 2 and _skew(values[values > 0]) < 1
    return bool(is_underdispersed or (is_compact and means.std() > 1))


def _centred_scale(values: Floats) -> Scale:
    values = _measured(values)
    if not values.size:
        return "log"
    means, deviations = np.nanmean(values, axis=0), np.nanstd(values, axis=0, ddof=1)
    # Standard normal noise passes this test for a sixth of genes, at any sample size.
    tolerance = 0.2 / np.sqrt(len(values))
    is_unit = np.abs(deviations - 1) < tolerance + 1 / len(values)  # divided by n, or by n - 1
    if np.mean((np.abs(means) < tolerance) & is_unit) > 0.5:
        return "zscore"
    # Centred betas still span at most 1, which some gene of any expression study exceeds.
    widest = (np.nanmax(values, axis=0) - np.nanmin(values, axis=0)).max()
    return "beta" if 0.5 < widest <= 1 and np.abs(means).max() < 0.5 else "log"

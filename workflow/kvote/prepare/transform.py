"""Bring values to a log scale, in the way that their kind needs, and never twice."""

from dataclasses import dataclass

import numpy as np

from kvote.arrays import Floats, Settings, row_blocks
from kvote.prepare.account import Account


@dataclass(frozen=True)
class Transform:
    """log2(max(x, floor) + offset), after scaling each sample to `typical_counts` if given."""

    log: bool = False
    floor: float = 0.0
    offset: float = 0.0
    typical_counts: Floats | None = None  # each gene's, in a library of median depth

    def apply(self, values: Floats) -> None:
        """In place. Each sample's result depends on that sample alone."""
        for rows in row_blocks(*values.shape):
            block = values[rows]
            if self.typical_counts is not None:
                # Over the genes that the sample has, so that absent genes do not lower its depth.
                depth = np.nansum(block, axis=1)
                expected = ~np.isnan(block) @ self.typical_counts
                block *= (expected / np.where(depth > 0, depth, np.inf))[:, None]
            if self.log:
                np.log2(np.maximum(block, self.floor) + self.offset, out=block)


def fit_transform(values: Floats, scale: str, settings: Settings, account: Account) -> Transform:
    if settings["transform"] == "none":
        account.steps.append("Values were used as they are, without a log.")
        return Transform()
    if scale == "log":
        account.steps.append("Values were taken as already logged, and were not logged again.")
        return Transform()
    if scale == "counts":
        return _for_counts(values, settings, account)

    floor = _floor(values, scale) if settings["floor"] == "auto" else settings["floor"]
    raised = int(np.count_nonzero(values < floor))
    account.facts |= {"floor": floor, "n_floored": raised}
    kind = {"intensity": "intensities", "ratio": "ratios"}[scale]
    account.steps.append(
        f"Values were taken as {kind}: floored at {floor:g} ({raised:,} raised) and logged, base 2."
    )
    return Transform(log=True, floor=floor)


def _for_counts(values: Floats, settings: Settings, account: Account) -> Transform:
    floor = 0 if settings["floor"] == "auto" else settings["floor"]
    if not settings["normalise_depth"]:
        account.steps.append("Values were taken as counts, and logged as log2(count + 1).")
        return Transform(log=True, floor=floor, offset=1)
    depths = np.nansum(values, axis=1)
    median = float(np.median(depths))
    account.steps.append(
        f"Values were taken as counts: normalised for sequencing depth (from {depths.min():,.0f} "
        f"to {depths.max():,.0f}) to the median depth, and logged as log2(count + 1)."
    )
    typical = np.nansum(values, axis=0) * (median / (depths.sum() or 1))
    return Transform(log=True, floor=floor, offset=1, typical_counts=typical)


def _floor(values: Floats, scale: str) -> float:
    """The level below which differences are noise."""
    negatives = values[values < 0]
    if len(negatives):  # a true signal is never negative, so these measure the noise
        return float(f"{-np.median(negatives):.3g}")
    positives = values[values > 0]
    if not len(positives):
        return 1.0
    # Intensities below 1 are noise in every usual unit; the median guards against other units.
    if scale == "intensity" and np.count_nonzero(positives >= 0.1) > len(positives) / 2:
        return 1.0
    return float(f"{np.quantile(positives, 0.01, overwrite_input=True):.3g}")

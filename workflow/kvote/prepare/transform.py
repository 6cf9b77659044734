"""Bring values to a log scale, in the way that their kind needs, and never twice."""

from dataclasses import dataclass

import numpy as np

from kvote.arrays import Floats, Settings, row_blocks
from kvote.errors import InputError
from kvote.prepare.account import Account

KINDS = {"counts": "counts", "intensity": "intensities", "ratio": "ratios"}


@dataclass(frozen=True)
class Transform:
    """log2(max(x, floor) + offset), after `equalise_depth` if there are `typical_counts`."""

    log: bool = False
    floor: float = 0.0
    offset: float = 0.0
    typical_counts: Floats | None = None  # each gene's, in a library of median depth

    def equalise_depth(self, values: Floats) -> None:
        """In place. Depth is judged on the genes that a sample has, so gaps do not lower it."""
        if self.typical_counts is None:
            return
        for rows in row_blocks(*values.shape):
            block = values[rows]
            counted = ~np.isnan(block) & (self.typical_counts > 0)
            depth = block.sum(axis=1, where=counted)
            block *= (counted @ self.typical_counts / np.where(depth > 0, depth, np.inf))[:, None]

    def take_logs(self, values: Floats) -> None:
        """In place."""
        for rows in row_blocks(*values.shape) if self.log else ():
            np.log2(np.maximum(values[rows], self.floor) + self.offset, out=values[rows])


def transform_values(values: Floats, settings: Settings, account: Account) -> Transform:
    """Fit the transform, and apply it in place."""
    scale = settings["scale"]
    if settings["transform"] == "none":
        account.steps.append("Values were used as they are, without a log.")
        return Transform()
    if scale == "log":
        account.steps.append("Values were taken as already logged, and were not logged again.")
        return Transform()

    typical = None
    if scale == "counts" and settings["normalise_depth"]:
        depths = np.nansum(values, axis=1)
        typical = np.nansum(values, axis=0) * (np.median(depths) / (depths.sum() or 1))
        Transform(typical_counts=typical).equalise_depth(values)
        account.steps.append(
            f"Counts were normalised for sequencing depth, which ran from {depths.min():,.0f} to "
            f"{depths.max():,.0f}, to the median depth."
        )
    floor = settings["floor"]
    offset = _offset(values, floor) if settings["offset"] == "auto" else settings["offset"]
    if floor + offset <= 0:
        raise InputError("`floor` and `offset` are both 0, and 0 has no log. Raise one of them.")
    raised = int(np.count_nonzero(values < floor))
    account.facts |= {"floor": floor, "n_floored": raised, "offset": offset}
    account.steps.append(
        f"Values were taken as {KINDS[scale]}: floored at {floor:g} ({raised:,} raised) and logged "
        f"as log2(x + {offset:g})."
    )
    transform = Transform(True, floor, offset, typical)
    transform.take_logs(values)
    return transform


def _offset(values: Floats, floor: float) -> float:
    """The median of the values above the lowest: it keeps faint noise from looking variable."""
    above = values[values > np.fmax(floor, np.fmin.reduce(values, axis=None))]
    return float(f"{np.median(above, overwrite_input=True):.4g}") if len(above) else 1.0

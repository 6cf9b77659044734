"""Bring values to a log scale, as their kind needs, and make the samples comparable."""

from dataclasses import dataclass

import numpy as np

from kvote.arrays import Bools, Floats, row_blocks
from kvote.errors import InputError
from kvote.prepare.account import Account
from kvote.settings.protocol import Preparing

KINDS = {"counts": "counts", "intensity": "intensities", "ratio": "ratios"}
FEWEST_GENES = 20  # over a handful of genes, a sample's mean and spread are signal


@dataclass(frozen=True)
class Transform:
    """Raise to `floor`, scale samples to the depth of `reference`, and take log2(x + offset)."""

    log: bool = False
    floor: float = 0.0
    offset: float = 0.0
    reference: Floats | None = None  # each gene's value in a sample of median depth

    def apply(self, values: Floats) -> None:
        """In place."""
        if self.log:
            self.raise_and_scale(values)
            values += self.offset
            np.log2(values, out=values)

    def raise_and_scale(self, values: Floats) -> None:
        """Depth is judged on the genes that a sample has, so that gaps do not lower it.

        The highest quarter of genes count equally, or one such as a globin could set the depth.
        """
        np.maximum(values, self.floor, out=values)
        if self.reference is None or not (is_counted := self.reference > 0).any():
            return
        cap = np.quantile(self.reference[is_counted], 0.75)
        weights = is_counted / np.maximum(self.reference, cap)
        for rows in row_blocks(*values.shape):
            block = values[rows]
            present = ~np.isnan(block)
            depth = (block * weights).sum(axis=1, where=present)
            expected = (present * (self.reference * weights)).sum(axis=1)
            block *= (expected / np.where(depth > 0, depth, np.inf))[:, None]


def transform_values(
    values: Floats, scale: str, settings: Preparing, account: Account
) -> Transform:
    """Fit the transform, and apply it in place."""
    floor = settings.floor
    if settings.transform == "none":
        account.steps.append("Values were used as they are, without a log.")
        return Transform()
    if scale == "log":
        account.steps.append("Values were taken as already logged, and were not logged again.")
        return Transform()

    raised = int(np.count_nonzero(values < floor))
    is_signal = values > np.fmax(floor, np.fmin.reduce(values, axis=None))
    is_scaled = scale == "counts" or (scale == "intensity" and values.shape[1] >= FEWEST_GENES)
    reference = _reference(values, floor) if is_scaled and settings.normalise_depth else None
    Transform(floor=floor, reference=reference).raise_and_scale(values)
    if settings.offset == "auto":  # so large an offset keeps faint noise from looking variable
        median = np.median(values[is_signal], overwrite_input=True) if is_signal.any() else 1
        offset = float(f"{median:.4g}")
    else:
        offset = settings.offset
    if floor + offset <= 0:
        raise InputError("`floor` and `offset` are both 0, and 0 has no log. Raise one of them.")
    Transform(True, 0, offset).apply(values)

    account.facts |= {"floor": floor, "n_floored": raised, "offset": offset}
    depth = "sequencing depth" if scale == "counts" else "overall brightness"
    account.steps.append(
        f"Values were taken as {KINDS[scale]}: floored at {floor:g} ({raised:,} raised), "
        f"{'' if reference is None else f'normalised for {depth}, '}and logged as "
        f"log2(x + {offset:g})."
    )
    return Transform(True, floor, offset, reference)


def _reference(values: Floats, floor: float) -> Floats:
    """Each gene's mean share of a sample's total, times the median total."""
    shares, seen, totals = np.zeros(values.shape[1]), np.zeros(values.shape[1]), []
    for rows in row_blocks(*values.shape):
        block = np.maximum(values[rows], floor)
        totals.append(np.nansum(block, axis=1))
        shares += np.nansum(block / totals[-1].clip(1e-300)[:, None], axis=0)
        seen += (~np.isnan(block)).sum(axis=0)
    return shares / seen.clip(1) * np.median(np.concatenate(totals))


def level_samples(values: Floats, means: Floats) -> Floats:
    """In place, shift each sample so that on average it matches the genes' `means`.

    Returns what was taken from each sample.
    """
    shifts = np.empty(len(values))
    for rows in row_blocks(*values.shape):
        offsets = values[rows] - means
        present = ~np.isnan(offsets)
        shifts[rows] = offsets.sum(axis=1, where=present) / present.sum(axis=1).clip(1)
        values[rows] -= shifts[rows, None]
    return shifts


def standardise_samples(values: Floats, gaps: Bools, means: Floats, variances: Floats) -> None:
    """In place, give levelled samples mean 0 and deviation 1 over all genes.

    A gap was filled with its gene's mean, so the gene's variance is added back for it.
    """
    for rows in row_blocks(*values.shape):
        block = values[rows]
        block -= means.mean()
        squares = np.einsum("ij,ij->i", block, block) + gaps[rows] @ variances
        block /= np.sqrt(squares / block.shape[1]).clip(1e-12)[:, None]


def gene_variances(values: Floats) -> Floats:
    means = values.mean(axis=0)
    squares = np.zeros(len(means))
    for rows in row_blocks(*values.shape):
        squares += ((values[rows] - means) ** 2).sum(axis=0)
    return squares / len(values)

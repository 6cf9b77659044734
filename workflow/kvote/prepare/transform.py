"""Bring values to the scale on which their assay is analysed, and make the samples comparable."""

from dataclasses import dataclass, replace

import numpy as np

from kvote.arrays import Floats, row_blocks
from kvote.errors import InputError
from kvote.prepare.assay import FEWEST_GENES, Assay
from kvote.prepare.provenance import Provenance
from kvote.prepare.scale import UNLOGGED
from kvote.progress import with_progress
from kvote.settings.protocol import Preparing
from kvote.words import counted, joined

OFFSET_CELLS = 1 << 23  # enough for a quantile to four digits
UNTRANSFORMED = {
    "log": "were not logged again",
    "beta": "were not logged",
    "ct": "were negated so that a higher value means more transcript",
    "zscore": "were not logged",
}


@dataclass(frozen=True)
class Transform:
    """Raise to `floor`, scale samples to the depth of `reference`, and take log2(x + offset).

    Before that, values are multiplied by `factor`, and any earlier log is undone.
    """

    log: bool = False
    floor: float = 0.0
    offset: float = 0.0
    reference: Floats | None = None  # each gene's value in a sample of median depth
    factor: float = 1.0
    base: float = 0.0  # if not 0, values arrive as log(count + pseudocount) in this base
    pseudocount: float = 0.0

    def apply(self, values: Floats) -> None:
        """In place."""
        self.restore(values)
        if self.log:
            self.raise_and_scale(values)
            values += self.offset
            np.log2(values, out=values)

    def restore(self, values: Floats) -> None:
        if self.factor != 1:
            values *= self.factor
        if self.base:
            with np.errstate(over="ignore"):
                np.power(self.base, values, out=values)
            values[np.isinf(values)] = np.nan
            values -= self.pseudocount

    def raise_and_scale(self, values: Floats) -> None:
        """Depth is judged on the genes that a sample has, so that gaps do not lower it.

        The highest quarter of genes count equally, or one such as a globin could set the depth.
        """
        np.maximum(values, self.floor, out=values)
        if self.reference is None or not (is_counted := self.reference > 0).any():
            return
        cap = np.quantile(self.reference[is_counted], 0.75)
        weights = is_counted / np.maximum(self.reference, cap)
        expected = self.reference * weights
        for rows in with_progress(list(row_blocks(*values.shape)), "Normalising"):
            block = values[rows]
            gaps = np.isnan(block)
            depth = np.where(gaps, 0, block) @ weights
            block *= ((~gaps @ expected) / np.where(depth > 0, depth, np.inf))[:, None]


def transform_values(
    values: Floats, assay: Assay, settings: Preparing, provenance: Provenance
) -> Transform:
    """Fit the transform, and apply it in place."""
    floor, taken = settings.floor, f"The data were taken as {assay.facts(settings)['assay']}"
    if settings.transform == "none":
        provenance.steps.append("Values were used as they are, without a log.")
        return Transform()
    transform = Transform(factor=assay.factor, base=assay.base, pseudocount=assay.pseudocount)
    transform.restore(values)
    if assay.scale not in UNLOGGED and not assay.base:
        percentages = " in percent, were divided by 100" * (0 < assay.factor < 1)
        provenance.steps.append(f"{taken}{percentages}, and {UNTRANSFORMED[assay.scale]}.")
        return transform

    are_counts = assay.scale == "counts" or bool(assay.base)
    is_scaled = are_counts or assay.scale == "intensity"
    if values.shape[1] < FEWEST_GENES:  # see `is_loading`
        is_scaled = are_counts and not falls_in_groups(np.log1p(np.nansum(values.clip(0), axis=1)))
    reference = _reference(values, floor) if is_scaled and settings.normalise_depth else None
    raised = sum(int(np.count_nonzero(values[it] < floor)) for it in row_blocks(*values.shape))
    some = values[:: -(-values.size // OFFSET_CELLS)]
    is_signal = some > np.fmax(floor, np.fmin.reduce(some, axis=None))
    Transform(floor=floor, reference=reference).raise_and_scale(values)
    if (offset := settings.offset) == "auto":
        # The median keeps faint noise from looking variable. Faint proteins are gaps, not noise.
        share = 0.01 if assay.is_proteomics else 0.5
        offset = float(f"{np.quantile(some[is_signal], share) if is_signal.any() else 1:.4g}")
    if floor + offset <= 0:
        raise InputError("`floor` and `offset` are both 0, and 0 has no log. Raise one of them.")
    Transform(True, 0, offset).apply(values)

    provenance.facts |= {"floor": floor, "n_floored": raised, "offset": offset}
    depth = "sequencing depth" if are_counts else "overall brightness"
    done = {
        "turned back into counts": assay.base,
        f"floored at {floor:g} (which raised {counted(raised, 'value')})": raised
        and not assay.base,
        f"normalised for {depth}": reference is not None,
        f"logged as log2(x + {offset:g})": True,
    }
    provenance.steps.append(f"{taken}, and were {joined([it for it in done if done[it]])}.")
    return replace(transform, log=True, floor=floor, offset=offset, reference=reference)


def _reference(values: Floats, floor: float) -> Floats:
    """Each gene's mean share of a sample's total, times the median total."""
    shares, seen, totals = np.zeros(values.shape[1]), np.zeros(values.shape[1]), []
    for rows in row_blocks(*values.shape):
        gaps = np.isnan(values[rows])
        block = np.where(gaps, 0, np.maximum(values[rows], floor))
        totals.append(block.sum(axis=1, dtype=float))
        shares += 1 / totals[-1].clip(1e-300) @ block
        seen += len(block) - gaps.sum(axis=0)
    return shares / seen.clip(1) * np.median(np.concatenate(totals))


def sample_offsets(values: Floats, means: Floats) -> Floats:
    """How far each sample lies, on average, above the `means` of the genes that it has."""
    levels = np.empty(len(values))
    for rows in row_blocks(*values.shape):
        offsets = values[rows] - means
        gaps = np.isnan(offsets)
        offsets[gaps] = 0
        levels[rows] = offsets.sum(axis=1) / (len(means) - gaps.sum(axis=1)).clip(1)
    return levels


def sample_spreads(values: Floats, means: Floats, variances: Floats) -> Floats:
    """Each levelled sample's deviation over all genes. A gap counts as its gene's typical value."""
    squares, centre = np.empty(len(values)), means.mean()
    typical = (means - centre) ** 2 + variances
    for rows in row_blocks(*values.shape):
        block = (values[rows] - centre) ** 2
        squares[rows] = np.where(np.isnan(block), typical, block).mean(axis=1)
    return np.sqrt(squares).clip(1e-12)


def is_loading(values: Floats, means: Floats, levels: Floats) -> bool:
    """Whether nearly every gene of a small panel rises with the others, as loading makes it.

    Under 5 genes, levelling would remove too much of whatever else they show.
    """
    if len(means) < 5:
        return False
    offsets = np.nan_to_num(values - means)
    others = len(means) * (levels - levels.mean())[:, None] - offsets
    norms = np.linalg.norm(offsets, axis=0) * np.linalg.norm(others, axis=0)
    correlations = (offsets * others).sum(axis=0) / norms.clip(1e-12)
    return bool(np.quantile(correlations, 0.1) > 0.2)


def falls_in_groups(levels: Floats) -> bool:
    """Whether some numbers form two to four clear groups, as errors of loading do not.

    Cutting evenly spread numbers into k groups leaves 1 / k^2 of their variance. Clear groups
    leave less, by a margin that even numbers pass in 1 or 2% of studies.
    """
    margin, fewest = 1 - 2.4 / np.sqrt(len(levels)), max(3, len(levels) / 20)
    for k in range(2, min(4, len(levels) // 6 + 1) + 1):
        centres = np.linspace(np.quantile(levels, 0.05), np.quantile(levels, 0.95), k)
        for _ in range(10):  # k-means settles at once in one dimension
            groups = np.abs(levels[:, None] - centres).argmin(axis=1)
            sizes = np.bincount(groups, minlength=k)
            centres = np.bincount(groups, levels, k) / sizes.clip(1)
        left = np.var(levels - centres[groups])
        if sizes.min() >= fewest and k**2 * left < margin ** (k - 1) * levels.var():
            return True
    return False


def gene_variances(values: Floats) -> Floats:
    means = values.mean(axis=0, dtype=float)
    squares = np.zeros(len(means))
    for rows in row_blocks(*values.shape):
        squares += ((values[rows] - means) ** 2).sum(axis=0)
    return squares / len(values)

"""Bring values to the scale on which their assay is analysed, and make the samples comparable."""

from dataclasses import dataclass, replace

import numpy as np

from kvote.arrays import Bools, Floats, row_blocks
from kvote.errors import InputError
from kvote.prepare.assay import MAX_PANEL, MIN_GENES, Assay
from kvote.prepare.provenance import Provenance
from kvote.prepare.scale import CYCLES, UNLOGGED
from kvote.progress import with_progress
from kvote.settings.protocol import Preparing
from kvote.words import counted, joined

OFFSET_CELLS = 1 << 23  # enough for a quantile to four digits
MIN_RATIOS = 100  # genes seen in every sample, for a median of ratios; or half of a panel's
UNTRANSFORMED = {"log": "were not logged again"} | dict.fromkeys(
    CYCLES, "were negated so that a higher value means more transcript"
)


@dataclass(frozen=True)
class Transform:
    """Clip at `floor`, scale samples to the depth of `reference`, and take log2(x + offset).

    Before that, values are multiplied by `factor`, and any earlier log is undone.
    """

    log: bool = False
    floor: float = 0.0
    offset: float = 0.0
    reference: Floats | None = None  # each gene's typical value; 0 if it takes no part
    factor: float = 1.0
    base: float = 0.0  # if not 0, values arrive as log(count + pseudocount) in this base
    pseudocount: float = 0.0
    by_median: bool = False  # whether depth is the median ratio to `reference`, or a weighted mean

    def apply(self, values: Floats) -> None:
        """In place."""
        self.to_linear(values)
        if self.log:
            self.clip_and_normalise(values)
            values += self.offset
            np.log2(values, out=values)

    def to_linear(self, values: Floats) -> None:
        """Apply `factor` and undo any earlier log, in place."""
        if self.factor != 1:
            values *= self.factor
        if self.base:
            with np.errstate(over="ignore"):
                np.power(self.base, values, out=values)
            values[np.isinf(values)] = np.nan
            values -= self.pseudocount

    def clip_and_normalise(self, values: Floats) -> None:
        """Clip at the floor, then normalise each sample's depth over its observed genes.

        The median of ratios is DESeq2's size factor. In the weighted mean, the top quarter of genes
        get equal weight, so that no one gene, such as a globin, dominates.
        """
        np.maximum(values, self.floor, out=values)
        if self.reference is None or not (is_counted := self.reference > 0).any():
            return
        if self.by_median:
            reference = self.reference[is_counted]
            for sample in values:
                ratios = sample[is_counted] / reference
                if len(ratios := ratios[ratios > 0]):
                    sample /= np.exp(np.median(np.log(ratios)))
            return
        cap = np.quantile(self.reference[is_counted], 0.75)
        weights = is_counted / np.maximum(self.reference, cap)
        expected = self.reference * weights
        for rows in with_progress(list(row_blocks(*values.shape)), "Normalising"):
            block = values[rows]
            is_missing = np.isnan(block)
            depth = np.where(is_missing, 0, block) @ weights
            block *= ((~is_missing @ expected) / np.where(depth > 0, depth, np.inf))[:, None]


def transform_values(
    values: Floats,
    assay: Assay,
    is_background: Bools,
    is_listed: Bools,
    settings: Preparing,
    provenance: Provenance,
) -> Transform:
    """Fit the transform, and apply it in place.

    The background genes set each sample's depth, and the log must not flatten any listed gene.
    """
    floor, taken = settings.floor, f"The data were taken as {assay.facts(settings)['assay']}"
    if settings.transform == "none":
        provenance.steps.append("Values were used as they are, without a log.")
        return Transform()
    transform = Transform(factor=assay.factor, base=assay.base, pseudocount=assay.pseudocount)
    transform.to_linear(values)
    if assay.scale not in UNLOGGED and not assay.base:
        percentages = " in percent, were divided by 100" * (0 < assay.factor < 1)
        outcome = UNTRANSFORMED.get(assay.scale, "were not logged")
        provenance.steps.append(f"{taken}{percentages}, and {outcome}.")
        return transform

    are_counts = assay.scale == "counts" or bool(assay.base)
    is_panel = is_background.sum() <= MAX_PANEL
    is_scaled = are_counts or (assay.scale == "intensity" and (assay.is_proteomics or not is_panel))
    if are_counts and is_background.sum() < MIN_GENES:
        totals = np.nansum(values[:, is_background].clip(0), axis=1)
        is_scaled = not is_multimodal(np.log1p(totals))
    reference, by_median = None, False
    if is_scaled and settings.normalise_depth:
        reference, by_median = _reference(values, floor, is_background)
    transform = replace(transform, floor=floor, reference=reference, by_median=by_median)
    raised = sum(int((values[rows] < floor).sum()) for rows in row_blocks(*values.shape))
    subsample = values[:: -(-values.size // OFFSET_CELLS)]
    is_signal = subsample > np.fmax(floor, np.fmin.reduce(subsample, axis=None))
    transform.clip_and_normalise(values)
    if (offset := settings.offset) == "auto":
        # The median damps noise in faint genes. Faint proteins are missing, not noisy.
        quantile = 0.01 if assay.is_proteomics else 0.5
        signal = subsample[is_signal]
        offset = float(f"{np.quantile(signal, quantile):.4g}") if len(signal) else 1.0
        if assay.scale != "fraction":
            chosen = is_background if is_panel and not is_listed.any() else is_listed
            genes = (subsample[is_signal[:, gene], gene] for gene in np.flatnonzero(chosen))
            faintest = min((np.median(gene) for gene in genes if len(gene)), default=offset)
            offset = min(offset, float(f"{faintest:.4g}"))
    if floor + offset <= 0:
        raise InputError("`floor` and `offset` are both 0, and 0 has no log. Raise one of them.")
    Transform(True, 0, offset).apply(values)

    provenance.facts |= {"floor": floor, "n_floored": raised, "offset": offset}
    done = ["turned back into counts"] if assay.base else []
    if raised and not assay.base:
        done.append(f"floored at {floor:g} (which raised {counted(raised, 'value')})")
    if reference is not None:
        nuisance = "sequencing depth" if are_counts else "overall brightness"
        done.append(f"normalised for {nuisance}" + " by the median of ratios" * by_median)
    done.append(f"logged as log2(x + {offset:g})")
    provenance.steps.append(f"{taken}, and were {joined(done)}.")
    return replace(transform, log=True, offset=offset)


def _reference(values: Floats, floor: float, is_background: Bools) -> tuple[Floats, bool]:
    """The typical sample, and whether enough genes are always seen for a median of ratios.

    If so, it holds their geometric means. Sparse data, such as single cells, get each gene's mean
    share of a sample's total, times the median total.
    """
    shares, n_observed, logs = np.zeros((3, values.shape[1]))
    totals, is_seen = [], is_background & (np.fmin.reduce(values) > floor)
    for rows in row_blocks(*values.shape):
        is_observed = ~np.isnan(values[rows]) & is_background
        block = np.where(is_observed, np.maximum(values[rows], floor), 0)
        totals.append(block.sum(axis=1, dtype=float))
        shares += 1 / totals[-1].clip(1e-300) @ block
        logs += np.log(np.where(block > 0, block, 1)).sum(axis=0, dtype=float)
        n_observed += is_observed.sum(axis=0)
    is_seen &= n_observed >= len(values) / 2
    if is_seen.sum() >= min(MIN_RATIOS, is_background.sum() / 2):
        return is_seen * np.exp(logs / n_observed.clip(1)), True
    return shares / n_observed.clip(1) * np.median(np.concatenate(totals)), False


def sample_offsets(values: Floats, means: Floats, is_background: Bools) -> Floats:
    """Each sample's mean difference from the gene `means`, over its observed background genes."""
    offsets = np.empty(len(values))
    for rows in row_blocks(*values.shape):
        residuals = (values[rows] - means).compress(is_background, axis=1)
        offsets[rows] = np.nansum(residuals, axis=1) / (~np.isnan(residuals)).sum(axis=1).clip(1)
    return offsets


def sample_spreads(values: Floats, means: Floats, variances: Floats, background: Bools) -> Floats:
    """Each centred sample's standard deviation. A missing value adds its gene's expected square."""
    squares, centre = np.empty(len(values)), means[background].mean()
    expected = (means - centre) ** 2 + variances
    for rows in row_blocks(*values.shape):
        block = (values[rows] - centre) ** 2
        squares[rows] = np.where(np.isnan(block), expected, block).mean(axis=1, where=background)
    return np.sqrt(squares).clip(1e-12)


def is_multimodal(offsets: Floats) -> bool:
    """Whether the samples' offsets form two to four clear groups, which unequal input does not.

    Cutting uniform values into k groups leaves 1 / k^2 of their variance. Clear groups leave
    less, by a margin that uniform values pass 1 to 2% of the time.
    """
    margin, min_size = 1 - 2.4 / np.sqrt(len(offsets)), max(3, len(offsets) / 20)
    for k in range(2, min(4, len(offsets) // 6 + 1) + 1):
        centres = np.linspace(np.quantile(offsets, 0.05), np.quantile(offsets, 0.95), k)
        for _ in range(10):  # k-means settles at once in one dimension
            groups = np.abs(offsets[:, None] - centres).argmin(axis=1)
            sizes = np.bincount(groups, minlength=k)
            centres = np.bincount(groups, offsets, k) / sizes.clip(1)
        within = np.var(offsets - centres[groups])
        if sizes.min() >= min_size and k**2 * within < margin ** (k - 1) * offsets.var():
            return True
    return False


def gene_variances(values: Floats) -> Floats:
    means = values.mean(axis=0, dtype=float)
    squares = np.zeros(len(means))
    for rows in row_blocks(*values.shape):
        squares += ((values[rows] - means) ** 2).sum(axis=0)
    return squares / len(values)

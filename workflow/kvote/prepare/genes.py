"""Choose the genes to cluster on, and centre and scale them."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import ttest_ind

from kvote.arrays import Bools, Floats, Ints, Texts
from kvote.errors import InputError
from kvote.prepare import ranking
from kvote.prepare.gene_lists import match_list
from kvote.prepare.provenance import Provenance
from kvote.prepare.ranking import Ranking, Scaled
from kvote.prepare.transform import gene_variances
from kvote.settings.protocol import GeneRule, Preparing
from kvote.words import counted, listed

MAX_PANEL_GENES = 200  # a panel this small is already a selection, so all of it is used
NORMALISATION_STEPS = {
    "centre": "Each gene was centred on its mean.",
    "standardise": "Each gene was scaled to mean 0 and deviation 1.",
    "median_iqr": "Each gene became (x - median) / IQR, dividing by 1 where the IQR is 0.",
}


class Unsupported(Exception):
    """The known classes cannot support a way of choosing genes; the message says why."""


def eligible_genes(
    genes: Texts, symbols: Texts, is_sex_linked: Bools, settings: Preparing, provenance: Provenance
) -> Ints:
    """The columns that may be clustered on. The others can still be markers."""
    rule, keep = settings.genes, np.ones(len(genes), dtype=bool)
    if isinstance(rule, list) or (isinstance(rule, GeneRule) and rule.file):
        keep, wanted, absent = match_list(genes, symbols, rule)
        if not keep.any():
            raise InputError(
                f"{'`genes`' if isinstance(rule, list) else rule.file}: none of its genes "
                f"({listed(wanted, 3)}) is among the matrix's usable genes ({listed(genes, 3)}). "
                "List ids or symbols as the matrix has them."
            )
        if absent:
            provenance.warnings.append(
                f"{counted(len(absent), 'listed gene')} absent or unusable: {listed(absent)}."
            )
        is_sex_linked = np.zeros_like(keep)  # the user's list wins
    unwanted, wanted, _ = match_list(genes, symbols, settings.exclude)
    if wanted and not unwanted.any():
        provenance.warnings.append(f"No gene of `exclude` is in the matrix: {listed(wanted, 3)}.")
    for key, mask, noun, why in (
        ("excluded_genes", unwanted, "gene", " as specified"),
        ("sex_genes", is_sex_linked & (settings.sex_genes == "exclude"), "sex-linked gene", ""),
    ):
        provenance.facts[key] = names = sorted(genes[mask & keep].tolist())
        keep &= ~mask
        if names:
            provenance.steps.append(f"The clustering left out {counted(len(names), noun)}{why}.")
    if not keep.any():
        raise InputError("no gene is left to cluster on. Change `exclude` or `sex_genes`.")
    return np.flatnonzero(keep)


def background_and_listed(
    genes: Texts, symbols: Texts, is_sex_linked: Bools, settings: Preparing
) -> tuple[Bools, Bools]:
    """Masks of the genes that a sample is normalised by, and of those that `genes` lists."""
    rule, (is_background, is_listed) = settings.genes, np.zeros((2, len(genes)), dtype=bool)
    if isinstance(rule, list) or (isinstance(rule, GeneRule) and rule.file):
        is_listed[eligible_genes(genes, symbols, is_sex_linked, settings, Provenance())] = True
    unlisted = settings.model_copy(update={"genes": "all"})
    is_unwanted = is_sex_linked & ~is_listed
    is_background[eligible_genes(genes, symbols, is_unwanted, unlisted, Provenance())] = True
    return is_background, is_listed


def ranking_rule(settings: Preparing, scale: str) -> tuple[Ranking, int, str] | None:
    """The score, number of genes and description of an unsupervised `genes` rule, or None."""
    rule = settings.genes
    if not isinstance(rule, GeneRule):
        return None
    if rule.atc:
        how = "highest mean absolute correlation with other genes (ATC)"
        return ranking.mean_correlations, rule.atc, how
    if rule.mad:
        return ranking.median_deviations, rule.mad, "highest median absolute deviation"
    if not rule.most_variable:
        return None
    if scale == "zscore":  # whose variances are all 1
        how = "highest loadings on the leading principal components"
        return ranking.loadings, rule.most_variable, how
    return ranking.variances, rule.most_variable, "highest variance"


def select_genes(
    data: Scaled,
    eligible: Ints,
    classes: pd.Series | None,
    scale: str,
    settings: Preparing,
    provenance: Provenance,
) -> Ints:
    """The columns, among the `eligible`, that the protocol's `genes` setting chooses."""
    provenance.facts["supervised"], rule, total = False, settings.genes, len(eligible)
    if ranked := ranking_rule(settings, scale):
        score, count, how = ranked
        if score is ranking.loadings:  # the lower half is noise that standardising has inflated
            count = min(count, max(total // 2, MAX_PANEL_GENES))
        # Genes come in order of variance even if all are used, as seeded algorithms depend on it.
        columns = eligible[np.argsort(-score(data, eligible), kind="stable")[:count]]
        provenance.steps.append(
            f"Of {total:,} genes, the {count:,} with the {how} were used."
            if count < total
            else f"All {total:,} genes were used."
        )
        return columns
    if not isinstance(rule, GeneRule) or rule.file:
        which = "All {:,} genes" if rule == "all" else "The {:,} genes of the given list"
        provenance.steps.append(f"{which.format(total)} were used.")
        return eligible
    try:
        members, values = _class_rows(classes), data.genes(eligible)
        if rule.signal_to_noise:
            columns, how = _signal_to_noise(values, members, rule.signal_to_noise)
        else:
            columns, how = _t_test(values, members, rule.t_test or 1)
    except Unsupported as reason:
        (method,) = rule.part(GeneRule)
        provenance.warnings.append(
            f"Choosing genes by `{method}` was skipped, since {reason}; all genes were used."
        )
        return eligible
    provenance.facts["supervised"] = True
    provenance.steps.append(f"The known classes chose {counted(len(columns), 'gene')}: {how}.")
    return eligible[columns]


def _class_rows(classes: pd.Series | None) -> list[Ints]:
    """The rows of each class; samples without a class take no part."""
    if classes is None:
        raise Unsupported("the dataset names no known classes")
    codes, names = pd.factorize(classes)
    members = [np.flatnonzero(codes == code) for code in range(len(names))]
    if len(members) < 2 or min(map(len, members)) < 2:
        raise Unsupported("it needs at least two classes, each of at least two samples")
    return members


def _signal_to_noise(values: Floats, members: list[Ints], count: int) -> tuple[Ints, str]:
    """(mean in - mean out) / (sd in + sd out) for each class against the rest (Golub 1999)."""
    best = []
    for rows in members:
        inside, outside = values[rows], values[np.setdiff1d(np.concatenate(members), rows)]
        noise = inside.std(axis=0, ddof=1) + outside.std(axis=0, ddof=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = (inside.mean(axis=0) - outside.mean(axis=0)) / noise
        best.append(np.argsort(-ratios, kind="stable")[:count])
    return np.unique(best), f"each class's best {count} by signal-to-noise"


def _t_test(values: Floats, members: list[Ints], alpha: float) -> tuple[Ints, str]:
    """Student's two-tailed test, with pooled variance."""
    if len(members) != 2:
        raise Unsupported(f"it compares two classes and there are {len(members)}")
    with warnings.catch_warnings(action="ignore"):  # a constant gene has no p-value
        columns = np.flatnonzero(ttest_ind(*(values[rows] for rows in members)).pvalue < alpha)
    if not len(columns):
        raise Unsupported(f"no gene reaches p < {alpha:g}")
    return columns, f"p < {alpha:g} in Student's t-test"


@dataclass(frozen=True)
class Normalisation:
    centre: Floats
    spread: Floats

    def apply(self, values: Floats) -> Floats:
        """In place."""
        values -= self.centre
        values /= self.spread
        return values


def fit_normalisation(values: Floats, settings: Preparing, provenance: Provenance) -> Normalisation:
    method = settings.normalise
    centre: Floats = np.zeros(values.shape[1])
    spread: Floats = np.ones(values.shape[1])
    if method == "median_iqr":
        lower, centre, upper = np.quantile(values, [0.25, 0.5, 0.75], axis=0)
        spread = upper - lower
    elif method != "none":
        centre = values.mean(axis=0)
        spread = values.std(axis=0, ddof=1) if method == "standardise" else spread
    if method in NORMALISATION_STEPS:
        provenance.steps.append(NORMALISATION_STEPS[method])
    normalisation = Normalisation(centre, _never_zero(spread))
    means, variances = values.mean(axis=0), gene_variances(values)
    for when, shift, divisor in (("before", 0, 1), ("after", centre, normalisation.spread)):
        centres = (means - shift) / divisor
        squares = values.size * (np.mean(variances / divisor**2) + centres.var())
        deviation = np.sqrt(squares / (values.size - 1))
        provenance.facts |= {f"mean_{when}": centres.mean(), f"sd_{when}": deviation}
    if settings.unit_range:  # this cancels any earlier shift and scale
        provenance.steps.append("Each gene was then scaled to the range 0 to 1.")
        return Normalisation(values.min(axis=0), _never_zero(np.ptp(values, axis=0)))
    return normalisation


def _never_zero(spread: Floats) -> Floats:
    return np.where(spread > 0, spread, 1.0)

"""Whether each cluster is found again in another cohort, and if so, whether a gap sets it apart."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import binom

from kvote.arrays import Bools, Floats, Ints, group_means, random_stream, row_blocks
from kvote.choose.evidence import weigh_gaps
from kvote.geometry.space import Geometry
from kvote.indices.separation import nearest_separations
from kvote.model.signature import Signature, correlations, cosines
from kvote.settings.parameters import PARAMETERS

DISTINCT, OVERLAPPING, ABSENT, UNKNOWN = "distinct", "overlapping", "absent", "cannot tell"
DRAWS = 999
GAP_DRAWS = 99
RECURRENCE_ALPHA = 0.01  # stricter than usual, since every cluster of every level is tested
MIN_TO_REFUTE = 10  # samples in the cohort
MAX_PERMUTED = 500  # samples; fewer only make the test stricter
# This cohort chose neither the clusters nor their number. So the p-value is not doubled, and a
# small tight cluster is a group, and not a set of replicates.
GAP_TEST = replace(PARAMETERS, selection_factor=1, max_sets_per_sample=0)
COLUMNS = [
    "samples",
    "in_group_proportion",
    "statistic",
    "p_value",
    "marker_agreement",
    "replicated",
    "note",
    "verdict",
    "marker_p_value",
]


def group_evidence(
    signature: Signature,
    values: Floats,
    nearest: Ints,
    assigned: Bools,
    subjects: Ints | None = None,
) -> pd.DataFrame:
    """A row for each cluster. `values` is samples x markers, and `nearest` counts from 0.

    Unassigned samples stay with their nearest cluster: leaving them out would open a gap.
    """
    values, patterns = values - values.mean(axis=0), signature.patterns
    scores = Geometry(values, most=MAX_PERMUTED).coordinates
    gaps = weigh_gaps(scores, nearest, subjects, GAP_DRAWS, GAP_TEST)
    present, codes = np.unique(nearest, return_inverse=True)
    separations = dict(zip(present, nearest_separations(scores, codes, PARAMETERS), strict=True))
    in_group = nearest[_neighbours(values)] == nearest
    shares = signature.sizes / signature.sizes.sum()
    rivals = (cosines(patterns, patterns) - 3 * np.eye(len(patterns))).argmax(axis=1)
    rows = []
    for group, rival in enumerate(rivals):
        members = nearest == group
        count = int((members & assigned).sum())
        marker_p = recurrence_p_value(values, patterns[group] - patterns[rival])
        chain = next((chain for chain in gaps.chains if group in chain), [])
        if marker_p > RECURRENCE_ALPHA and len(values) >= MIN_TO_REFUTE:
            verdict, note = ABSENT, "its markers do not vary together"
        elif not assigned.any():
            verdict, note = UNKNOWN, "no sample could be assigned"
        elif count < PARAMETERS.min_size:
            is_lacking = binom.cdf(count, len(values), shares[group]) < RECURRENCE_ALPHA
            verdict = ABSENT if is_lacking else UNKNOWN
            note = "almost no sample resembles it" if is_lacking else "too few samples to tell"
        elif members.all():
            verdict, note = UNKNOWN, "no other cluster to compare it with"
        elif marker_p > RECURRENCE_ALPHA or group not in gaps.tested:
            verdict, note = UNKNOWN, "too few samples to tell"
        elif gaps.p_value > PARAMETERS.alpha or chain:
            others = ", ".join(str(other + 1) for other in chain if other != group)
            verdict = OVERLAPPING
            note = f"no clear gap parts it from {f'cluster {others}' if others else 'the others'}"
        else:
            verdict, note = DISTINCT, ""
        row = {"samples": count, "verdict": verdict, "note": note, "marker_p_value": marker_p}
        if count >= PARAMETERS.min_size and not members.all():
            observed = np.diff(group_means(values, members), axis=0)
            expected = np.diff(group_means(patterns[nearest], members), axis=0)
            row |= {
                "in_group_proportion": in_group[members].mean().round(4),
                "statistic": round(separations[group], 4),
                "p_value": max(gaps.p_value, marker_p),
                "marker_agreement": round(cosines(observed, expected).item(), 4),
            }
        rows.append(row | {"replicated": verdict == DISTINCT})
    return pd.DataFrame(rows, columns=COLUMNS)


def overall_verdict(verdicts: pd.Series) -> str:
    """What holds for more than half of the clusters. Distinct ones count as overlapping too."""
    kinds = {DISTINCT: [DISTINCT], OVERLAPPING: [DISTINCT, OVERLAPPING], ABSENT: [ABSENT]}
    return next((name for name in kinds if verdicts.isin(kinds[name]).mean() > 0.5), UNKNOWN)


def recurrence_p_value(centred: Floats, axis: Floats) -> float:
    """Whether samples vary more along an axis than along random ones with the same weights.

    Nothing of the cohort chose the axis, so this is evidence from the cohort alone.
    """
    subsample, rng = centred[:: -(-len(centred) // MAX_PERMUTED)], random_stream(0, "markers")
    permuted = rng.permuted(np.tile(axis, (DRAWS, 1)), axis=1)
    permuted *= rng.choice([-1, 1], permuted.shape)
    is_as_large = (subsample @ permuted.T).var(axis=0) >= (subsample @ axis).var()
    return (1 + int(is_as_large.sum())) / (1 + DRAWS)


def _neighbours(values: Floats) -> Ints:
    """Each sample's most correlated other, as in Kapp and Tibshirani's in-group proportion."""
    found = []
    for rows in row_blocks(len(values), len(values), cells=1 << 22):
        similarity = correlations(values[rows], values)
        np.fill_diagonal(similarity[:, rows], -np.inf)
        found.append(similarity.argmax(axis=1))
    return np.concatenate(found)

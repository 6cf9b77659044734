"""Whether each cluster is found again in another cohort, as a group and not a cut of a gradient."""

from functools import cache

import numpy as np
import pandas as pd

from kvote.arrays import Bools, Floats, Ints, group_means, random_stream, row_blocks
from kvote.model.signature import ALPHA, Signature, centred, correlations

DRAWS = 999
MIN_GROUP_SIZE = 3  # samples
MAX_DRAW_SIZE = 500  # samples in a draw; a smaller draw only makes a test stricter
COLUMNS = ["samples", "in_group_proportion", "statistic", "p_value", "marker_agreement"]


def group_evidence(
    signature: Signature, values: Floats, nearest: Ints, assigned: Bools
) -> pd.DataFrame:
    """A row for each cluster. `values` is samples x markers, and `nearest` counts from 0.

    Unassigned samples stay with their nearest cluster: leaving them out would open a gap.
    """
    values, patterns = centred(values - values.mean(axis=0)), signature.patterns
    sizes = np.bincount(nearest, minlength=len(patterns))
    testable = np.flatnonzero(sizes >= MIN_GROUP_SIZE).tolist()
    in_group = nearest[_neighbours(values)] == nearest
    rows = []
    for group in range(len(patterns)):
        members = nearest == group
        row = {"samples": int((members & assigned).sum()), "note": "too few samples to tell"}
        if group in testable and len(testable) == 1:
            row["note"] = "no other cluster to compare it with"
        elif group in testable:
            others = [other for other in testable if other != group]
            gaps = [_gap_test(values, patterns, nearest, group, other) for other in others]
            gap_p, statistic, rival = max(gaps, key=lambda gap: (gap[0], -gap[1]))
            marker_p = _marker_p_value(values, patterns[group] - patterns[rival])
            observed = np.diff(group_means(values, members), axis=0)
            expected = np.diff(group_means(patterns[nearest], members), axis=0)
            faults = {
                "most samples nearest to it are unassigned": assigned[members].mean() < 0.5,
                "its markers do not vary together": marker_p > ALPHA,
                f"no clear gap parts it from cluster {rival + 1}": gap_p > ALPHA,
            }
            row |= {
                "in_group_proportion": in_group[members].mean().round(4),
                "statistic": round(statistic, 4),
                "p_value": max(gap_p, marker_p),
                "marker_agreement": round(correlations(observed, expected).item(), 4),
                "note": next((fault for fault, applies in faults.items() if applies), ""),
            }
        rows.append(row)
    table = pd.DataFrame(rows, columns=[*COLUMNS, "note"])
    table.insert(len(COLUMNS), "replicated", table["note"] == "")
    return table


def _neighbours(values: Floats) -> Ints:
    """Each sample's most correlated other, as in Kapp and Tibshirani's in-group proportion."""
    found = []
    for rows in row_blocks(len(values), len(values), cells=1 << 22):
        similarity = correlations(values[rows], values)
        np.fill_diagonal(similarity[:, rows], -np.inf)
        found.append(similarity.argmax(axis=1))
    return np.concatenate(found)


def _gap_test(
    values: Floats, patterns: Floats, nearest: Ints, group: int, rival: int
) -> tuple[float, float, int]:
    """The p-value and Cohen's d of two clusters, along the training data's axis between them."""
    scores = values @ (patterns[group] - patterns[rival])
    one, other = scores[nearest == group], scores[nearest == rival]
    n = len(one) + len(other)
    variance = (len(one) * one.var() + len(other) * other.var()) / (n - 2)
    d = float((one.mean() - other.mean()) / np.sqrt(max(variance, 1e-12)))
    return _empirical_p_value(_null_effect_sizes(min(n, MAX_DRAW_SIZE)) >= d), d, rival


@cache
def _null_effect_sizes(n: int) -> Floats:
    """The null distribution of Cohen's d: the best cut of n uniform values, which have no gap."""
    draws = centred(np.sort(random_stream(0, "gradient", n).random((DRAWS, n))))
    left = np.arange(1, n)
    weights = left * (n - left) / n
    differences = -draws.cumsum(axis=1)[:, :-1] / weights
    within = (draws**2).sum(axis=1, keepdims=True) - weights * differences**2
    d = differences / np.sqrt(within / (n - 2))
    return d[:, MIN_GROUP_SIZE - 1 : n - MIN_GROUP_SIZE].max(axis=1)


def _marker_p_value(values: Floats, axis: Floats) -> float:
    """Whether samples vary more along an axis than along the same with its genes permuted."""
    subsample = values[:: -(-len(values) // MAX_DRAW_SIZE)]
    permuted = random_stream(0, "markers").permuted(np.tile(axis, (DRAWS, 1)), axis=1)
    return _empirical_p_value((subsample @ permuted.T).var(axis=0) >= (subsample @ axis).var())


def _empirical_p_value(is_as_extreme: Bools) -> float:
    return (1 + int(is_as_extreme.sum())) / (1 + DRAWS)

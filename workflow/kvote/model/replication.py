"""Whether each cluster is found again in another cohort, as a group and not a cut of a gradient."""

from functools import cache

import numpy as np
import pandas as pd

from kvote.arrays import Bools, Floats, Ints, group_means, random_stream, row_blocks
from kvote.model.signature import SIGNIFICANT, Signature, centred, correlations

DRAWS = 999
LEAST_GROUP = 3  # samples
MOST_DRAWN = 500  # samples in a draw; a smaller draw only makes a test stricter
COLUMNS = ["samples", "in_group_proportion", "statistic", "p_value", "marker_agreement"]


def group_evidence(
    signature: Signature, values: Floats, nearest: Ints, assigned: Bools
) -> pd.DataFrame:
    """A row for each cluster. `values` is samples x markers, and `nearest` counts from 0.

    Unassigned samples stay with their nearest cluster: leaving them out would open a gap.
    """
    values, patterns = centred(values - values.mean(axis=0)), signature.patterns
    sizes = np.bincount(nearest, minlength=len(patterns))
    seen = np.flatnonzero(sizes >= LEAST_GROUP).tolist()
    in_group = nearest[_neighbours(values)] == nearest
    rows = []
    for group in range(len(patterns)):
        members = nearest == group
        row = {"samples": int((members & assigned).sum()), "note": "too few samples to tell"}
        if group in seen and len(seen) == 1:
            row["note"] = "no other cluster to compare it with"
        elif group in seen:
            gaps = [_gap(values, patterns, nearest, group, it) for it in seen if it != group]
            gap_p, statistic, rival = max(gaps, key=lambda gap: (gap[0], -gap[1]))
            marker_p = _marker_p_value(values, patterns[group] - patterns[rival])
            theirs, ours = (
                np.diff(group_means(it, members), axis=0) for it in (values, patterns[nearest])
            )
            faults = {
                "most samples nearest to it are unassigned": assigned[members].mean() < 0.5,
                "its markers do not vary together": marker_p > SIGNIFICANT,
                f"no clear gap parts it from cluster {rival + 1}": gap_p > SIGNIFICANT,
            }
            row |= {
                "in_group_proportion": in_group[members].mean().round(4),
                "statistic": round(statistic, 4),
                "p_value": max(gap_p, marker_p),
                "marker_agreement": round(correlations(theirs, ours).item(), 4),
                "note": next((fault for fault, is_so in faults.items() if is_so), ""),
            }
        rows.append(row)
    table = pd.DataFrame(rows, columns=[*COLUMNS, "note"])
    table.insert(len(COLUMNS), "replicated", table["note"] == "")
    return table


def _neighbours(values: Floats) -> Ints:
    """Each sample's most correlated other, as in Kapp and Tibshirani's in-group proportion."""
    found = []
    for rows in row_blocks(len(values), len(values), cells=1 << 22):
        likeness = correlations(values[rows], values)
        np.fill_diagonal(likeness[:, rows], -np.inf)
        found.append(likeness.argmax(axis=1))
    return np.concatenate(found)


def _gap(
    values: Floats, patterns: Floats, nearest: Ints, group: int, rival: int
) -> tuple[float, float, int]:
    """The p-value and Cohen's d of two clusters, along the training data's axis between them."""
    places = values @ (patterns[group] - patterns[rival])
    one, other = places[nearest == group], places[nearest == rival]
    n = len(one) + len(other)
    variance = (len(one) * one.var() + len(other) * other.var()) / (n - 2)
    d = float((one.mean() - other.mean()) / np.sqrt(max(variance, 1e-12)))
    return _share(_cuts_of_a_gradient(min(n, MOST_DRAWN)) >= d), d, rival


@cache
def _cuts_of_a_gradient(n: int) -> Floats:
    """Cohen's d at the best cut of n uniform values: the flattest shape that has no gap."""
    draws = centred(np.sort(random_stream(0, "gradient", n).random((DRAWS, n))))
    left = np.arange(1, n)
    weights = left * (n - left) / n
    differences = -draws.cumsum(axis=1)[:, :-1] / weights
    within = (draws**2).sum(axis=1, keepdims=True) - weights * differences**2
    d = differences / np.sqrt(within / (n - 2))
    return d[:, LEAST_GROUP - 1 : n - LEAST_GROUP].max(axis=1)


def _marker_p_value(values: Floats, axis: Floats) -> float:
    """Whether samples vary more along an axis than along the same with its genes permuted."""
    some = values[:: -(-len(values) // MOST_DRAWN)]
    permuted = random_stream(0, "markers").permuted(np.tile(axis, (DRAWS, 1)), axis=1)
    return _share((some @ permuted.T).var(axis=0) >= (some @ axis).var())


def _share(is_as_extreme: Bools) -> float:
    return (1 + int(is_as_extreme.sum())) / (1 + DRAWS)

"""Test the clusters against each column of the sample sheet."""

import numpy as np
import pandas as pd

from kvote.explain.agreement import cross_counts
from kvote.explain.sheet import as_numbers, known_values
from kvote.explain.statistics import (
    Outcome,
    chi_squared,
    expected_counts,
    false_discovery_rates,
    kruskal_wallis,
)

ASSOCIATION_COLUMNS = ["column", "kind", "samples", *Outcome._fields, "fdr", "pattern", "note"]
FEWEST_DISTINCT_NUMBERS = 6
MOST_LEVELS = 500
DEPTH = "(sequencing depth)"


def association_table(
    sheet: pd.DataFrame, clusters: pd.Series, categories: set[str]
) -> pd.DataFrame:
    """One row for each column of `sheet` (text, indexed by sample), best supported first.

    Columns named in `categories` are never read as quantities. A column that cannot be tested
    keeps its row, with the reason in `note`.
    """
    rows = [
        {"column": name} | _test(known_values(sheet[name]), clusters, name in categories)
        for name in sheet
    ]
    table = pd.DataFrame(rows, columns=ASSOCIATION_COLUMNS)
    table["fdr"] = false_discovery_rates(table["p_value"])
    return table.sort_values(["p_value", "strength"], ascending=[True, False], ignore_index=True)


def _test(text: pd.Series, clusters: pd.Series, is_category: bool) -> dict[str, object]:
    clusters, numbers = clusters[text.index], as_numbers(text)
    # A few words among many numbers, such as "unknown" or ">89", do not make a category.
    is_number = numbers.nunique() >= FEWEST_DISTINCT_NUMBERS and numbers.notna().mean() >= 0.8
    if is_number and not is_category:
        kind, values = "number", numbers.dropna()
    else:
        kind, values = "category", text
    row = {"kind": kind, "samples": len(values)}
    clusters, levels = clusters[values.index], values.nunique()
    if levels < 2:
        return row | {"note": "the same for all samples" if levels else "empty"}
    if clusters.nunique() < 2:
        return row | {"note": "known in only one cluster"}
    if kind == "category" and levels > min(len(values) / 2, MOST_LEVELS):
        return row | {"note": "too many different values"}
    if kind == "category":
        outcome = chi_squared(cross_counts(clusters, values))
        return row | outcome._asdict() | {"pattern": _commonest_excess(values, clusters)}
    row |= kruskal_wallis(values, clusters)._asdict() | {"pattern": _extremes(values, clusters)}
    if words := len(text) - len(values):
        row["note"] = f"values left out because they are not numbers: {words}"
    return row


def _commonest_excess(values: pd.Series, clusters: pd.Series) -> str:
    """Describe the level and cluster that meet most in excess of chance."""
    counts = cross_counts(clusters, values)
    expected = expected_counts(counts)
    row, column = np.unravel_index(np.argmax((counts - expected) / expected**0.5), counts.shape)
    inside, size = counts[row, column], counts[row].sum()
    level, cluster = sorted(set(values))[column], sorted(set(clusters))[row]
    return (
        f"{level}: {inside} of {size} in cluster {cluster}, "
        f"{counts[:, column].sum() - inside} of {len(values) - size} elsewhere"
    )


def _extremes(values: pd.Series, clusters: pd.Series) -> str:
    """Describe the clusters with the lowest and the highest median."""
    medians = values.groupby(clusters).median().sort_values(kind="stable").iloc[[0, -1]]
    low, high = (
        f"{median:{',.0f' if abs(median) >= 1000 else '.3g'}} in cluster {cluster}"
        for cluster, median in medians.items()
    )
    return f"Median from {low} to {high}"

"""Test the clusters against each column of the sample sheet, and warn of technical ones."""

import re

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from kvote.arrays import Floats, one_hot

ALPHA = 0.05
MAX_CATEGORIES = 500  # a column with more categories than this holds ids
MIN_EXPECTED = 5  # Cochran's rule for the chi-squared approximation
RANDOM_TABLES = 9_999
RANDOM_TABLES_IF_LARGE = 1_999
LARGE_TABLE = 200  # cells
MEDIUM_EFFECT, LARGE_EFFECT = 0.3, 0.5  # Cohen's medium and large effects
DEPTH, DETECTED, SEX = "(sequencing depth)", "(genes detected)", "(inferred sex)"
ACCESSION = r"(?:GSM|[SED]R[RXS]|SAM[NED]A?)(\d+)"  # of GEO, the read archives and BioSample
ORDER_ALPHA = 0.01  # stricter than `ALPHA`, since every level of every run is tested
BATCH_WORDS = re.compile(
    r"batch|flow ?cell|\b(plate|run|lane|chip|slide|array|pool|lot|kit|lab|laboratory|cent(er|re)"
    r"|platform|instrument|scanner|sequencer|operator|technician|tss|source site"
    r"|(scan|hyb\w*|seq\w*|processing|extraction|library) ?(date|day))(s|id)?\b"
)
DEPTH_WORDS = re.compile(r"\b((seq\w*|read) ?depth|lib(rary)? ?size|(total|n) ?(reads|counts?))\b")
COLUMNS = ["column", "kind", "samples", "test", "statistic", "strength", "p_value", "fdr"]
Row = dict[str, object]


def false_discovery_rates(p_values: ArrayLike) -> Floats:
    """Benjamini and Hochberg's adjusted p-values. NaN stays NaN and is not counted."""
    rates = np.array(p_values, dtype=float)
    tested = ~np.isnan(rates)
    rates[tested] = stats.false_discovery_control(rates[tested])
    return rates


def association_table(sheet: pd.DataFrame, clusters: pd.Series) -> pd.DataFrame:
    """One row for each column of the typed `sheet`, best supported first.

    `clusters` holds whole labels, or else scores. `strength` runs from 0 (unrelated) to 1. A column
    that cannot be tested keeps its row, with the reason in `note`.
    """
    rows = [{"column": name} | _test(sheet[name].dropna(), clusters) for name in sheet]
    table = pd.DataFrame(rows, columns=[*COLUMNS, "pattern", "note"])
    table["fdr"] = false_discovery_rates(table["p_value"])
    return table.sort_values(["p_value", "strength"], ascending=[True, False], ignore_index=True)


def _test(values: pd.Series, clusters: pd.Series) -> Row:
    is_number = values.dtype.kind == "f"
    row: Row = {"kind": "number" if is_number else "category", "samples": len(values)}
    clusters, n_unique = clusters[values.index], values.nunique()
    if n_unique < 2:
        return row | {"note": "the same for all samples" if n_unique else "empty"}
    if clusters.nunique() < 2:
        return row | {"note": "known in only one cluster"}
    are_scores = clusters.dtype.kind == "f"
    if is_number:
        return row | (_test_trend if are_scores else _test_numeric)(values, clusters)
    if n_unique > min(len(values) / 2, MAX_CATEGORIES):
        return row | {"note": "too many different values"}
    if are_scores:
        return row | _test_numeric(clusters, values, "")
    return row | _test_categorical(values, clusters)


def _test_trend(values: pd.Series, scores: pd.Series) -> Row:
    test = stats.spearmanr(values, scores)
    return {
        "test": "Spearman",
        "statistic": test.statistic,
        "strength": abs(test.statistic),
        "p_value": test.pvalue,
        "pattern": f"{'Rises' if test.statistic > 0 else 'Falls'} with the score",
    }


def _test_numeric(values: pd.Series, clusters: pd.Series, noun: str = "cluster ") -> Row:
    """The Kruskal-Wallis test, and the clusters with the lowest and the highest median."""
    groups = values.groupby(clusters)
    test = stats.kruskal(*(group.to_numpy() for _, group in groups))
    low, high = (
        f"{median:{',.0f' if abs(median) >= 1000 else '.3g'}} in {noun}{cluster}"
        for cluster, median in groups.median().sort_values(kind="stable").iloc[[0, -1]].items()
    )
    return {
        "test": "Kruskal-Wallis",
        "statistic": test.statistic,
        "strength": (test.statistic / (len(values) - 1)) ** 0.5,
        "p_value": test.pvalue,
        "pattern": f"Median from {low} to {high}",
    }


def _test_categorical(values: pd.Series, clusters: pd.Series) -> Row:
    """Pearson's test, Cramér's V, and the most over-represented category of any cluster."""
    (cluster_ids, categories), counts = stats.contingency.crosstab(clusters, values.to_numpy(str))
    statistic, p_value, _, expected = stats.chi2_contingency(counts, correction=False)
    is_sparse = expected.min() < MIN_EXPECTED
    row, column = np.unravel_index(np.argmax((counts - expected) / expected**0.5), counts.shape)
    inside, size = counts[row, column], counts[row].sum()
    return {
        "test": "chi-squared, simulated" if is_sparse else "chi-squared",
        "statistic": statistic,
        "strength": stats.contingency.association(counts),
        "p_value": _simulated_p(counts, statistic) if is_sparse else p_value,
        "pattern": f"{categories[column]}: {inside} of {size} in cluster {cluster_ids[row]}, "
        f"{counts[:, column].sum() - inside} of {len(values) - size} elsewhere",
    }


def _simulated_p(counts: np.ndarray, statistic: float) -> float:
    """Sorted margins and a fixed seed make the result independent of the labels' names."""
    tables = stats.random_table(np.sort(counts.sum(axis=1)), np.sort(counts.sum(axis=0)), seed=0)
    drawn = tables.rvs(RANDOM_TABLES if counts.size <= LARGE_TABLE else RANDOM_TABLES_IF_LARGE)
    by_chance = ((drawn - tables.mean()) ** 2 / tables.mean()).sum(axis=(1, 2))
    return (1 + np.count_nonzero(by_chance >= statistic - 1e-9)) / (1 + len(drawn))


def _words(name: str) -> str:
    """A column's name as lower-case words: "scanDate_2" gives "scan date "."""
    return re.sub(r"[^a-z]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def named_like_batch(name: str) -> bool:
    return bool(BATCH_WORDS.search(_words(name)))


def is_technical(name: str, removed: str | None) -> bool:
    return (
        name in (removed, DEPTH) or named_like_batch(name) or bool(DEPTH_WORDS.search(_words(name)))
    )


def quality_columns(quality: pd.DataFrame) -> pd.DataFrame:
    """What preparation learnt about each sample, to be tested as the sheet's columns are."""
    names = {"depth": DEPTH, "genes_detected": DETECTED, "sex": SEX}
    columns = quality.set_index("sample").filter(list(names)).dropna(axis="columns", how="all")
    return columns.infer_objects().rename(columns=names)


def confounding_warnings(
    associations: pd.DataFrame, removed: str | None, subject: str = "The clusters"
) -> list[str]:
    """A sentence for each technical column that the clusters follow.

    `removed` is the batch column whose effect was taken out before clustering.
    """
    followed = (associations["fdr"] < ALPHA) & (associations["strength"] >= MEDIUM_EFFECT)
    strengths = associations[followed].set_index("column")["strength"]
    biological = [name for name in strengths.index if not is_technical(name, removed)]
    best_biological = max(strengths[biological].drop(DETECTED, errors="ignore"), default=0)
    warnings = []
    for name, strength in associations.loc[followed, ["column", "strength"]].to_numpy():
        follow = "follow" if strength >= LARGE_EFFECT else "partly follow"
        size = f"(strength {strength:.2f} out of 1)"
        if name == removed:
            warnings.append(
                f"{subject} still {follow} the batch column {name!r} {size} although its mean "
                "effect was removed, so they may be technical."
            )
        elif name == DEPTH or DEPTH_WORDS.search(_words(name)):
            where = "" if name == DEPTH else f" in the column {name!r}"
            warnings.append(
                f"{subject} {follow} sequencing depth{where} {size}, so they may be technical. "
                "Check the shallowest libraries."
            )
        elif name == DETECTED and strength > best_biological:
            warnings.append(
                f"{subject} {follow} the number of genes detected {size}. It differs between "
                "kinds of sample, but also with their quality, so check those with the fewest."
            )
        elif named_like_batch(name):
            warnings.append(
                f"{subject} {follow} the column {name!r} {size}, which looks like a batch, so "
                f"they may be technical. To remove it, set “batch: {name}” for this dataset."
            )
    return warnings


def order_warnings(clusters: pd.Series, associated: pd.DataFrame) -> list[str]:
    """Warn if neighbouring samples share a cluster, which is how an unrecorded batch shows.

    `clusters` is in the file's order. `associated` holds the typed columns that the clusters
    follow, of which any may explain the order instead.
    """
    orders = {"the order of the samples in the file": clusters}
    numbers = clusters.index.to_series().astype(str).str.extract(ACCESSION)[0].astype(float)
    if numbers.notna().all():
        orders["the order of the samples' accession numbers"] = clusters.iloc[numbers.argsort()]
    columns = [pd.Series(0, clusters.index)] + [
        pd.qcut(column, 5, labels=False, duplicates="drop") if column.dtype.kind == "f" else column
        for _, column in associated.items()
    ]
    return [
        f"The clusters follow {order}, and no column of the sheet explains that. If the samples "
        "were processed in that order, the clusters may be batches."
        for order, ordered in orders.items()
        if all(_come_in_runs(ordered, column[ordered.index]) for column in columns)
    ][:1]


def _come_in_runs(clusters: pd.Series, strata: pd.Series) -> bool:
    """Whether neighbours share a cluster more often than their strata predict, by Cohen's kappa."""
    members = pd.DataFrame(one_hot(clusters))
    shares = members.groupby(pd.factorize(strata)[0]).transform("mean").to_numpy()
    expected = min(1, (shares[1:] * shares[:-1]).sum(axis=1).mean())
    is_shared = np.diff(clusters) == 0
    p_value = stats.binom.sf(is_shared.sum() - 1, len(is_shared), expected)
    return p_value < ORDER_ALPHA and is_shared.mean() - expected >= MEDIUM_EFFECT * (1 - expected)


def once_per_subject(
    columns: pd.DataFrame, clusters: pd.Series, subjects: pd.Series, batch: str | None
) -> pd.DataFrame:
    """Keep a repeated value once for each subject and cluster, except in technical columns."""
    columns = columns.copy()
    for name in columns:
        if name != subjects.name and not is_technical(name, batch):
            rows = pd.DataFrame({"subject": subjects, "cluster": clusters, "value": columns[name]})
            columns[name] = columns[name].mask(rows.duplicated() & subjects.notna())
    return columns

"""Kaplan-Meier curves and the log-rank test."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2, norm
from statsmodels.duration.survfunc import SurvfuncRight, survdiff

from kvote.arrays import Floats, Ints, row_blocks
from kvote.words import counted

MIN_EVENTS_PER_CLUSTER = 10  # in proportion to its size; with fewer, chi-squared is too liberal
PERMUTATIONS = 9_999


def survival_curves(follow_up: pd.DataFrame) -> pd.DataFrame:
    """Kaplan-Meier estimates for a (cluster, time, event) table, at each time that occurs.

    `lower` and `upper` bound a 95% interval, from Greenwood's variance on the log scale.
    """
    curves = []
    for cluster, members in follow_up.groupby("cluster"):
        steps = members.groupby("time")["event"].agg(events="sum", censored="size")
        steps.insert(0, "at_risk", steps["censored"][::-1].cumsum())
        steps["censored"] -= steps["events"]
        fit = SurvfuncRight(members["time"], members["event"])
        place = fit.surv_times.searchsorted(steps.index, side="right")
        survival, error = np.r_[1, fit.surv_prob][place], np.r_[0, fit.surv_prob_se][place]
        spread = np.exp(norm.ppf(0.975) * error / np.where(survival > 0, survival, np.nan))
        bounds = {"lower": survival / spread, "upper": np.minimum(survival * spread, 1)}
        curves.append(steps.assign(cluster=cluster, survival=survival, **bounds))
    return pd.concat(curves).set_index("cluster", append=True).swaplevel().reset_index()


def median_survival(curve: pd.DataFrame) -> float | None:
    """The time at which one curve falls to a half; the middle of the step if it rests there."""
    reached = curve.loc[curve["survival"] <= 0.5 + 1e-9, "time"]
    passed = curve.loc[curve["survival"] < 0.5 - 1e-9, "time"]
    if reached.empty:
        return None
    return float(reached.iloc[0] if passed.empty else (reached.iloc[0] + passed.iloc[0]) / 2)


def log_rank(follow_up: pd.DataFrame) -> tuple[float, int, float] | None:
    """The log-rank statistic, degrees of freedom and p-value; None if nothing is comparable."""
    first_event = follow_up.loc[follow_up["event"] == 1, "time"].min()
    # A cluster that was censored whole before any event says nothing.
    compared = follow_up[follow_up.groupby("cluster")["time"].transform("max") >= first_event]
    if (clusters := compared["cluster"].nunique()) < 2:
        return None
    try:
        statistic, _ = survdiff(compared["time"], compared["event"], compared["cluster"])
    except np.linalg.LinAlgError:  # everyone had the event at one time
        return None
    return float(statistic), clusters - 1, float(chi2.sf(statistic, clusters - 1))


def permutation_p_value(follow_up: pd.DataFrame, draws: int = PERMUTATIONS) -> float:
    """Of the sum of (O - E)^2 / E. Sorting makes it independent of order, ids and labels."""
    ordered = follow_up.sort_values(["time", "event"])
    times, events = ordered["time"].to_numpy(), ordered["event"].to_numpy(float)
    hazards = events / (len(times) - times.searchsorted(times))
    expected = hazards.cumsum()[times.searchsorted(times, side="right") - 1]

    def statistics(labels: Ints) -> Floats:
        """For each row of labels."""
        sums = np.array([(labels == label) @ np.c_[events, expected] for label in clusters])
        return ((sums[..., 0] - sums[..., 1]) ** 2 / sums[..., 1].clip(1e-12)).sum(axis=0)

    labels, rng = pd.factorize(ordered["cluster"])[0].astype(np.int8), np.random.default_rng(0)
    clusters = np.unique(labels)
    by_size, observed = np.repeat(clusters, np.sort(np.bincount(labels))), statistics(labels[None])
    blocks = (
        np.tile(by_size, (rows.stop - rows.start, 1)) for rows in row_blocks(draws, len(labels))
    )
    as_large = sum(
        (statistics(rng.permuted(block, axis=1)) >= observed - 1e-9).sum() for block in blocks
    )
    return float(1 + as_large) / (1 + draws)


def log_rank_facts(follow_up: pd.DataFrame, draws: int = PERMUTATIONS) -> dict[str, Any]:
    """The log-rank test, by permutation if a cluster is too small for the approximation."""
    statistic, freedom, p_value = log_rank(follow_up) or (None, None, None)
    test = {"statistic": statistic, "degrees_of_freedom": freedom, "p_value": p_value}
    fewest_events = follow_up["cluster"].value_counts().min() * follow_up["event"].mean()
    if p_value is None or fewest_events >= MIN_EVENTS_PER_CLUSTER:
        return test
    return test | {"p_value": permutation_p_value(follow_up, draws), "permutations": draws}


def cluster_facts(curves: pd.DataFrame) -> list[dict[str, Any]]:
    """Each cluster's samples, events and median, and its mean while most clusters are followed."""
    end = curves.groupby("cluster")["time"].max().median()
    return [
        {
            "cluster": int(cluster),
            "samples": int(curve["at_risk"].iloc[0]),
            "events": int(curve["events"].sum()),
            "median": median_survival(curve),
            "restricted_mean": round(
                float(
                    np.diff(np.r_[0, curve["time"], end].clip(max=end))
                    @ np.r_[1, curve["survival"]]
                ),
                6,
            ),
        }
        for cluster, curve in curves.groupby("cluster")
    ]


def one_row_per_subject(
    follow_up: pd.DataFrame, subjects: pd.Series
) -> tuple[pd.DataFrame, list[str]]:
    """Each subject's longest follow-up, in the cluster of most of its samples; and a note."""
    known = subjects[follow_up.index].dropna()
    if known.is_unique:
        return follow_up, []
    counts = pd.crosstab(known, follow_up.loc[known.index, "cluster"])
    is_tied = counts.eq(counts.max(axis=1), axis=0).sum(axis=1) > 1
    home = known.map(counts.idxmax(axis=1)[~is_tied])
    at_home = follow_up.loc[known.index].loc[lambda rows: rows["cluster"] == home]
    kept = at_home.groupby(known)["time"].idxmax()
    note = "Each subject counts once, in the cluster that holds most of its samples."
    if is_tied.any():
        note += f" Left out, as split evenly: {counted(is_tied.sum(), 'subject')}."
    return follow_up.drop(known.index.difference(pd.Index(kept))), [note]

"""Kaplan-Meier curves and the log-rank test."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtrc, ndtri

CURVE_COLUMNS = ["cluster", "time", "at_risk", "events", "censored", "survival", "lower", "upper"]


def survival_curves(follow_up: pd.DataFrame) -> pd.DataFrame:
    """Kaplan-Meier estimates for a (cluster, time, event) table, at each time that occurs.

    `lower` and `upper` bound a 95% interval, from Greenwood's variance on the log scale.
    """
    steps = follow_up.groupby(["cluster", "time"])["event"].agg(events="sum", leaving="size")
    steps = steps.reset_index()
    cluster, events = steps["cluster"], steps["events"]
    steps["censored"] = steps["leaving"] - events
    steps["at_risk"] = at_risk = steps[::-1].groupby("cluster")["leaving"].cumsum()[::-1]
    steps["survival"] = survival = (1 - events / at_risk).groupby(cluster).cumprod()
    variance = (events / at_risk / (at_risk - events)).where(survival > 0).groupby(cluster).cumsum()
    spread = np.exp(ndtri(0.975) * np.sqrt(variance))
    steps["lower"], steps["upper"] = survival / spread, (survival * spread).clip(upper=1)
    return steps[CURVE_COLUMNS]


def median_survival(curve: pd.DataFrame) -> float | None:
    """The time at which one curve falls to a half; the middle of the step if it rests there."""
    reached = curve.loc[curve["survival"] <= 0.5 + 1e-9, "time"]
    passed = curve.loc[curve["survival"] < 0.5 - 1e-9, "time"]
    if reached.empty:
        return None
    return float(reached.iloc[0] if passed.empty else (reached.iloc[0] + passed.iloc[0]) / 2)


def log_rank(follow_up: pd.DataFrame) -> tuple[float, int, float] | None:
    """The log-rank statistic, degrees of freedom and p-value; None if nothing is comparable."""
    by_time = follow_up.groupby(["time", "cluster"])["event"]
    events: NDArray[np.float64] = by_time.sum().unstack(fill_value=0).to_numpy(float)
    at_risk = by_time.size().unstack(fill_value=0).to_numpy(float)[::-1].cumsum(axis=0)[::-1]
    all_events, all_at_risk = events.sum(axis=1), at_risk.sum(axis=1)
    shares = at_risk / all_at_risk[:, None]
    excess = events.sum(axis=0) - all_events @ shares
    weights = all_events * (all_at_risk - all_events) / np.maximum(all_at_risk - 1, 1)
    covariance = np.diag(weights @ shares) - shares.T @ (shares * weights[:, None])
    variances, axes = np.linalg.eigh(covariance)
    informative = variances > 1e-9
    if not informative.any():
        return None
    statistic = float(((excess @ axes[:, informative]) ** 2 / variances[informative]).sum())
    freedom = int(informative.sum())
    return statistic, freedom, float(chdtrc(freedom, statistic))

"""Cox models: the clusters' hazard ratios, and whether they add to the clinical columns."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2, norm
from statsmodels.duration.hazard_regression import PHReg, PHRegResults

from kvote.arrays import Floats
from kvote.explain.associations import ALPHA
from kvote.words import counted, joined

FEWEST_EVENTS = 5
EVENTS_PER_TERM = 5  # fewer make a Cox model unreliable (Vittinghoff and McCulloch 2007)
MAX_CATEGORIES = 12  # of a column that is tried as a confounder
MAX_CONFOUNDERS = 3
UNBOUNDED = 10  # above this standard error, a term of range 1 has no usable hazard ratio
# Another tool's subtypes restate the clusters, so they cannot explain their survival away.
SUBTYPE = re.compile(  # a column's name, or one of its classes
    r"(?i)(?!.*(histo|patho))(.*(sub.?(type|group|class)|clust|consensus|predicted|pam.?50|cms|nmf"
    r"|(molecular|expression|rna).?(class|type|group))|lum(inal|.?[ab]$)|proneural|mesenchymal|c\d$)"
)


def terms_of(covariates: pd.DataFrame) -> pd.DataFrame:
    """Numbers stay as they are, and each category of a column is set against its commonest."""
    terms = {}
    for name, column in covariates.items():
        if column.dtype.kind == "f":
            terms[str(name)] = column
        else:
            counts = column.value_counts().sort_index()
            for category in counts.index.drop(counts.idxmax()) if len(counts) else []:
                terms[f"{name}: {category}"] = (column == category).astype(float)
    return pd.DataFrame(terms, index=covariates.index)


def cox_model(
    follow_up: pd.DataFrame, covariates: pd.DataFrame, reference: int | None = None
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Fit the clusters and the typed `covariates` to a (cluster, time, event) table.

    Returns a row for each term, against the `reference` or else the first cluster with an event,
    and facts that include the likelihood-ratio test of the clusters given the covariates. Ties
    follow Efron, as in R.
    """
    covariates = covariates.loc[follow_up.index]
    complete = covariates.dropna()
    lacking = [repr(name) for name in covariates if covariates[name].hasnans]
    follow_up = follow_up.loc[complete.index]
    clusters = pd.get_dummies(follow_up["cluster"], prefix="cluster", prefix_sep=" ", dtype=float)
    with_events = follow_up.loc[follow_up["event"] == 1, "cluster"]
    is_refused = reference is not None and reference not in with_events.to_numpy()
    reference = with_events.min() if reference is None or is_refused else reference
    clusters = clusters.drop(columns=f"cluster {reference}", errors="ignore")
    asked = terms_of(complete)
    adjustment = _independent(asked)
    clashes = {name: f"{name} (sheet)" for name in clusters}
    terms = _independent(adjustment.rename(columns=clashes).join(clusters))
    events, added = int(follow_up["event"].sum()), terms.shape[1] - adjustment.shape[1]
    facts: dict[str, Any] = {
        "adjusted_for": list(covariates),
        "adjusted_p_value": None,
        "cox_samples": len(follow_up),
        "cox_events": events,
        "cox_notes": [],
    }
    if is_refused:
        facts["cox_notes"].append("The `reference` group has no event, so another takes its place.")
    if lacking:
        facts["cox_notes"].append(
            f"The Cox model leaves out {counted(len(covariates) - len(complete), 'sample')} "
            f"with no value for {' or '.join(lacking)}."
        )
    full = (
        _fit(follow_up, terms) if added and events >= max(FEWEST_EVENTS, terms.shape[1]) else None
    )
    base = _fit(follow_up, adjustment) if full and adjustment.shape[1] else None
    if full is None or (base is None and adjustment.shape[1]):
        why = (
            "the covariates decide the clusters"
            if events and not added
            else f"{counted(events, 'event')} cannot support it"
        )
        facts["cox_notes"].append(f"No Cox model was fitted: {why}.")
        return pd.DataFrame(), facts
    without = base.llf if base else full.model.loglike(np.zeros(terms.shape[1]))
    facts["adjusted_p_value"] = float(chi2.sf(2 * (full.llf - without), added))
    facts["reference"] = int(reference)
    facts["concordance"] = concordance(follow_up, full.model.exog @ full.params)
    facts["concordance_without"] = (
        concordance(follow_up, base.model.exog @ base.params) if base else 0.5
    )
    table = _term_table(full, terms, follow_up)
    if idle := asked.columns.difference(adjustment.columns).tolist():
        facts["cox_notes"].append(f"The other covariates already decide {joined(idle)}.")
    if added < clusters.shape[1]:
        facts["cox_notes"].append("The covariates decide some clusters, which have no term.")
    if events < EVENTS_PER_TERM * len(table):
        facts["cox_notes"].append(f"{events} events are few for {counted(len(table), 'term')}.")
    if changing := table.loc[table["proportional_p_value"] < ALPHA / len(table), "term"].tolist():
        facts["cox_notes"].append(
            f"The hazard ratio of {joined(changing)} changes over time, so it is only an average."
        )
    return pd.concat([table[-added:], table[:-added]], ignore_index=True), facts


def score_term(follow_up: pd.DataFrame, covariates: pd.DataFrame, score: pd.Series) -> list[float]:
    """A score's hazard ratio, its interval and its p-value, given the covariates; or NaN."""
    complete = covariates.loc[follow_up.index].dropna()
    follow_up, terms = follow_up.loc[complete.index], terms_of(complete)
    terms = _independent(terms.set_axis(range(terms.shape[1]), axis=1).assign(score=score))
    is_possible = "score" in terms and follow_up["event"].sum() >= max(
        FEWEST_EVENTS, terms.shape[1]
    )
    if not is_possible or not (fit := _fit(follow_up, terms)):
        return [np.nan] * 4
    logs = fit.params[-1] + norm.ppf([0.5, 0.025, 0.975]) * fit.bse[-1]
    return [*np.exp(logs / np.ptp(terms["score"])), fit.pvalues[-1]]


def concordance(follow_up: pd.DataFrame, risk: Floats) -> float:
    """Harrell's C: how often, of two patients, the one with the earlier event has more risk."""
    times, is_event = follow_up["time"].to_numpy(), follow_up["event"].to_numpy(bool)
    order = np.lexsort((~is_event, times))  # at one time, the events come first
    times, is_event, risk = times[order], is_event[order], risk[order].round(9)
    later = (
        np.searchsorted(times, times[is_event])
        + pd.Series(times[is_event]).groupby(times[is_event]).transform("size").to_numpy()
    )
    signs = sum(
        np.sign(own - risk[start:]).sum() for own, start in zip(risk[is_event], later, strict=True)
    )
    return round(float(0.5 + signs / max(2 * (len(times) - later).sum(), 1)), 6)


def confounders(follow_up: pd.DataFrame, followed: pd.DataFrame) -> list[str]:
    """Of the typed columns that the clusters follow, the first that predict survival themselves."""
    found: list[str] = []
    for name, column in followed.loc[follow_up.index].items():
        known = column.dropna()
        rows, terms = follow_up.loc[known.index], _independent(terms_of(known.to_frame()))
        if len(known) < len(column) / 2 or not 0 < terms.shape[1] < MAX_CATEGORIES:
            continue
        is_subtype = any(SUBTYPE.match(str(word)) for word in [name, *known.unique()])
        if is_subtype or _is_outcome(known, rows) or not (fit := _fit(rows, terms)):
            continue
        gain = fit.llf - fit.model.loglike(np.zeros(terms.shape[1]))
        if chi2.sf(2 * gain, terms.shape[1]) < ALPHA:
            found.append(str(name))
        if len(found) == MAX_CONFOUNDERS:
            break
    return found


def _is_outcome(column: pd.Series, follow_up: pd.DataFrame) -> bool:
    """Another record of follow-up, such as relapse beside death, is no clinical predictor."""
    if column.dtype.kind == "f":
        return abs(column.corr(follow_up["time"], method="spearman")) > 0.7
    shares = follow_up["event"].groupby(column).transform("mean")
    return shares.var() > 0.4 * follow_up["event"].var()


def _independent(terms: pd.DataFrame) -> pd.DataFrame:
    """Without the terms that are constant, or that earlier ones determine."""
    kept: list[str] = []
    scaled = (terms - terms.mean()) / terms.std().clip(lower=1e-12)
    for name in terms if len(terms) > 1 else []:
        if np.linalg.matrix_rank(scaled[[*kept, name]].to_numpy(), tol=1e-8) > len(kept):
            kept.append(name)
    return terms[kept]


def _fit(follow_up: pd.DataFrame, terms: pd.DataFrame) -> PHRegResults | None:
    """Terms are scaled to a range of 1, which keeps Newton's steps safe in any unit."""
    scaled = ((terms - terms.mean()) / np.ptp(terms.to_numpy(), axis=0)).to_numpy()
    with warnings.catch_warnings(action="ignore"):
        model = PHReg(
            follow_up["time"].to_numpy(), scaled, follow_up["event"].to_numpy(), ties="efron"
        )
        for method in ("newton", "bfgs"):  # only the second survives a group without events
            try:
                fit = model.fit(
                    method=method, maxiter=12 if method == "newton" else 200, disp=False
                )
                is_finite = np.isfinite([fit.llf, *fit.bse]).all()
            except ValueError:  # the information is singular
                continue
            if is_finite and np.abs(model.score(fit.params)).max() < 0.01:
                return fit
    return None


def _term_table(fit: PHRegResults, terms: pd.DataFrame, follow_up: pd.DataFrame) -> pd.DataFrame:
    bounded, ranges = fit.bse < UNBOUNDED, np.ptp(terms.to_numpy(), axis=0)
    effect, margin = (
        np.where(bounded, scaled / ranges, np.nan)
        for scaled in (fit.params, norm.ppf(0.975) * fit.bse)
    )
    return pd.DataFrame(
        {
            "term": terms.columns,
            "hazard_ratio": np.exp(effect),
            "lower": np.exp(effect - margin),
            "upper": np.exp(effect + margin),
            "p_value": np.where(bounded, fit.pvalues, np.nan),
            "proportional_p_value": np.where(bounded, _proportional(fit, follow_up), np.nan),
            "note": np.where(bounded, "", "cannot be estimated, as when a group has no events"),
        }
    )


def _proportional(fit: PHRegResults, follow_up: pd.DataFrame) -> Floats:
    """For each term, the score test of an effect that drifts with time's rank: R's `cox.zph`.

    statsmodels has no such test, and that of lifelines is an approximation which R has dropped.
    """
    x, is_event = fit.model.exog, follow_up["event"].to_numpy(bool)
    risk, place = np.exp(x @ fit.params), np.unique(follow_up["time"], return_inverse=True)[1]
    at, drift = place[is_event], follow_up["time"].rank().to_numpy()[is_event]
    tied = pd.Series(at).groupby(at)
    gone = (tied.cumcount() / tied.transform("size")).to_numpy()  # Efron's share of tied events

    def over_those_at_risk(weights: Floats) -> Floats:
        leaving, dying = (np.bincount(place, part) for part in (weights, weights * is_event))
        return leaving[::-1].cumsum()[::-1][at] - gone * dying[at]

    total = over_those_at_risk(risk)
    means = np.column_stack([over_those_at_risk(risk * term) / total for term in x.T])

    def information(weights: Floats) -> Floats:
        whole, part = (
            np.bincount(at, share / total, len(x)) for share in (weights, weights * gone)
        )
        exposure = risk * (whole.cumsum()[place] - is_event * part[place])
        return x.T @ (x * exposure[:, None]) - means.T @ (means * weights[:, None])

    drift = drift - drift.mean()
    crossed = information(drift)
    variances = (information(drift**2) - crossed @ fit.cov_params() @ crossed).diagonal()
    return chi2.sf((drift @ (x[is_event] - means)) ** 2 / variances.clip(1e-12), 1)

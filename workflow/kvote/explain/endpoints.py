"""Each endpoint of a study's follow-up, compared between clusters or along scores."""

import re
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from kvote.explain import cox, survival
from kvote.explain.associations import ALPHA, false_discovery_rates
from kvote.outputs import Clinical, SurvivalTests
from kvote.settings.study import FollowUp
from kvote.words import joined

UNIT = re.compile(r"(?i)(?<![a-z])(day|week|month|year)s?(?![a-z])")
MAX_PAIRED_CLUSTERS, PAIR_PERMUTATIONS = 15, 1999


@dataclass(frozen=True, eq=False)
class Endpoint:
    """One outcome, in the samples that have it."""

    name: str
    settings: FollowUp
    follow_up: pd.DataFrame  # the `time` and `event` of each sample
    covariates: pd.DataFrame  # typed
    subjects: pd.Series | None
    notes: list[str]

    @property
    def unit(self) -> str:
        """As given, or as the column's name states it; otherwise empty."""
        stated = UNIT.search(self.settings.time)
        return self.settings.unit or (f"{stated[1].lower()}s" if stated else "")

    def by_patient(self, clusters: pd.Series) -> tuple[pd.DataFrame, list[str]]:
        """The (time, event, cluster) of each patient, censored as asked; and the notes."""
        rows, notes = self.follow_up.join(clusters.rename("cluster"), how="inner"), self.notes
        if self.subjects is not None:
            rows, merged = survival.one_row_per_subject(rows, self.subjects)
            notes = notes + merged
        if end := self.settings.censor:
            rows = rows.assign(
                time=rows["time"].clip(upper=end), event=rows["event"] * (rows["time"] <= end)
            )
            notes = [*notes, f"Follow-up was censored at {end:g} {self.unit}".strip() + "."]
        return rows, notes


def compare_clusters(
    endpoint: Endpoint,
    clusters: pd.Series,
    associated: pd.DataFrame,
    reference: int | None,
    rivals: pd.DataFrame | None,
) -> Clinical:
    """Curves, log-rank tests and a Cox model.

    Args:
        endpoint: the outcome.
        clusters: each sample's cluster, by id.
        associated: the other clinical columns that differ between the clusters.
        reference: the cluster that hazard ratios are relative to, if one was asked for.
        rivals: samples x random gene lists: the clusters that each list gives.
    """
    (follow_up, notes), adjust = endpoint.by_patient(clusters), endpoint.covariates
    if follow_up.empty:
        return Clinical()
    curves, test = survival.survival_curves(follow_up), survival.log_rank_facts(follow_up)
    terms, model = cox.cox_model(follow_up, adjust, reference)
    notes, warnings, before = notes + model.pop("cox_notes"), [], test["p_value"]
    differs = before is not None and before < ALPHA
    suspects = (
        cox.confounders(follow_up, associated.drop(columns=adjust, errors="ignore"))
        if differs
        else []
    )
    covariates = adjust.join(associated[suspects]).loc[follow_up.index].dropna()
    if len(covariates) < len(follow_up):  # the loss of patients must not pass for confounding
        before = survival.log_rank_facts(follow_up.loc[covariates.index])["p_value"]
    model |= {"complete_samples": len(covariates), "complete_p_value": before}
    if suspects:
        after = cox.cox_model(follow_up.loc[covariates.index], covariates)[1]["adjusted_p_value"]
        model |= {"confounders": suspects, "confounded_p_value": after}
        verdict = "the two cannot be told apart"
        if after is not None and before is not None:
            if min(before, after) < ALPHA:
                remains = "still differs" if after < ALPHA else "no longer differs"
                verdict = f"allowing for that, survival {remains} between them"
            verdict += f" (in {len(covariates):,} patients, p = {before:.2g} becomes {after:.2g})"
        warnings.append(
            f"The clusters follow {joined(list(map(repr, suspects)))}, which also "
            f"predict{'s' * (len(suspects) == 1)} {endpoint.name}; {verdict}."
        )
    tests = SurvivalTests(
        **test,
        **model,
        clusters=survival.cluster_facts(curves),
        notes=notes,
        endpoint=endpoint.name,
        time=endpoint.settings.time,
        unit=endpoint.unit,
    )
    if rivals is not None and tests.statistic is not None:
        found = (survival.log_rank(follow_up.assign(cluster=rivals[name])) for name in rivals)
        as_good = sum(bool(rival and rival[0] >= tests.statistic) for rival in found)
        tests = replace(tests, random_lists=rivals.shape[1], random_lists_as_good=as_good)
        if differs and as_good > ALPHA * rivals.shape[1]:
            warnings.append(
                f"{as_good} of {rivals.shape[1]} random gene lists predict {endpoint.name} as well "
                "as the listed genes, so that is no evidence for this list in particular."
            )
    tables = {"survival": curves, "cox": terms, "pairwise": _pairwise(follow_up)}
    named = {
        name: rows.assign(endpoint=endpoint.name) for name, rows in tables.items() if len(rows)
    }
    return Clinical(**named, endpoints=[tests], warnings=warnings)


def _pairwise(follow_up: pd.DataFrame) -> pd.DataFrame:
    """The log-rank test of each two clusters, with false discovery rates over the pairs."""
    clusters = np.unique(follow_up["cluster"])
    rows = [
        (
            *pair,
            survival.log_rank_facts(follow_up[follow_up["cluster"].isin(pair)], PAIR_PERMUTATIONS)[
                "p_value"
            ],
        )
        for pair in combinations(clusters if len(clusters) <= MAX_PAIRED_CLUSTERS else [], 2)
    ]
    table = pd.DataFrame(rows, columns=["cluster", "other", "p_value"]).astype({"p_value": float})
    return table.assign(fdr=false_discovery_rates(table["p_value"]))


def score_hazards(endpoint: Endpoint, scores: pd.DataFrame) -> pd.DataFrame:
    """Each score's hazard ratio per standard deviation, given the covariates."""
    follow_up = endpoint.by_patient(pd.Series(1, scores.index))[0]
    if endpoint.subjects is not None:
        scores = scores.groupby(endpoint.subjects).transform("mean").fillna(scores)
    standard = scores / scores.std()
    rows = [cox.score_term(follow_up, endpoint.covariates, standard[name]) for name in scores]
    table = pd.DataFrame(rows, columns=["hazard_ratio", "lower", "upper", "p_value"], dtype=float)
    table.insert(0, "program", scores.columns)
    return table.assign(fdr=false_discovery_rates(table["p_value"]), endpoint=endpoint.name)

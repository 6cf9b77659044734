"""Relate clusters to the sample sheet: its annotations, its batches and its follow-up."""

from dataclasses import replace

import pandas as pd

from kvote.errors import errors_in
from kvote.explain import associations, cox, survival
from kvote.outputs import Clinical, SurvivalTests
from kvote.read.follow_up import read_follow_up
from kvote.read.names import find_name
from kvote.read.sheet import typed
from kvote.read.vocabulary import DURATION, ENDPOINT, PATIENT_ID, TIME, is_a
from kvote.settings.study import Study
from kvote.words import joined

NOT_ANALYSED = "Survival was not analysed."


def study_columns(sheet: pd.DataFrame, study: Study) -> dict[str, str]:
    """The study's columns by role, as the sheet spells them; `InputError` if any is unusable."""
    named = {role: match_columns(sheet, role, [name])[0] for role, name in study.columns.items()}
    match_columns(sheet, "adjust", study.adjust)
    match_columns(sheet, "heatmap.tracks", study.heatmap.tracks)
    if study.survival:
        match_columns(sheet, "survival.adjust", study.survival.adjust)
        read_follow_up(sheet, named["time"], named["event"])
    return named


def match_columns(sheet: pd.DataFrame, key: str, wanted: list[str]) -> list[str]:
    """The `wanted` columns of a config's `key`, as the sheet spells them."""
    with errors_in(f"`{key}`"):
        found = (find_name(name, list(sheet), "column of the sample sheet") for name in wanted)
        return list(dict.fromkeys(found))


def relate_to_sheet(
    sheet: pd.DataFrame,
    quality: pd.DataFrame,
    clusters: pd.Series,
    named: dict[str, str],
    study: Study,
    parents: pd.Series | None = None,
) -> Clinical:
    """Test the clusters of a level, or of a validation cohort, against a sheet's columns.

    Args:
        sheet: the sample sheet as text, by id.
        quality: what preparation learnt of each sample.
        clusters: each clustered sample's cluster, by id.
        named: the result of `study_columns`.
        study: the settings.
        parents: each cluster's parent in the level above.
    """
    rows, batch, outcomes, cautions = sheet.loc[clusters.index], named.get("batch"), [], []
    categories = [
        name for name in rows if name in named.values() or associations.named_like_batch(name)
    ]
    columns = typed(rows, categories)
    times, event = _follow_up_columns(columns.drop(columns=list(named.values())))
    if study.survival:
        follow_up, notes = read_follow_up(sheet, named["time"], named["event"], rows.index)
        outcomes, cautions = follow_up.attrs["columns"], follow_up.attrs["warnings"]
    elif times:
        outcomes, setting = [event], f"{{time: {times[0]!r}, event: {event or 'COLUMN'!r}}}"
        cautions = [f"{NOT_ANALYSED} To compare it between clusters, set `survival: {setting}`."]
    columns = columns.drop(columns=[*times, *outcomes], errors="ignore")
    tested = columns.join(associations.quality_columns(quality))
    if "subject" in named:
        tested = associations.once_per_subject(tested, clusters, rows[named["subject"]], batch)
    table = associations.association_table(tested, clusters)
    warnings = associations.confounding_warnings(table, batch)
    if parents is not None:
        warnings += _confounded_splits(parents, clusters, tested, batch)
    found = Clinical()
    if study.survival:
        follow_up = follow_up.join(clusters.rename("cluster"), how="inner")
        if subject := named.get("subject") or _patient_column(rows, follow_up):
            follow_up, merged = survival.one_row_per_subject(follow_up, rows[subject])
            notes = notes + merged
        if subject and "subject" not in named:
            cautions.append(
                f"Some samples share a patient in {subject!r}, so survival counts each patient "
                f"once. Set `subject: {subject}` for the other tests to do so too."
            )
        adjust = match_columns(rows, "survival.adjust", study.survival.adjust)
        associated = table.loc[table["fdr"] < associations.ALPHA, "column"]
        others = [
            name
            for name in associated
            if name in columns and name not in [*adjust, *named.values()]
        ]
        if len(follow_up):
            found = _compare_survival(follow_up, notes, typed(rows[adjust]), columns[others])
    return replace(found, associations=table, warnings=warnings + cautions + found.warnings)


def _follow_up_columns(columns: pd.DataFrame) -> tuple[list[str], str]:
    """The typed columns that look like times to an event, and the first one's status, or ""."""
    numbers = list(columns.select_dtypes(float))
    statuses = [name for name in columns if name not in numbers and is_a(ENDPOINT, name)]
    statuses += list(columns.columns[columns.isin(["dead", "Dead", "DECEASED"]).any()])
    times = [name for name in numbers if is_a(DURATION, name) and is_a(ENDPOINT, name)]
    times = times or [name for name in numbers if statuses and is_a(TIME, name)]
    paired = [name for name in statuses if times and name[:2] == times[0][:2]]  # OS, not DFS
    return times, [*paired, *statuses, ""][0]


def _patient_column(rows: pd.DataFrame, follow_up: pd.DataFrame) -> str | None:
    """A column of patients' ids under which the same follow-up is repeated, as in Xena's sheets."""
    for name in (name for name in rows if is_a(PATIENT_ID, name)):
        records = follow_up[["time", "event"]].assign(patient=rows[name]).dropna()
        if records.duplicated().sum() * 2 > records["patient"].duplicated().sum():
            return name
    return None


def _confounded_splits(
    parents: pd.Series, clusters: pd.Series, columns: pd.DataFrame, batch: str | None
) -> list[str]:
    """Warn of each split that follows a batch, which may leave little trace on the whole level."""
    technical = [name for name in columns if associations.is_technical(name, batch)]
    if not technical or parents.nunique() < 2:
        return []
    warnings = []
    for siblings in parents.groupby(parents).groups.values():
        if len(siblings) > 1:
            inside = clusters[clusters.isin(siblings)]
            tests = associations.association_table(columns.loc[inside.index, technical], inside)
            named = f"Clusters {joined(list(map(str, siblings)))}"
            warnings += associations.confounding_warnings(tests, batch, named)
    return warnings


def _compare_survival(
    follow_up: pd.DataFrame, notes: list[str], adjust: pd.DataFrame, associated: pd.DataFrame
) -> Clinical:
    """`associated` holds the other clinical columns that differ between the clusters."""
    curves, test = survival.survival_curves(follow_up), survival.log_rank_facts(follow_up)
    terms, model = cox.cox_model(follow_up, adjust)
    notes, warnings, before = notes + model.pop("cox_notes"), [], test["p_value"]
    differs = before is not None and before < associations.ALPHA
    suspects = cox.confounders(follow_up, associated) if differs else []
    covariates = adjust.join(associated[suspects]).loc[follow_up.index].dropna()
    if len(covariates) < len(follow_up):  # the loss of patients must not pass for confounding
        before = survival.log_rank_facts(follow_up.loc[covariates.index])["p_value"]
    model |= {"complete_samples": len(covariates), "complete_p_value": before}
    if suspects:
        after = cox.cox_model(follow_up.loc[covariates.index], covariates)[1]["adjusted_p_value"]
        model |= {"confounders": suspects, "confounded_p_value": after}
        verdict = "the two cannot be told apart"
        if after is not None and before is not None:
            if min(before, after) < associations.ALPHA:
                remains = "still differs" if after < associations.ALPHA else "no longer differs"
                verdict = f"allowing for that, survival {remains} between them"
            verdict += f" (in {len(covariates):,} patients, p = {before:.2g} becomes {after:.2g})"
        warnings.append(
            f"The clusters follow {joined(list(map(repr, suspects)))}, which also "
            f"predict{'s' * (len(suspects) == 1)} survival; {verdict}."
        )
    tests = SurvivalTests(**test, **model, clusters=survival.cluster_facts(curves), notes=notes)
    found = Clinical(survival=curves, survival_tests=tests, warnings=warnings)
    return replace(found, cox=terms) if len(terms) else found

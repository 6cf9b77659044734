"""Relate clusters to the sample sheet: its annotations, its batches and its follow-up."""

from dataclasses import replace

import pandas as pd

from kvote.errors import errors_in
from kvote.explain import associations, cox, survival
from kvote.outputs import Clinical, SurvivalTests
from kvote.read.follow_up import read_follow_up
from kvote.read.names import find_name
from kvote.read.sheet import typed
from kvote.settings.study import Study
from kvote.words import joined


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
    rows, batch, outcomes = sheet.loc[clusters.index], named.get("batch"), []
    categories = [
        name for name in rows if name in named.values() or associations.named_like_batch(name)
    ]
    if study.survival:
        follow_up, notes = read_follow_up(sheet, named["time"], named["event"])
        outcomes = follow_up.attrs["columns"]
    columns = typed(rows, categories).drop(columns=outcomes)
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
        if "subject" in named:
            follow_up, merged = survival.one_row_per_subject(follow_up, rows[named["subject"]])
            notes = notes + merged
        adjust = match_columns(rows, "survival.adjust", study.survival.adjust)
        associated = table.loc[table["fdr"] < associations.ALPHA, "column"]
        others = [
            name
            for name in associated
            if name in columns and name not in [*adjust, *named.values()]
        ]
        if len(follow_up):
            found = _compare_survival(follow_up, notes, typed(rows[adjust]), columns[others])
    return replace(found, associations=table, warnings=warnings + found.warnings)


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
    curves = survival.survival_curves(follow_up)
    terms, model = cox.cox_model(follow_up, adjust)
    notes, warnings = notes + model.pop("cox_notes"), []
    tests = SurvivalTests(**survival.survival_facts(follow_up, curves), notes=notes, **model)
    differs = tests.p_value is not None and tests.p_value < associations.ALPHA
    if differs and (suspects := cox.confounders(follow_up, associated)):
        p_value = cox.cox_model(follow_up, adjust.join(associated[suspects]))[1]["adjusted_p_value"]
        tests = replace(tests, confounders=suspects, confounded_p_value=p_value)
        verdict = "the two cannot be told apart"
        if p_value is not None:
            remains = "still differs" if p_value < associations.ALPHA else "no longer differs"
            verdict = f"allowing for that, survival {remains} between them (p = {p_value:.2g})"
        warnings.append(
            f"The clusters follow {joined(list(map(repr, suspects)))}, which also "
            f"predict{'s' * (len(suspects) == 1)} survival; {verdict}."
        )
    found = Clinical(survival=curves, survival_tests=tests, warnings=warnings)
    return replace(found, cox=terms) if len(terms) else found

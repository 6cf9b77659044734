"""Relate clusters to the sample sheet: its annotations, its batches and its follow-up."""

import pandas as pd

from kvote.errors import errors_in
from kvote.explain import associations, cox, survival
from kvote.explain.pathways import read_gene_sets
from kvote.read.follow_up import read_follow_up
from kvote.read.names import find_name
from kvote.read.sheet import typed
from kvote.results import Results
from kvote.settings.study import Study
from kvote.words import joined


def check_study(sheet: pd.DataFrame, study: Study) -> dict[str, str]:
    """The study's columns by role, as the sheet spells them; `InputError` if any is unusable."""
    named = {role: spelt(sheet, role, [name])[0] for role, name in study.columns.items()}
    spelt(sheet, "adjust", study.adjust)
    spelt(sheet, "heatmap.tracks", study.heatmap.tracks)
    if study.survival:
        spelt(sheet, "survival.adjust", study.survival.adjust)
        read_follow_up(sheet, named["time"], named["event"])
    read_gene_sets(study.gene_sets)
    return named


def spelt(sheet: pd.DataFrame, key: str, wanted: list[str]) -> list[str]:
    """The `wanted` columns of a config's `key`, as the sheet spells them."""
    with errors_in(f"`{key}`"):
        found = (find_name(name, list(sheet), "column of the sample sheet") for name in wanted)
        return list(dict.fromkeys(found))


def explain_samples(level: Results, clusters: pd.Series, study: Study) -> None:
    """Fill in the associations, survival and warnings of a level, or of a validation cohort."""
    named, sheet = level.explanation["columns"], level.sheet.loc[clusters.index]
    categories = [it for it in sheet if it in named.values() or associations.named_like_batch(it)]
    outcomes = []
    if study.survival:
        follow_up, notes = read_follow_up(level.sheet, named["time"], named["event"])
        outcomes = follow_up.attrs["columns"]
    columns = typed(sheet, categories).drop(columns=outcomes)
    tested = columns.join(associations.quality_columns(level.quality))
    batch = named.get("batch")
    subjects = sheet[named["subject"]] if "subject" in named else None
    if subjects is not None:
        tested = associations.once_per_subject(tested, clusters, subjects, batch)
    level.associations = table = associations.association_table(tested, clusters)
    level.explanation["warnings"] += associations.confounding_warnings(table, batch)
    level.explanation["warnings"] += _confounded_splits(level.clusters, clusters, tested, batch)
    if study.survival:
        follow_up = follow_up.join(clusters.rename("cluster"), how="inner")
        if subjects is not None:
            follow_up, merged = survival.one_row_per_subject(follow_up, subjects)
            notes = notes + merged
        adjust = spelt(sheet, "survival.adjust", study.survival.adjust)
        followed = table.loc[table["fdr"] < associations.SIGNIFICANT, "column"]
        clinical = [it for it in followed if it in columns and it not in [*adjust, *named.values()]]
        _explain_survival(level, follow_up, notes, typed(sheet[adjust]), columns[clinical])


def _confounded_splits(
    groups: pd.DataFrame, clusters: pd.Series, columns: pd.DataFrame, batch: str | None
) -> list[str]:
    """Warn of each split that follows a batch, which may leave little trace on the whole level."""
    technical = [it for it in columns if associations.is_technical(it, batch)]
    if not technical or groups["parent"].nunique() < 2:
        return []
    warnings = []
    for _, siblings in groups.groupby("parent")["cluster"]:
        if len(siblings) > 1:
            inside = clusters[clusters.isin(siblings)]
            tests = associations.association_table(columns.loc[inside.index, technical], inside)
            named = f"Clusters {joined(list(map(str, siblings)))}"
            warnings += associations.confounding_warnings(tests, batch, named)
    return warnings


def _explain_survival(
    level: Results,
    follow_up: pd.DataFrame,
    notes: list[str],
    adjust: pd.DataFrame,
    followed: pd.DataFrame,
) -> None:
    """`followed` holds the other clinical columns that the clusters follow."""
    if follow_up.empty:
        return
    level.survival = survival.survival_curves(follow_up)
    terms, model = cox.cox_model(follow_up, adjust)
    level.cox = terms if len(terms) else level.cox
    facts = survival.survival_facts(follow_up, level.survival) | {
        "notes": notes + model.pop("cox_notes")
    }
    facts |= model | {"confounders": [], "confounded_p_value": None}
    level.explanation["survival"] = facts
    differs = facts["p_value"] is not None and facts["p_value"] < associations.SIGNIFICANT
    if differs and (suspects := cox.confounders(follow_up, followed)):
        p_value = cox.cox_model(follow_up, adjust.join(followed[suspects]))[1]["adjusted_p_value"]
        facts |= {"confounders": suspects, "confounded_p_value": p_value}
        verdict = "the two cannot be told apart"
        if p_value is not None:
            remains = "still differs" if p_value < associations.SIGNIFICANT else "no longer differs"
            verdict = f"allowing for that, survival {remains} between them (p = {p_value:.2g})"
        level.explanation["warnings"].append(
            f"The clusters follow {joined(list(map(repr, suspects)))}, which also "
            f"predict{'s' * (len(suspects) == 1)} survival; {verdict}."
        )

"""Relate clusters to the sample sheet: its annotations, its batches and its follow-up."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from kvote.errors import errors_in
from kvote.explain import associations
from kvote.explain.endpoints import Endpoint, compare_clusters
from kvote.outputs import Clinical, tables_of
from kvote.read.follow_up import read_follow_up
from kvote.read.names import find_name
from kvote.read.sheet import typed
from kvote.read.vocabulary import DURATION, ENDPOINT, PATIENT_ID, TIME, is_a
from kvote.settings.study import FollowUp, Study
from kvote.words import joined

NOT_ANALYSED = "Survival was not analysed."


def study_columns(sheet: pd.DataFrame, study: Study) -> dict[str, str]:
    """The study's columns by role, as the sheet spells them; `InputError` if any is unusable."""
    named = {
        role: match_columns(sheet, role.split()[0], [name])[0]
        for role, name in study.columns.items()
    }
    match_columns(sheet, "adjust", study.adjust)
    match_columns(sheet, "heatmap.tracks", study.heatmap.tracks)
    for settings in study.endpoints.values():
        match_columns(sheet, "survival.adjust", settings.adjust)
        read_follow_up(sheet, *_time_and_event(sheet, settings))
    return named


def match_columns(sheet: pd.DataFrame, key: str, wanted: list[str]) -> list[str]:
    """The `wanted` columns of a config's `key`, as the sheet spells them."""
    with errors_in(f"`{key}`"):
        found = (find_name(name, list(sheet), "column of the sample sheet") for name in wanted)
        return list(dict.fromkeys(found))


def _time_and_event(sheet: pd.DataFrame, settings: FollowUp) -> tuple[str, str]:
    time, event = (
        match_columns(sheet, "survival", [name]) for name in (settings.time, settings.event)
    )
    return time[0], event[0]


@dataclass(frozen=True, eq=False)
class Sheet:
    """A sample sheet, made ready once for testing any clusters or scores of its samples."""

    named: dict[str, str]  # the result of `study_columns`
    columns: pd.DataFrame  # typed, without the follow-up
    quality: pd.DataFrame  # what preparation learnt of each sample, as further columns
    subjects: pd.Series | None
    endpoints: list[Endpoint]
    warnings: list[str]

    @property
    def batch(self) -> str | None:
        return self.named.get("batch")

    def tested(self, clusters: pd.Series) -> pd.DataFrame:
        """The columns to test, in which a subject's value counts once in each cluster."""
        columns = self.columns.join(self.quality).loc[clusters.index]
        if self.subjects is None:
            return columns
        subjects = self.subjects[clusters.index]
        return associations.once_per_subject(columns, clusters, subjects, self.batch)


def prepare_sheet(
    sheet: pd.DataFrame, quality: pd.DataFrame, ids: pd.Index, named: dict[str, str], study: Study
) -> Sheet:
    """`sheet` is text, by id, and `ids` are the samples that count."""
    rows, endpoints, warnings = sheet.loc[ids], [], []
    categories = [
        name for name in rows if name in named.values() or associations.named_like_batch(name)
    ]
    columns = typed(rows, categories)
    outcomes, event = _follow_up_columns(columns.drop(columns=list(named.values())))
    if outcomes and not study.survival:
        setting = f"{{time: {outcomes[0]!r}, event: {event or 'COLUMN'!r}}}"
        warnings = [f"{NOT_ANALYSED} To compare it between clusters, set `survival: {setting}`."]
        outcomes.append(event)
    for name, settings in study.endpoints.items():
        follow_up, notes = read_follow_up(sheet, *_time_and_event(sheet, settings), ids)
        outcomes += follow_up.attrs["columns"]
        warnings += follow_up.attrs["warnings"]
        subject = named.get("subject") or _patient_column(rows, follow_up)
        if subject and "subject" not in named:
            warnings.append(
                f"Some samples share a patient in {subject!r}, so survival counts each patient "
                f"once. Set `subject: {subject}` for the other tests to do so too."
            )
        covariates = typed(rows[match_columns(rows, "survival.adjust", settings.adjust)])
        patients = rows[subject] if subject else None
        endpoints.append(Endpoint(name, settings, follow_up, covariates, patients, notes))
    return Sheet(
        named,
        columns.drop(columns=outcomes, errors="ignore"),
        associations.quality_columns(quality),
        rows[named["subject"]] if "subject" in named else None,
        endpoints,
        list(dict.fromkeys(warnings)),
    )


def relate_to_sheet(
    sheet: Sheet,
    clusters: pd.Series,
    numbers: Mapping[str, int],
    parents: pd.Series | None = None,
    rivals: pd.DataFrame | None = None,
) -> Clinical:
    """Test the clusters of a level, or of a validation cohort, against a sheet's columns.

    Args:
        sheet: the samples' annotations and follow-up.
        clusters: each clustered sample's cluster, by id.
        numbers: the cluster that each name, id or number stands for, as a `reference`.
        parents: each cluster's parent in the level above.
        rivals: samples x random gene lists: the clusters that each list gives.
    """
    tested = sheet.tested(clusters)
    table = associations.association_table(tested, clusters)
    warnings = associations.confounding_warnings(table, sheet.batch)
    if parents is not None:
        warnings += _confounded_splits(parents, clusters, tested, sheet.batch)
    followed = table.loc[table["fdr"] < associations.ALPHA, "column"]
    others = sheet.columns.filter([name for name in followed if name not in sheet.named.values()])
    found = [
        compare_clusters(
            end, clusters, others, numbers.get((end.settings.reference or "").casefold()), rivals
        )
        for end in sheet.endpoints
    ]
    tables = {
        name: pd.concat(parts, ignore_index=True)
        for name in ("survival", "cox", "pairwise")
        if (parts := [rows for one in found if len(rows := tables_of(one)[name])])
    }
    return Clinical(
        **tables,
        associations=table,
        endpoints=[tests for one in found for tests in one.endpoints],
        warnings=warnings + sheet.warnings + [text for one in found for text in one.warnings],
    )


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

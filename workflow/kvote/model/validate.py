"""Look for a model's clusters in another cohort."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from kvote.arrays import Matrix
from kvote.errors import InputError
from kvote.explain.clinical import Sheet, prepare_sheet, relate_to_sheet, study_columns
from kvote.explain.markers import heatmap_cells
from kvote.explain.names import cluster_numbers
from kvote.explain.programs import relate_programs
from kvote.model import classify, replication
from kvote.model.cohort import MIN_COHORT_SIZE, SPARE_MARKERS, NewCohort
from kvote.model.fitted import Level, Model
from kvote.model.matching import match_to_model, read_new_samples
from kvote.model.projection import project_cohort
from kvote.model.replication import ABSENT, DISTINCT, OVERLAPPING, UNKNOWN
from kvote.model.signature import cosines
from kvote.outputs import Clinical, Explanation, Replication, Validation, tables_of
from kvote.prepare.recipe import match_genes
from kvote.read.dataset import Dataset
from kvote.settings.reading import Reading
from kvote.settings.study import Annotations, Cohort, Study
from kvote.tables import sheet_table
from kvote.words import counted, joined

METHOD = (
    "Samples of the other cohort were assigned to the clusters{aligned}. A cluster was taken to "
    "recur if the cohort varied more along its markers than along {draws} permutations of them "
    "(p <= {alpha}), and to be distinct if the gap test then set it apart from every neighbour."
)


def validate_in_study(
    model: Model, cohort: Cohort, study: Study, explanation: Explanation, dataset: Dataset | None
) -> Validation:
    """Validate in one of a study's cohorts, which is read unless `dataset` is given.

    A cohort that cannot be used fails alone: the result holds the cause.
    """
    try:
        if dataset is None:
            reading = cohort.part(Reading) | {"samples": cohort.samples}
            dataset = read_new_samples(model, cohort.expression, **reading)
        heatmaps = {k: level.marker_expression for k, level in explanation.by_level.items()}
        about = cohort.with_columns_of(study, list(dataset.samples.dropna(axis=1, how="all")))
        return validate_cohort(model, dataset, about, heatmaps=heatmaps)
    except InputError as error:
        answer = f"The cohort could not be used: {error}"
        return Validation(outcome=Replication(answer=answer, k=model.k, failed=True))


def validate_cohort(
    model: Model,
    dataset: Dataset,
    about: Annotations,
    k: int | None = None,
    heatmaps: Mapping[int, pd.DataFrame] | None = None,
) -> Validation:
    """Classify a cohort at every level, test each cluster in it, and relate them to its sheet.

    The result shows the level that has `k` clusters. `heatmaps` holds each level's
    `marker_expression`, whose genes are to be shown in this cohort.
    """
    shown, study = model.level(k), Study.checked(about.part(Annotations))
    if not shown.signature and len(shown.names) > 1:
        raise InputError("this model is of format 1, which holds no markers. Run `discover` again.")
    columns = study_columns(dataset.samples, study)
    cohort = NewCohort(model, match_to_model(model, dataset), study)
    samples, sheet = sheet_table(dataset.samples), None
    if cohort.is_usable.sum() >= MIN_COHORT_SIZE:
        usable = cohort.preparation.samples
        sheet = prepare_sheet(
            samples.set_index("sample"), usable.quality, pd.Index(usable.ids), columns, study
        )
    levels = {
        len(level.names): replace(
            _validate_level(cohort, level, sheet, heatmaps or {}), samples=samples
        )
        for level in model.levels
    }
    found = levels.pop(len(shown.names))
    tables = _validate_programs(cohort, sheet, _clusters(found.assignments)) if sheet else {}
    return replace(found, other_levels=levels, **tables)


def _clusters(calls: pd.DataFrame) -> pd.Series:
    """Of the assigned samples, by id."""
    return pd.to_numeric(calls.set_index("sample")["cluster"], errors="coerce").dropna().astype(int)


def _validate_programs(cohort: NewCohort, sheet: Sheet, clusters: pd.Series) -> dict[str, Any]:
    """The programs' scores, whether the genes of each vary together here, and what it follows."""
    if not (axes := cohort.model.programs) or not axes.names:
        return {}
    is_present, values = cohort.genes(cohort.model.recipe.chosen)
    centred, scores = (values - values.mean()).to_numpy(), project_cohort(cohort)
    loadings = axes.loadings[is_present].T
    p_values = np.array([replication.recurrence_p_value(centred, axis) for axis in loadings])
    own = scores.loc[values.index].to_numpy().T @ centred
    summary = {
        "program": axes.ids,
        "name": axes.names,
        "recurs": p_values <= replication.RECURRENCE_ALPHA,
        "recurrence_p_value": p_values,
        "reproducibility": np.diag(cosines(loadings, own)).round(4),
    }
    scores = scores[scores.index.isin(values.index)]
    return relate_programs(pd.DataFrame(summary), scores, sheet, clusters)


def _validate_level(
    cohort: NewCohort, level: Level, sheet: Sheet | None, heatmaps: Mapping[int, pd.DataFrame]
) -> Validation:
    k, calls = len(level.names), classify.classify_level(cohort, level)
    groups = pd.DataFrame({"cluster": range(1, k + 1), "name": level.names})[: k * (k > 1)]
    groups = groups.join(_evidence(cohort, level, calls))
    clusters, clinical = _clusters(calls), Clinical()
    tables: dict[str, Any] = {}
    if sheet and len(clusters):
        cleaned = cohort.preparation.layer.cleaned
        clusters = clusters.reindex(cleaned.samples).dropna().astype(int)
        if clusters.nunique() > 1:
            clinical = relate_to_sheet(sheet, clusters, cluster_numbers(level.names))
        if len(heatmaps.get(k, [])):
            tables["marker_expression"] = _heatmap(heatmaps[k], cleaned, clusters)

    is_aligned = bool(calls["note"].str.startswith(classify.ALIGNED).any())
    notes = ["The cohort differs from the training data as a whole, so it was aligned."]
    verdict = replication.overall_verdict(groups["verdict"])
    outcome = Replication(
        columns=sheet.named if sheet else {},
        endpoints=clinical.endpoints,
        replicated=verdict == DISTINCT,
        verdict=verdict,
        verdicts=groups["verdict"].value_counts().to_dict(),
        answer=_conclusion(groups, len(calls)),
        method=METHOD.format(
            aligned=" after aligning it, allowing for its mix of clusters" * is_aligned,
            draws=replication.DRAWS,
            alpha=replication.RECURRENCE_ALPHA,
        ),
        k=k,
        samples=len(calls),
        assigned=len(clusters),
        notes=notes * is_aligned + clinical.warnings,
    )
    tables |= tables_of(clinical)
    return Validation(outcome=outcome, groups=groups, assignments=calls, **tables)


def _evidence(cohort: NewCohort, level: Level, calls: pd.DataFrame) -> pd.DataFrame:
    """A row for each cluster, with the columns of `replication.group_evidence`."""
    if cohort.is_usable.sum() < MIN_COHORT_SIZE or not level.signature:
        counts = [int((calls["cluster"] == number + 1).sum()) for number in range(len(level.names))]
        row = {"verdict": UNKNOWN, "replicated": False, "note": "too few samples to tell"}
        return pd.DataFrame({"samples": counts} | row, columns=replication.COLUMNS)
    signature, markers = cohort.markers(level)
    if not signature:
        raise InputError(
            f"{cohort.dataset.source['file']}: only {counted(markers.shape[1], 'marker')} can be "
            f"compared, and validation needs {SPARE_MARKERS + len(level.names)}."
        )
    ordered = calls.set_index("sample").loc[markers.index]
    subjects = cohort.preparation.samples.subjects
    is_placed = ordered["nearest"].notna().to_numpy()
    return replication.group_evidence(
        signature,
        markers.to_numpy()[is_placed],
        ordered["nearest"][is_placed].to_numpy(int) - 1,
        (ordered["cluster"] != classify.UNASSIGNED).to_numpy()[is_placed],
        None if subjects is None else subjects[is_placed],
    )


def _conclusion(groups: pd.DataFrame, samples: int) -> str:
    """How many clusters recur, and which overlap, are absent or cannot be judged."""
    if groups.empty:
        return "The run found no clusters, so there is nothing to validate."
    k, where = len(groups), f"in this cohort of {counted(samples, 'sample')}"
    by_verdict = groups["cluster"].astype(str).groupby(groups["verdict"]).agg(list).to_dict()
    if len(by_verdict) == 1:
        every = "Both" if k == 2 else f"All {k}"
        return {
            DISTINCT: f"{every} clusters recur as distinct groups {where}.",
            OVERLAPPING: f"{every} clusters recur {where}, as subtypes that overlap.",
            ABSENT: f"No cluster recurs {where}.",
            UNKNOWN: f"Cannot tell whether the clusters recur {where}: {groups['note'].iloc[0]}.",
        }[next(iter(by_verdict))]
    recurring = groups["verdict"].isin([DISTINCT, OVERLAPPING]).sum()
    kinds = (kind for kind in (DISTINCT, OVERLAPPING, ABSENT, UNKNOWN) if kind in by_verdict)
    details = " ".join(f"{kind.capitalize()}: {joined(by_verdict[kind])}." for kind in kinds)
    return f"{recurring} of {k} clusters recur{'s' * int(recurring == 1)} {where}. {details}"


def _heatmap(training: pd.DataFrame, cleaned: Matrix, clusters: pd.Series) -> pd.DataFrame:
    """Of the genes that the cohort has, in its assigned samples."""
    genes = training.drop_duplicates("row")[["row", "cluster", "gene", "symbol"]]
    columns = match_genes(genes["gene"].to_numpy(str), cleaned.genes)
    values = cleaned.values[np.ix_(np.isin(cleaned.samples, clusters.index), columns[columns >= 0])]
    genes = genes[columns >= 0].assign(row=np.arange(1, values.shape[1] + 1))
    return heatmap_cells(genes, values, clusters.index.to_numpy(str), clusters.to_numpy())

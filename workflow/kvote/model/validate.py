"""Look for a model's clusters in another cohort."""

import numpy as np
import pandas as pd

from kvote.arrays import Matrix
from kvote.errors import InputError, errors_in
from kvote.explain.clinical import relate_to_sheet, study_columns
from kvote.explain.markers import heatmap_cells
from kvote.model import classify, replication
from kvote.model.fitted import Model
from kvote.model.matching import match_to_model, read_new_samples
from kvote.outputs import Clinical, Level, Replication, Validation, tables_of
from kvote.prepare.recipe import match_genes
from kvote.read.dataset import Dataset
from kvote.settings.reading import Reading
from kvote.settings.study import Annotations, Cohort, Study
from kvote.tables import sheet_table
from kvote.words import counted, joined

METHOD = (
    "Samples of the other cohort were assigned to the clusters{aligned}. A cluster was taken to "
    "replicate if its markers varied together ({draws} permutations of the genes) and it stood "
    "further from every other cluster, by Cohen's d along the training data's axis between them, "
    "than the best cut of a uniform gradient ({draws} draws), both at p <= {level}."
)


def validate_file(model: Model, name: str, cohort: Cohort, heatmap: pd.DataFrame) -> Validation:
    """Read one of a study's `validate` cohorts, and look for the clusters in it."""
    with errors_in(f"`validate.{name}`"):
        reading = cohort.part(Reading) | {"samples": cohort.samples}
        dataset = read_new_samples(model, cohort.expression, **reading)
        return validate_cohort(model, dataset, cohort, heatmap=heatmap)


def validate_cohort(
    model: Model,
    dataset: Dataset,
    about: Annotations,
    k: int | None = None,
    heatmap: pd.DataFrame | None = None,
) -> Validation:
    """Classify a cohort, test each cluster in it, and relate them to its sheet.

    `heatmap` is a run's `marker_expression`, whose genes are to be shown in this cohort.
    """
    level, study = model.level(k), Study.checked(about.part(Annotations))
    if not level.signature and len(level.names) > 1:
        raise InputError("this model is of format 1, which holds no markers. Run `discover` again.")
    columns = study_columns(dataset.samples, study)
    matched = match_to_model(model, dataset)
    calls = classify.classify_matched(model, level, matched, about.batch)
    usable = classify.usable_samples(model, calls, matched)
    if usable.sum() < classify.MIN_COHORT_SIZE:
        raise InputError(
            f"{dataset.source['file']}: only {counted(usable.sum(), 'sample')} can be used, and "
            f"validation needs {classify.MIN_COHORT_SIZE}. Give a larger cohort, or use `classify`."
        )
    preparation = classify.prepare_cohort(model, matched, usable, about.batch)
    cleaned = preparation.layer.cleaned
    ordered = calls.set_index("sample").loc[cleaned.samples]
    assigned = ordered["cluster"] != classify.UNASSIGNED
    clusters = ordered.loc[assigned, "cluster"].astype(int)

    groups = pd.DataFrame(columns=["cluster", "name", *replication.COLUMNS, "replicated", "note"])
    signature, markers = classify.cohort_markers(model, level, cleaned)
    if signature:
        placed = ordered["nearest"].notna().to_numpy()
        nearest = ordered["nearest"][placed].to_numpy(int) - 1
        groups = replication.group_evidence(
            signature, markers.to_numpy()[placed], nearest, assigned.to_numpy()[placed]
        )
        groups.insert(0, "cluster", groups.index + 1)
        groups.insert(1, "name", level.names)
    elif level.signature:
        raise InputError(
            f"{dataset.source['file']}: only {counted(markers.shape[1], 'marker')} can be "
            f"compared, and validation needs {classify.MIN_MARKERS + len(level.names)}."
        )

    samples, clinical, shown = sheet_table(dataset.samples), Clinical(), Level().marker_expression
    if clusters.nunique() > 1:
        sheet, quality = samples.set_index("sample"), preparation.samples.quality
        clinical = relate_to_sheet(sheet, quality, clusters, columns, study)
    if heatmap is not None and len(heatmap) and len(clusters):
        shown = _heatmap(heatmap, cleaned, clusters)

    is_aligned = bool(calls["note"].str.startswith(classify.ALIGNED).any())
    notes = ["The cohort differs from the training data as a whole, so it was aligned."]
    method = METHOD.format(
        aligned=" after aligning it, allowing for its mix of clusters" * is_aligned,
        draws=replication.DRAWS,
        level=replication.ALPHA,
    )
    outcome = Replication(
        columns,
        clinical.survival_tests,
        *_conclusion(groups, len(calls)),
        method,
        samples=len(calls),
        assigned=len(clusters),
        notes=notes * is_aligned + clinical.warnings,
    )
    return Validation(
        outcome=outcome,
        groups=groups,
        assignments=calls,
        marker_expression=shown,
        samples=samples,
        **tables_of(clinical),
    )


def _conclusion(groups: pd.DataFrame, samples: int) -> tuple[bool, str]:
    """Whether most clusters replicate, and the answer in words."""
    found = groups["replicated"].astype(bool)
    replicated, where = bool(found.mean() > 0.5), f"in this cohort of {samples:,} samples"
    if groups.empty:
        answer = "The run found no clusters, so there is nothing to validate."
    elif found.all():
        answer = f"{'Both' if len(found) == 2 else f'All {len(found)}'} clusters replicate {where}."
    elif found.any():
        missed = joined(groups.loc[~found, "cluster"].astype(str).tolist())
        answer = (
            f"{'' if replicated else 'Only '}{found.sum()} of the {len(found)} clusters "
            f"replicate{'s' * int(found.sum() == 1)} {where}; not confirmed: {missed}."
        )
    else:
        answer = f"No cluster replicates as a separate group {where}."
        if groups["note"].str.startswith("no clear gap").all():
            answer += " Its samples vary along the same genes, but no clear gap parts them."
    return replicated, answer


def _heatmap(training: pd.DataFrame, cleaned: Matrix, clusters: pd.Series) -> pd.DataFrame:
    """Of the genes that the cohort has, in its assigned samples."""
    genes = training.drop_duplicates("row")[["row", "cluster", "gene", "symbol"]]
    columns = match_genes(genes["gene"].to_numpy(str), cleaned.genes)
    values = cleaned.values[np.ix_(np.isin(cleaned.samples, clusters.index), columns[columns >= 0])]
    genes = genes[columns >= 0].assign(row=np.arange(1, values.shape[1] + 1))
    return heatmap_cells(genes, values, clusters.index.to_numpy(str), clusters.to_numpy())

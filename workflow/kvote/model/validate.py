"""Apply a run's model to other samples: those to classify, and cohorts that validate it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from kvote.arrays import Matrix
from kvote.errors import InputError, errors_in
from kvote.explain.clinical import check_study, explain_samples
from kvote.explain.markers import heatmap_cells
from kvote.model import classify, replication
from kvote.model.fitted import Model
from kvote.model.matching import in_models_genes, read_new_samples
from kvote.prepare.recipe import match_genes
from kvote.prepare.samples import subset_rows
from kvote.read.dataset import Dataset
from kvote.results import TABLES, Facts, Results
from kvote.settings.protocol import Protocol
from kvote.settings.reading import Reading
from kvote.settings.study import Annotations, Study
from kvote.tables import sheet_table
from kvote.words import counted, joined

METHOD = (
    "Samples of the other cohort were assigned to the clusters{aligned}. A cluster was taken to "
    "replicate if its markers varied together ({draws} permutations of the genes) and it stood "
    "further from every other cluster, by Cohen's d along the training data's axis between them, "
    "than the best cut of a uniform gradient ({draws} draws), both at p <= {level}."
)


@dataclass(frozen=True, eq=False)
class Validation:
    """What another cohort says of a model's clusters. docs/validation.md describes each table.

    Attributes:
        groups: the evidence for each cluster.
        assignments: as `kvote.classify` gives them.
        facts: the answer, the method, notes, and the tests of survival.
    """

    facts: Facts
    groups: pd.DataFrame = field(repr=False)
    assignments: pd.DataFrame = field(repr=False)
    marker_expression: pd.DataFrame = field(repr=False)
    associations: pd.DataFrame = field(repr=False)
    survival: pd.DataFrame = field(repr=False)
    cox: pd.DataFrame = field(repr=False)
    samples: pd.DataFrame = field(repr=False)

    @property
    def replicated(self) -> bool:
        """Whether more than half of the clusters replicate."""
        return self.facts["replicated"]

    @property
    def answer(self) -> str:
        return self.facts["answer"]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: it for name, it in vars(self).items() if name != "facts"}


def apply_model(
    run: Results, model: Model, study: Study, protocol: Protocol, own: Callable[[], Dataset]
) -> None:
    """Fill in the run's `classified` and validation tables. `own` gives the run's dataset."""
    if new := protocol.classify:
        data = (
            read_new_samples(model, new.expression, samples=new.samples)
            if new.expression
            else own()
        )
        for k in (len(level.names) for level in model.levels):
            table = classify.classify_samples(model, data, subset_rows(data, new.subset), k)
            if k == model.k:
                run.classified = table
            else:
                run.details[f"levels/k{k}/classified"] = table
    for name, cohort in study.validate_.items():
        with errors_in(f"`validate.{name}`"):
            reading = cohort.part(Reading) | {"samples": cohort.samples}
            data = read_new_samples(model, cohort.expression, **reading)
            found = validate_cohort(model, data, cohort, heatmap=run.marker_expression)
        run.explanation.setdefault("validation", {})[name] = found.facts
        run.details |= {f"validation/{name}/{key}": it for key, it in found.tables.items()}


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
    facts: Facts = {"columns": check_study(dataset.samples, study), "survival": None}
    matched = in_models_genes(model, dataset)
    calls = classify.classify_matched(model, level, matched, about.batch)
    usable = classify.usable_samples(calls, matched)
    if usable.sum() < classify.LEAST_COHORT:
        raise InputError(
            f"{dataset.source['file']}: only {counted(usable.sum(), 'sample')} can be used, and "
            f"validation needs {classify.LEAST_COHORT}. Give a larger cohort, or use `classify`."
        )
    preparation = classify.prepare_cohort(model, matched, usable, about.batch)
    ordered = calls.set_index("sample").loc[preparation.cleaned.samples]
    assigned = ordered["cluster"] != classify.UNASSIGNED
    clusters = ordered.loc[assigned, "cluster"].astype(int)

    groups = pd.DataFrame(columns=["cluster", "name", *replication.COLUMNS, "replicated", "note"])
    signature, markers = classify.cohort_markers(model, level, preparation.cleaned)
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
            f"compared, and validation needs {classify.LEAST_MARKERS + len(level.names)}."
        )

    empty = {it.name: pd.DataFrame(columns=it.metadata["columns"]) for it in TABLES.values()}
    cohort = Results(input={}, preparation={}, summary={}, **empty)
    cohort.samples, cohort.quality = sheet_table(dataset.samples), preparation.quality
    cohort.explanation = facts | {"warnings": []}
    if clusters.nunique() > 1:
        explain_samples(cohort, clusters, study)
    if heatmap is not None and len(heatmap) and len(clusters):
        cohort.marker_expression = _heatmap(heatmap, preparation.cleaned, clusters)

    is_aligned = calls["note"].str.startswith(classify.ALIGNED).any()
    notes = ["The cohort differs from the training data as a whole, so it was aligned."]
    facts |= _conclusion(groups, len(calls)) | {
        "method": METHOD.format(
            aligned=" after aligning it, allowing for its mix of clusters" * int(is_aligned),
            draws=replication.DRAWS,
            level=replication.SIGNIFICANT,
        ),
        "samples": len(calls),
        "assigned": len(clusters),
        "notes": notes * int(is_aligned) + cohort.explanation["warnings"],
        "survival": cohort.explanation["survival"],
    }
    tables = cohort.marker_expression, cohort.associations, cohort.survival, cohort.cox
    return Validation(facts, groups, calls, *tables, cohort.samples)


def _conclusion(groups: pd.DataFrame, samples: int) -> Facts:
    found = groups["replicated"].astype(bool)
    replicated, where = bool(found.mean() > 0.5), f"in this cohort of {samples:,} samples"
    if groups.empty:
        answer = "The run found no clusters, so there is nothing to validate."
    elif found.all():
        answer = f"{'Both' if len(found) == 2 else f'All {len(found)}'} clusters replicate {where}."
    elif found.any():
        missed = joined([str(it) for it in groups.loc[~found, "cluster"]])
        answer = (
            f"{'' if replicated else 'Only '}{found.sum()} of the {len(found)} clusters "
            f"replicate{'s' * int(found.sum() == 1)} {where}; not confirmed: {missed}."
        )
    else:
        answer = f"No cluster replicates as a separate group {where}."
        if groups["note"].str.startswith("no clear gap").all():
            answer += " Its samples vary along the same genes, but no clear gap parts them."
    return {"replicated": replicated, "answer": answer}


def _heatmap(training: pd.DataFrame, cleaned: Matrix, clusters: pd.Series) -> pd.DataFrame:
    """Of the genes that the cohort has, in its assigned samples."""
    genes = training.drop_duplicates("row")[["row", "cluster", "gene", "symbol"]]
    columns = match_genes(genes["gene"].to_numpy(str), cleaned.genes)
    values = cleaned.values[np.ix_(np.isin(cleaned.samples, clusters.index), columns[columns >= 0])]
    genes = genes[columns >= 0].assign(row=np.arange(1, values.shape[1] + 1))
    return heatmap_cells(genes, values, clusters.index.to_numpy(str), clusters.to_numpy())

"""Fill in a run's explanations. One that does not apply stays a table without rows."""

import pandas as pd

from kvote.arrays import Matrix
from kvote.errors import blaming
from kvote.explain import agreement, associations, markers, survival
from kvote.geometry.space import Geometry
from kvote.prepare.pipeline import Preparation
from kvote.read.follow_up import read_follow_up
from kvote.read.names import find_name
from kvote.read.sheet import typed
from kvote.results import Results
from kvote.settings.protocol import Protocol
from kvote.settings.study import Study


def check_study(sheet: pd.DataFrame, study: Study) -> dict[str, str]:
    """The study's columns by role, as the sheet spells them; `InputError` if any is unusable."""
    named = {}
    for role, name in study.columns.items():
        with blaming(f"`{role}`"):
            named[role] = find_name(name, list(sheet), "column of the sample sheet")
    if study.survival:
        read_follow_up(sheet, named["time"], named["event"])
    return named


def explain(
    run: Results, preparation: Preparation, geometry: Geometry, study: Study, protocol: Protocol
) -> None:
    """Relate the clusters to known classes, genes, annotations and survival."""
    named = check_study(run.sheet, study)
    if not protocol.remove_batch:
        named.pop("batch", None)
    order = pd.Index(preparation.cleaned.samples, name="sample")
    run.components, shares = agreement.first_components(geometry.coordinates, order)
    trees = (name.partition("hierarchical-")[2] for name in protocol.algorithms)
    linkage = next(filter(None, trees), "average")
    run.dendrogram = agreement.dendrogram_table(geometry.distances, order, linkage)
    run.explanation = {
        "warnings": [],
        "columns": named,
        "circular": run.preparation["supervised"],
        "linkage": linkage,
        "variance_shares": shares,
        "significance": associations.SIGNIFICANT,
        "markers": None,
        "survival": None,
    }
    _compare_partitions(run, geometry, run.partitions.loc[order])
    if run.k > 1:
        _explain_clusters(run, preparation.cleaned, run.labels[order])


def _compare_partitions(run: Results, geometry: Geometry, splits: pd.DataFrame) -> None:
    classes = run.classes
    widths = splits.apply(lambda labels: geometry.silhouettes(labels.to_numpy()))
    run.silhouettes = widths.add_prefix("k").reset_index()
    run.splits = pd.DataFrame(
        {"k": k} | agreement.compare(splits[k], classes) | {"silhouette": widths[k].mean()}
        for k in splits
    )
    run.agreement = agreement.partition_agreement(run.grid, classes)
    run.agreement["circular"] = run.explanation["circular"]
    if classes is not None:
        run.contingency = agreement.contingency_table(splits, classes)


def _explain_clusters(run: Results, cleaned: Matrix, clusters: pd.Series) -> None:
    facts, named, labels = run.explanation, run.explanation["columns"], clusters.to_numpy()
    contrasts = markers.contrast(cleaned.values, labels)
    run.markers = markers.marker_table(cleaned, contrasts)
    run.marker_expression = markers.marker_expression(cleaned, run.markers, labels)
    facts["markers"] = {"genes": len(cleaned.genes), "higher": contrasts.count_higher()}

    sheet = run.sheet.loc[clusters.index]
    categories = [it for it in sheet if it in named.values() or associations.named_like_batch(it)]
    tested = typed(sheet, categories).drop(
        columns=[named.get("time"), named.get("event")], errors="ignore"
    )
    if (depth := run.quality.set_index("sample")["depth"]).notna().any():
        tested[associations.DEPTH] = depth.astype(float)
    run.associations = associations.association_table(tested, clusters)
    facts["warnings"] += associations.confounding_warnings(run.associations, named.get("batch"))

    if "time" in named:
        follow_up, notes = read_follow_up(sheet, named["time"], named["event"])
        follow_up["cluster"] = clusters
        run.survival = survival.survival_curves(follow_up)
        facts["survival"] = survival.survival_facts(follow_up, run.survival) | {"notes": notes}

"""Fill in a run's explanations. One that does not apply stays a table without rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kvote.cluster.grid import ALGORITHMS, fit_prototypes
from kvote.cluster.trees import grow
from kvote.errors import errors_in
from kvote.explain import agreement, associations, markers, names
from kvote.explain.clinical import check_study, explain_samples, spelt
from kvote.explain.pathways import Pathways, read_gene_sets
from kvote.geometry.space import Geometry
from kvote.prepare.pipeline import Preparation
from kvote.results import BY_LEVEL, Results
from kvote.settings.protocol import Protocol
from kvote.settings.study import Study
from kvote.words import joined

# A split that these few genes carry is one locus or one artefact, more often than a subtype.
HANDFUL, CARRIED = 10, 0.5
MANY_GENES = 200


def explain(
    run: Results, preparation: Preparation, geometry: Geometry, study: Study, protocol: Protocol
) -> None:
    """Relate each level's clusters to known classes, genes, pathways, annotations and survival."""
    named = check_study(run.sheet, study)
    if not protocol.remove_batch:
        named.pop("batch", None)
    order = pd.Index(preparation.cleaned.samples, name="sample")
    run.components, shares = agreement.first_components(geometry, order)
    trees = (ALGORITHMS[name].tree for name in protocol.algorithms)
    linkage = next(filter(None, trees), "average")
    run.dendrogram = agreement.dendrogram_table(
        grow(geometry.subsample, linkage), order[geometry.subsample_rows]
    )
    pathways = (
        Pathways(read_gene_sets(study.gene_sets), preparation.cleaned) if study.gene_sets else None
    )
    run.explanation = {
        "warnings": [],
        "columns": named,
        "tracks": spelt(run.sheet, "heatmap.tracks", study.heatmap.tracks),
        "circular": run.preparation["supervised"] or protocol.circular,
        "linkage": linkage,
        "dendrogram_samples": geometry.subsample_size if geometry.is_sampled else None,
        "variance_shares": shares,
        "significance": associations.SIGNIFICANT,
        "gene_sets": pathways.facts if pathways else None,
        "markers": None,
        "survival": None,
        "levels": {},
    }
    _compare_partitions(run, geometry, run.partitions.loc[order])

    levels, contrasts = run.levels.loc[order], {}
    clusters = names.cluster_tables(levels, run.best_k)
    views = {
        k: replace(run, shown=k, clusters=it, explanation=run.explanation | {"warnings": []})
        for k, it in clusters.items()
    }
    for k in run.explained:
        contrasts[k] = _explain_genes(views[k], preparation, study, pathways)
        explain_samples(views[k], levels[k], study)
        if "nmf" in protocol.algorithms:
            run.details[f"metagenes/k{k}"] = _metagenes(preparation, levels[k])
    unused = names.apply_names(
        {k: clusters[k] for k in contrasts}, contrasts, preparation.cleaned, study.names, run.best_k
    )
    for k, view in views.items():
        view.explanation["warnings"] += unused
        keep_level(run, k, view)
    run.explanation |= run.explanation["levels"][str(run.best_k)]
    run.summary["survival"] = run.explanation["survival"]


def keep_level(run: Results, k: int, view: Results) -> None:
    """Store the tables and facts of one level where `Results.at` finds them."""
    facts = {key: view.explanation[key] for key in ("warnings", "markers", "survival")}
    run.explanation["levels"][str(k)] = facts
    for file, table in BY_LEVEL.items():
        rows = getattr(view, table.name)
        if k == run.best_k:
            setattr(run, table.name, rows)
        elif len(rows):
            run.details[f"levels/k{k}/{file}"] = rows


def _compare_partitions(run: Results, geometry: Geometry, splits: pd.DataFrame) -> None:
    classes = run.classes
    widths = splits.iloc[geometry.subsample_rows].apply(
        lambda it: geometry.subsample.silhouettes(it.to_numpy())
    )
    run.silhouettes = widths.add_prefix("k").reset_index()
    run.splits = pd.DataFrame(
        {"k": k} | agreement.compare(splits[k], classes) | {"silhouette": widths[k].mean()}
        for k in splits
    )
    run.agreement = agreement.partition_agreement(run.grid, classes)
    run.agreement["circular"] = run.explanation["circular"]
    if classes is not None:
        run.contingency = agreement.contingency_table(splits, classes)


def _explain_genes(
    level: Results, preparation: Preparation, study: Study, pathways: Pathways | None
) -> markers.Contrasts:
    cleaned, families = preparation.cleaned, pd.factorize(level.clusters["parent"])[0]
    labels = level.labels[cleaned.samples].to_numpy()
    sums = markers.Sums.of(preparation, labels)
    rest, siblings = (
        sums.contrast(0 * families),
        sums.contrast(families) if families.any() else None,
    )
    level.markers = markers.marker_table(cleaned, rest)
    level.genes = markers.gene_table(cleaned, rest, siblings)
    if siblings:
        level.sibling_markers = markers.marker_table(cleaned, siblings)
    with errors_in("`heatmap.genes`"):
        level.marker_expression = markers.marker_expression(
            cleaned, rest, labels, study.heatmap.genes
        )
    if pathways:
        level.enrichment = pathways.enrichment(rest.t)
    level.explanation["markers"] = {"genes": len(cleaned.genes), "higher": rest.count_higher()}
    for family in np.unique(families):
        few = markers.carriers(sums, families == family, HANDFUL, CARRIED)
        if len(few) and len(cleaned.genes) >= MANY_GENES:
            shown = np.where(cleaned.symbols[few] == "", cleaned.genes[few], cleaned.symbols[few])
            members = joined([str(it + 1) for it in np.flatnonzero(families == family)])
            level.explanation["warnings"].append(
                f"Clusters {members} differ mainly in a handful of genes ({', '.join(shown)}), so "
                "they may reflect one locus or an artefact, and not subtypes."
            )
    return rest


def _metagenes(preparation: Preparation, clusters: pd.Series) -> pd.DataFrame:
    """Each clustered gene's weight in each cluster's metagene. A metagene's weights sum to 1."""
    matrix = preparation.prepared
    weights = fit_prototypes(matrix.values, clusters.to_numpy(), "nmf", "euclidean").centres
    shares = weights / weights.sum(axis=1, keepdims=True).clip(1e-300)
    columns = {f"metagene{number}": it for number, it in enumerate(shares, 1)}
    return pd.DataFrame({"gene": matrix.genes, "symbol": matrix.symbols} | columns)

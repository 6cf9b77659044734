"""Explain a run's clusters. An explanation that does not apply is a table without rows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from kvote.cluster.grid import ALGORITHMS, fit_prototypes
from kvote.cluster.trees import grow
from kvote.errors import errors_in
from kvote.explain import agreement, associations, markers, names
from kvote.explain.clinical import match_columns, relate_to_sheet, study_columns
from kvote.explain.gene_sets import read_gene_sets
from kvote.explain.pathways import Pathways
from kvote.geometry.embedding import Embedding
from kvote.outputs import Decision, Explanation, Level, MarkerCounts, ScoredGrid
from kvote.prepare.layer import Layer
from kvote.prepare.pipeline import Preparation
from kvote.read.sheet import typed
from kvote.settings.protocol import Protocol
from kvote.settings.study import Study
from kvote.words import joined

# If at most `FEW_GENES` of at least `MANY_GENES` hold this share of what separates some clusters,
# the split is more often one locus or one artefact than a subtype.
FEW_GENES, MANY_GENES, DOMINANT_SHARE = 10, 200, 0.5


def explain(
    sheet: pd.DataFrame,
    preparation: Preparation,
    embedding: Embedding,
    scored: ScoredGrid,
    decision: Decision,
    study: Study,
    protocol: Protocol,
) -> Explanation:
    """Relate each level's clusters to known classes, genes, pathways, annotations and survival."""
    columns = study_columns(sheet, study)
    if not protocol.remove_batch:
        columns.pop("batch", None)
    layer, geometry, order = (
        preparation.layer,
        embedding.geometry,
        pd.Index(embedding.samples, name="sample"),
    )
    pathways = Pathways(read_gene_sets(study.gene_sets), layer.cleaned) if study.gene_sets else None

    labels, headline, contrasts = decision.levels.loc[order], decision.choice.best_k, {}
    clusters = names.cluster_tables(labels, headline)
    levels = {k: Level() for k in clusters}
    for k in decision.explained:
        parents, quality = clusters[k].set_index("cluster")["parent"], preparation.samples.quality
        level, contrasts[k] = _describe_genes(layer, labels[k], parents, study, pathways)
        clinical = relate_to_sheet(sheet, quality, labels[k], columns, study, parents)
        in_file_order = labels.loc[quality.loc[~quality["outlier"], "sample"], k]
        followed = clinical.associations.query(f"fdr < {associations.ALPHA}")["column"]
        associated = typed(sheet.loc[in_file_order.index].filter(followed), list(columns.values()))
        warnings = clinical.warnings + associations.order_warnings(in_file_order, associated)
        levels[k] = replace(level, **vars(replace(clinical, warnings=level.warnings + warnings)))
    explained = {k: clusters[k] for k in contrasts}
    named, unused = names.name_clusters(explained, contrasts, layer.cleaned, study.names, headline)

    components, variance_shares = agreement.first_components(geometry, order)
    trees = (ALGORITHMS[name].tree for name in protocol.algorithms)
    linkage = next(filter(None, trees), "average")
    tree = grow(geometry.subsample, linkage)
    circular = layer.provenance.facts["supervised"] or protocol.circular
    classes = sheet[columns["class"]].dropna() if "class" in columns else None
    return Explanation(
        by_level={
            k: replace(level, clusters=named.get(k, clusters[k]), warnings=level.warnings + unused)
            for k, level in levels.items()
        },
        columns=columns,
        tracks=match_columns(sheet, "heatmap.tracks", study.heatmap.tracks),
        circular=circular,
        linkage=linkage,
        dendrogram_samples=geometry.subsample_size if geometry.is_sampled else None,
        variance_shares=variance_shares,
        significance=associations.ALPHA,
        gene_sets=pathways.facts if pathways else None,
        components=components,
        dendrogram=agreement.dendrogram_table(tree, order[geometry.subsample_rows]),
        agreement=agreement.partition_agreement(scored.grid, classes).assign(circular=circular),
        **_compare_partitions(embedding, decision.partitions.loc[order], classes),
    )


def _compare_partitions(
    embedding: Embedding, partitions: pd.DataFrame, classes: pd.Series | None
) -> dict[str, Any]:
    """The tables that judge the partition at each k by its silhouettes and the known classes."""
    geometry = embedding.geometry
    widths = partitions.iloc[geometry.subsample_rows].apply(
        lambda labels: geometry.subsample.silhouettes(labels.to_numpy())
    )
    splits = pd.DataFrame(
        {"k": k} | agreement.compare(partitions[k], classes) | {"silhouette": widths[k].mean()}
        for k in partitions
    )
    tables = {"silhouettes": widths.add_prefix("k").reset_index(), "splits": splits}
    if classes is not None:
        tables["contingency"] = agreement.contingency_table(partitions, classes)
    return tables


def _describe_genes(
    layer: Layer, clusters: pd.Series, parents: pd.Series, study: Study, pathways: Pathways | None
) -> tuple[Level, markers.Contrasts]:
    """A level's markers and pathways, and the contrast of each cluster with all other samples."""
    cleaned, labels, families = layer.cleaned, clusters.to_numpy(), pd.factorize(parents)[0]
    sums = markers.ClusterSums.of(layer, labels)
    rest = sums.contrast(np.zeros_like(families))
    siblings = sums.contrast(families) if families.any() else None
    tables = {
        "markers": markers.marker_table(cleaned, rest),
        "genes": markers.gene_table(cleaned, rest, siblings),
    }
    with errors_in("`heatmap.genes`"):
        wanted = study.heatmap.genes
        tables["marker_expression"] = markers.marker_expression(cleaned, rest, labels, wanted)
    if siblings:
        tables["sibling_markers"] = markers.marker_table(cleaned, siblings)
    if pathways:
        tables["enrichment"] = pathways.enrichment(rest.t)
    warnings = []
    for family in np.unique(families):
        few = markers.dominant_genes(sums, layer, families == family, FEW_GENES, DOMINANT_SHARE)
        if len(few) and len(cleaned.genes) >= MANY_GENES:
            shown = np.where(cleaned.symbols[few] == "", cleaned.genes[few], cleaned.symbols[few])
            members = joined([str(row + 1) for row in np.flatnonzero(families == family)])
            warnings.append(
                f"Clusters {members} differ mainly in a handful of genes ({', '.join(shown)}), so "
                "they may reflect one locus or an artefact, and not subtypes."
            )
    counts = MarkerCounts(len(cleaned.genes), rest.count_higher())
    return Level(**tables, marker_counts=counts, warnings=warnings), rest


def metagene_tables(layer: Layer, decision: Decision) -> dict[str, pd.DataFrame]:
    """For each level, each clustered gene's share of each cluster's NMF metagene; by path."""
    matrix, tables = layer.prepared, {}
    for k in decision.explained:
        labels = decision.levels.loc[matrix.samples, k].to_numpy()
        weights = fit_prototypes(matrix.values, labels, "nmf", "euclidean").centres
        shares = weights / weights.sum(axis=1, keepdims=True).clip(1e-300)
        columns = {"gene": matrix.genes, "symbol": matrix.symbols}
        columns |= {f"metagene{number}": row for number, row in enumerate(shares, 1)}
        tables[f"metagenes/k{k}"] = pd.DataFrame(columns)
    return tables

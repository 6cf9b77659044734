"""Explain a run's clusters. An explanation that does not apply is a table without rows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from kvote.arrays import Floats
from kvote.cluster.grid import ALGORITHMS, fit_prototypes
from kvote.cluster.trees import grow
from kvote.errors import errors_in
from kvote.explain import agreement, associations, markers, names
from kvote.explain.clinical import match_columns, prepare_sheet, relate_to_sheet, study_columns
from kvote.explain.gene_sets import read_gene_sets
from kvote.explain.layers import describe_layers, program_shares
from kvote.explain.pathways import Pathways
from kvote.explain.programs import explain_programs
from kvote.explain.random_lists import random_clusters
from kvote.geometry.embedding import Embedding
from kvote.geometry.programs import Programs
from kvote.outputs import Decision, Explanation, Level, MarkerCounts, ScoredGrid
from kvote.prepare.layer import Layer
from kvote.prepare.pipeline import Preparation
from kvote.settings.protocol import Protocol
from kvote.settings.study import Study
from kvote.words import joined

# If at most `FEW_GENES` of at least `MANY_GENES` hold this share of what separates some clusters,
# the split is more often one locus or one artefact than a subtype.
FEW_GENES, MANY_GENES, DOMINANT_SHARE = 10, 200, 0.5


def explain(
    text: pd.DataFrame,
    preparation: Preparation,
    embedding: Embedding,
    programs: Programs,
    scored: ScoredGrid,
    decision: Decision,
    study: Study,
    protocol: Protocol,
    further: Mapping[str, Layer],
) -> Explanation:
    """Relate each level's clusters, and the programs, to genes, pathways and the sheet's `text`."""
    columns = study_columns(text, study)
    if not protocol.remove_batch:
        columns.pop("batch", None)
    layer, geometry, samples = preparation.layer, embedding.geometry, preparation.samples
    order, headline = pd.Index(embedding.samples, name="sample"), decision.choice.best_k
    in_file_order = pd.Index(samples.quality.loc[~samples.quality["outlier"], "sample"])
    given = match_columns(text, "labels", [protocol.labels] if protocol.labels else [])
    annotations = text.drop(columns=[name for name in given if name not in columns.values()])
    sheet = prepare_sheet(annotations, samples.quality, order, columns, study)
    pathways = Pathways(read_gene_sets(study.gene_sets), layer.cleaned) if study.gene_sets else None
    set_scores = pathways.scores(layer.cleaned.values) if pathways else None

    labels, contrasts = decision.levels.loc[order], {}
    clusters = names.cluster_tables(labels, headline)
    if samples.labels is not None:
        clusters[headline]["name"] = (
            pd.Series(samples.labels, order).groupby(labels[headline]).first().tolist()
        )
    parents = {k: table.set_index("cluster")["parent"] for k, table in clusters.items()}
    levels = {k: Level() for k in clusters}
    for k in decision.explained:
        levels[k], contrasts[k] = _describe_genes(
            layer, labels[k], parents[k], study, pathways, set_scores
        )
        if further:
            levels[k] = replace(levels[k], **describe_layers(further, labels[k]))
    explained = {k: clusters[k] for k in contrasts}
    named, unused = names.name_clusters(explained, contrasts, layer.cleaned, study.names, headline)
    numbers = {k: names.cluster_numbers(table["name"], table["id"]) for k, table in named.items()}
    unused += [
        f"The `reference` {end.reference!r} was not used: no cluster has that name, id or number."
        for end in study.endpoints.values()
        if end.reference
        and not any(end.reference.casefold() in known for known in numbers.values())
    ]
    rivals = random_clusters(layer, list(named)) if sheet.endpoints and not protocol.labels else {}
    for k in named:
        clinical = relate_to_sheet(sheet, labels[k], numbers[k], parents[k], rivals.get(k))
        followed = clinical.associations.query(f"fdr < {associations.ALPHA}")["column"]
        associated = sheet.columns.filter(followed)
        in_order = (
            []
            if protocol.labels
            else associations.order_warnings(labels.loc[in_file_order, k], associated)
        )
        warnings = levels[k].warnings + clinical.warnings + in_order
        levels[k] = replace(levels[k], **vars(replace(clinical, warnings=warnings)))
    tables, unnamed = explain_programs(
        programs, layer, sheet, labels[headline], pathways, study.program_names
    )
    if further and programs.ids:
        layers = {decision.layers["layer"][0]: layer} | dict(further)
        tables["program_layers"] = program_shares(
            layers, pd.DataFrame(programs.scores, order, programs.ids)
        )
    if pathways:
        sets = pathways.members.index.map(lambda name: "sample (set)" if name == "sample" else name)
        tables["set_score_table"] = pd.DataFrame(set_scores, order, sets).round(6).reset_index()
    for name in {"set_score_table", "program_scores"} & tables.keys():
        tables[name] = tables[name].set_index("sample").loc[in_file_order].reset_index()

    components, variance_shares = agreement.first_components(geometry, order)
    trees = (ALGORITHMS[name].tree for name in protocol.algorithms)
    linkage = next(filter(None, trees), "average")
    tree = grow(geometry.subsample, linkage)
    circular = layer.provenance.facts["supervised"] or protocol.circular
    classes = text[columns["class"]].dropna() if "class" in columns else None
    if known := [name for role, name in columns.items() if role.startswith("class")]:
        tables["class_agreement"] = agreement.class_agreement(labels, text[known])
    return Explanation(
        by_level={
            k: replace(
                level,
                clusters=named.get(k, clusters[k]),
                warnings=level.warnings + unused + unnamed,
            )
            for k, level in levels.items()
        },
        columns=columns,
        tracks=match_columns(text, "heatmap.tracks", study.heatmap.tracks),
        circular=circular,
        linkage=linkage,
        dendrogram_samples=geometry.subsample_size if geometry.is_sampled else None,
        variance_shares=variance_shares,
        significance=associations.ALPHA,
        gene_sets=pathways.facts if pathways else None,
        components=components,
        dendrogram=agreement.dendrogram_table(tree, order[geometry.subsample_rows]),
        agreement=agreement.partition_agreement(scored.grid, classes).assign(circular=circular),
        **tables,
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
    layer: Layer,
    clusters: pd.Series,
    parents: pd.Series,
    study: Study,
    pathways: Pathways | None,
    set_scores: Floats | None,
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
    if pathways and set_scores is not None:
        found, scored = pathways.enrichment(rest.t), markers.contrast_scores(set_scores, labels)
        places = found["cluster"] - 1, pathways.members.index.get_indexer(found["gene_set"])
        scores = {"score_difference": scored.difference[places], "score_fdr": scored.fdr[places]}
        tables["enrichment"] = found.assign(**scores)
    warnings = []
    for family in np.unique(families):
        few = markers.dominant_genes(sums, layer, families == family, FEW_GENES, DOMINANT_SHARE)
        if len(few) and len(layer.prepared.genes) >= MANY_GENES:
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

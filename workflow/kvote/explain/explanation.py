"""Fill in a run's explanations. One that does not apply stays a table without rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kvote.cluster.grid import ALGORITHMS, fit_prototypes
from kvote.cluster.trees import grow
from kvote.errors import blaming
from kvote.explain import agreement, associations, cox, markers, names, survival
from kvote.explain.pathways import Pathways, read_gene_sets
from kvote.geometry.space import Geometry
from kvote.prepare.pipeline import Preparation
from kvote.read.follow_up import read_follow_up
from kvote.read.names import find_name
from kvote.read.sheet import typed
from kvote.results import BY_LEVEL, Results
from kvote.settings.protocol import Protocol
from kvote.settings.study import Study
from kvote.words import joined

# A split that these few genes carry is one locus or one artefact, more often than a subtype.
HANDFUL, CARRIED = 10, 0.5
MANY_GENES = 200


def check_study(sheet: pd.DataFrame, study: Study) -> dict[str, str]:
    """The study's columns by role, as the sheet spells them; `InputError` if any is unusable."""
    named = {role: _spelt(sheet, role, [name])[0] for role, name in study.columns.items()}
    _spelt(sheet, "adjust", study.adjust)
    _spelt(sheet, "heatmap.tracks", study.heatmap.tracks)
    if study.survival:
        _spelt(sheet, "survival.adjust", study.survival.adjust)
        read_follow_up(sheet, named["time"], named["event"])
    read_gene_sets(study.gene_sets)
    return named


def _spelt(sheet: pd.DataFrame, key: str, wanted: list[str]) -> list[str]:
    with blaming(f"`{key}`"):
        found = (find_name(name, list(sheet), "column of the sample sheet") for name in wanted)
        return list(dict.fromkeys(found))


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
        grow(geometry.core, linkage), order[geometry.core_rows]
    )
    pathways = (
        Pathways(read_gene_sets(study.gene_sets), preparation.cleaned) if study.gene_sets else None
    )
    run.explanation = {
        "warnings": [],
        "columns": named,
        "tracks": _spelt(run.sheet, "heatmap.tracks", study.heatmap.tracks),
        "circular": run.preparation["supervised"] or protocol.circular,
        "linkage": linkage,
        "dendrogram_samples": geometry.core_size if geometry.is_sampled else None,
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
    widths = splits.iloc[geometry.core_rows].apply(
        lambda it: geometry.core.silhouettes(it.to_numpy())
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
    with blaming("`heatmap.genes`"):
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
    subjects = sheet[named["subject"]] if "subject" in named else None
    if subjects is not None:
        tested = associations.once_per_subject(tested, clusters, subjects, named.get("batch"))
    level.associations = table = associations.association_table(tested, clusters)
    warnings = associations.confounding_warnings(table, named.get("batch"))
    # A batch can explain one split and leave little trace on the whole level.
    for _, family in (
        level.clusters.groupby("parent") if level.clusters["parent"].nunique() > 1 else []
    ):
        technical = [it for it in tested if associations.is_technical(it, named.get("batch"))]
        if len(family) > 1 and technical:
            inside = clusters[clusters.isin(family["cluster"])]
            tests = associations.association_table(tested.loc[inside.index, technical], inside)
            subject = f"Clusters {joined(list(map(str, family['cluster'])))}"
            warnings += associations.confounding_warnings(tests, named.get("batch"), subject)
    level.explanation["warnings"] += warnings
    if study.survival:
        follow_up = follow_up.join(clusters.rename("cluster"), how="inner")
        if subjects is not None:
            follow_up, merged = survival.one_row_per_subject(follow_up, subjects)
            notes = notes + merged
        adjust = _spelt(sheet, "survival.adjust", study.survival.adjust)
        followed = table.loc[table["fdr"] < associations.SIGNIFICANT, "column"]
        clinical = [it for it in followed if it in columns and it not in [*adjust, *named.values()]]
        _explain_survival(level, follow_up, notes, typed(sheet[adjust]), columns[clinical])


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

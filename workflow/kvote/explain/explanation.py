"""Every explanation of one run. One that does not apply is a table without rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from kvote.errors import InputError
from kvote.explain import agreement, associations, markers, positions, survival
from kvote.explain.confounding import confounding_warnings, named_like_batch
from kvote.explain.follow_up import read_follow_up
from kvote.explain.sheet import known_values
from kvote.explain.splits import all_splits, reported_clusters
from kvote.explain.statistics import SIGNIFICANT
from kvote.explain.tree import tree_method, tree_table
from kvote.files import PathLike, write_json
from kvote.geometry.space import Geometry
from kvote.matrix import Matrix
from kvote.read.names import find_name
from kvote.tables import write_table


@dataclass
class Explanation:
    """Tables by name, and the facts that belong to no table (explanation.json)."""

    tables: dict[str, pd.DataFrame]
    facts: dict[str, Any]

    def save(self, folder: PathLike) -> None:
        for name, table in self.tables.items():
            write_table(Path(folder, f"{name}.tsv"), table)
        write_json(Path(folder, "explanation.json"), self.facts)


def explain(
    *,
    cleaned: Matrix,
    geometry: Geometry,
    partitions: pd.DataFrame,
    assignments: pd.DataFrame,
    samples: pd.DataFrame,
    quality: pd.DataFrame,
    columns: Mapping[str, Any],
    supervised: bool,
) -> Explanation:
    """Explain a run from its saved tables.

    `columns` holds the dataset's `class`, `batch` and `survival` settings, and `supervised` says
    that the known classes chose the genes.
    """
    order = pd.Index(cleaned.samples, name="sample")
    clusters, splits = reported_clusters(assignments).loc[order], all_splits(assignments).loc[order]
    sheet = samples.set_index("sample").reindex(order)
    wanted = {key: columns.get(key) for key in ("class", "batch")} | (columns.get("survival") or {})
    named = {
        role: find_name(name, list(sheet), "column of the sample sheet")
        for role, name in wanted.items()
        if name
    }
    classes = known_values(sheet[named["class"]]) if "class" in named else None

    widths = positions.silhouette_widths(geometry.distances, splits)
    components, shares = positions.first_components(geometry.coordinates, order)
    linkage = tree_method(partitions["algorithm"].unique())
    result = Explanation(
        tables={
            "agreement": agreement.partition_agreement(partitions, classes, supervised),
            "contingency": agreement.contingency_table(splits, classes),
            "splits": positions.split_table(splits, widths, classes),
            "components": components,
            "silhouettes": widths.add_prefix("k").reset_index(),
            "tree": tree_table(geometry.distances, order, linkage),
            "markers": pd.DataFrame(columns=markers.MARKER_COLUMNS),
            "marker_expression": pd.DataFrame(columns=markers.EXPRESSION_COLUMNS),
            "associations": pd.DataFrame(columns=associations.ASSOCIATION_COLUMNS),
            "survival": pd.DataFrame(columns=survival.CURVE_COLUMNS),
        },
        facts={
            "warnings": [],
            "columns": named,
            "circular": supervised,
            "linkage": linkage,
            "variance_shares": shares,
            "significance": SIGNIFICANT,
            "markers": None,
            "survival": None,
        },
    )
    if clusters.nunique() > 1:
        _add_markers(result, cleaned, clusters)
        _add_associations(result, sheet, quality.set_index("sample")["depth"], clusters, named)
        if "time" in named:
            _add_survival(result, sheet[named["time"]], sheet[named["event"]], clusters)
    return result


def _add_markers(result: Explanation, cleaned: Matrix, clusters: pd.Series) -> None:
    labels = clusters.to_numpy()
    contrasts = markers.contrast(cleaned.values, labels)
    result.tables["markers"] = table = markers.marker_table(cleaned, contrasts)
    result.tables["marker_expression"] = markers.marker_expression(cleaned, table, labels)
    result.facts["markers"] = {"genes": len(cleaned.genes), "higher": contrasts.count_higher()}


def _add_associations(
    result: Explanation,
    sheet: pd.DataFrame,
    depth: pd.Series,
    clusters: pd.Series,
    named: Mapping[str, str],
) -> None:
    tested = sheet.drop(columns=[named[role] for role in ("time", "event") if role in named])
    if depth.notna().any():
        tested[associations.DEPTH] = depth
    categories = {name for name in sheet if name in named.values() or named_like_batch(name)}
    table = associations.association_table(tested, clusters, categories)
    result.tables["associations"] = table
    result.facts["warnings"] += confounding_warnings(table, named.get("batch"))


def _add_survival(
    result: Explanation, time: pd.Series, event: pd.Series, clusters: pd.Series
) -> None:
    try:
        follow_up, notes = read_follow_up(time, event)
    except InputError as problem:  # the clusters stand, so the reader still gets a report
        result.facts["warnings"].append(f"Survival was not compared. {problem}")
        return
    follow_up["cluster"] = clusters
    result.tables["survival"] = curves = survival.survival_curves(follow_up)
    test = survival.log_rank(follow_up)
    if test is None:
        notes.append("The log-rank test needs an event while two clusters are still at risk.")
    statistic, freedom, p_value = test or (None, None, None)
    result.facts["survival"] = {
        "statistic": statistic,
        "degrees_of_freedom": freedom,
        "p_value": p_value,
        "clusters": [
            {
                "cluster": int(cluster),
                "samples": int(curve["at_risk"].iloc[0]),
                "events": int(curve["events"].sum()),
                "median": survival.median_survival(curve),
            }
            for cluster, curve in curves.groupby("cluster")
        ],
        "notes": notes,
    }

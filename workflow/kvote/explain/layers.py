"""What each further layer shows of the clusters and the programs, in its own unit."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from kvote.arrays import group_means
from kvote.explain import markers
from kvote.prepare.layer import Layer

HEATMAP_ROWS = 12  # of each layer


def describe_layers(layers: Mapping[str, Layer], clusters: pd.Series) -> dict[str, pd.DataFrame]:
    """The markers of one level in each layer, and the cells of its heatmap; as fields of `Level`.

    Calls keep their values in the heatmap, and other layers get z-scores.
    """
    tables, cells = {}, {}
    for name, layer in layers.items():
        cleaned = layer.cleaned
        labels = clusters.reindex(cleaned.samples, fill_value=0).to_numpy()
        present = np.unique(labels[labels > 0])
        rest = (
            markers.ClusterSums.of(layer, labels)
            .of_clusters()
            .contrast(np.zeros(len(present), int))
        )
        table = markers.marker_table(cleaned, rest)
        tables[name] = table.assign(cluster=present[table["cluster"] - 1])
        first = pd.Series(range(len(cleaned.genes)), cleaned.genes).groupby(level=0).first()
        best = tables[name].query("direction == 'higher'")
        if is_call := layer.recipe.scale == "calls":
            neutral = 2 if cleaned.values.min() >= 0 and np.median(cleaned.values) == 2 else 0
            means = group_means(cleaned.values[labels > 0], labels[labels > 0]) - neutral
            # A gene marks the cluster in which it is most altered, by a gain or by a loss.
            is_most = np.abs(means).argmax(axis=0)[first[table["gene"]]] == table["cluster"] - 1
            best = tables[name][is_most].sort_values("p_value", kind="stable")
        best = best.drop_duplicates("gene").sort_values("cluster", kind="stable")
        best = best.groupby("cluster").head(max(1, HEATMAP_ROWS // len(present)))
        values = pd.DataFrame(cleaned.values[:, first[best["gene"]]], cleaned.samples, dtype=float)
        if is_call:
            values = (values - neutral).round()
        else:
            values = (values - values.mean()) / values.std().clip(lower=1e-12)
        rows = best[["cluster", "gene", "symbol"]].assign(is_call=is_call)
        shown = values.reindex(clusters.index[markers.thinned(clusters.to_numpy())])
        long = rows.merge(pd.DataFrame({"sample": shown.index}), how="cross")
        cells[name] = long.assign(z=shown.to_numpy().T.ravel().round(3))
    return {
        field: pd.concat(parts, names=["layer"]).reset_index(0).reset_index(drop=True)
        for field, parts in (("layer_markers", tables), ("layer_expression", cells))
    }


def program_shares(layers: Mapping[str, Layer], scores: pd.DataFrame) -> pd.DataFrame:
    """For each program and layer, the share of the layer's variance that it explains, less chance.

    `share` divides a program's total between the layers.
    """
    rows = []
    for name, layer in layers.items():
        known = scores.reindex(layer.prepared.samples)
        values = layer.prepared.values[known.notna().all(axis=1)]
        known, values = known.dropna(), values - values.mean(axis=0)
        directions = (known - known.mean()) / (known.std() * np.sqrt(len(known) - 1))
        explained = ((directions.to_numpy().T @ values) ** 2).sum(axis=1) / (values**2).sum()
        variance = (explained - (1 - explained) / (len(known) - 2)).clip(0)
        rows.append(pd.DataFrame({"program": scores.columns, "layer": name, "variance": variance}))
    table = pd.concat(rows).sort_index(kind="stable").reset_index(drop=True)
    totals = table.groupby("program")["variance"].transform("sum").clip(lower=1e-12)
    return table.assign(share=table["variance"] / totals).round(4)

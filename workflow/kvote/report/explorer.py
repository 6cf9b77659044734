"""The data behind a report's interactive parts: the map, the switch of k and the sample table."""

import io
from typing import Any

import pandas as pd
from matplotlib.image import imsave

from kvote.explain.splits import by_k
from kvote.report.figures.consensus import consensus_pictures
from kvote.report.figures.samples import axis_names
from kvote.report.html import png_address
from kvote.report.names import algorithm_title
from kvote.report.palette import CLUSTER_COLOURS, text_colour
from kvote.report.saved import SavedRun

MOST_SHEET_COLUMNS = 12
MOST_CLASSES = 40


def plain(values: pd.Series) -> list[Any]:
    """A column as a list that JSON accepts."""
    return values.astype(object).where(values.notna(), None).tolist()


def script_data(run: SavedRun) -> dict[str, Any]:
    """Lists with one entry a sample, outliers included, for report.js."""
    samples = run.table("assignments").set_index("sample")
    points = run.table("components").set_index("sample").reindex(samples.index)
    points = (points / (points.abs().max().max() or 1)).round(3)
    widths = by_k(run.table("silhouettes")).reindex(samples.index).round(2)
    labels = {k: samples[f"k{k}"] for k in run.splits} | {run.k: samples["cluster"]}
    first = [*run.explanation["columns"].values(), *run.followed["column"], *run.sheet]
    columns = [name for name in dict.fromkeys(first) if name in run.sheet][:MOST_SHEET_COLUMNS]
    return {
        "k": run.k,
        "best": run.summary["best_k"],
        "ids": list(samples.index),
        "outlier": plain(samples["outlier"].astype(int)),
        "confidence": plain(samples["confidence"].round(2)),
        "x": plain(points["pc1"]),
        "y": plain(points["pc2"]),
        "axes": axis_names(run.explanation["variance_shares"]),
        "clusters": {str(k): plain(column) for k, column in labels.items()},
        "silhouettes": {str(k): plain(widths[k]) for k in widths},
        "sheet": [[name, plain(run.sheet[name].reindex(samples.index))] for name in columns],
        "colours": [[colour, text_colour(colour)] for colour in CLUSTER_COLOURS],
    }


def views(run: SavedRun) -> list[dict[str, Any]]:
    """For each k: its row of splits.tsv, its clusters, each algorithm's, and its consensus."""
    pictures = consensus_pictures(run.table("consensus"), run.splits)
    contingency, widths = run.table("contingency"), by_k(run.table("silhouettes"))
    found = run.table("splits").to_dict("records")
    for view in found:
        k = view["k"]
        clusters = widths[k].groupby(run.splits[k]).agg(["size", "mean"])
        counts = contingency[contingency["k"] == k].set_index(["cluster", "class"])["samples"]
        counts = counts.unstack(fill_value=0).reindex(clusters.index, fill_value=0)
        counts = counts if counts.shape[1] <= MOST_CLASSES else counts[[]]
        view["classes"] = list(counts.columns)
        view["clusters"] = [
            (*row, inside)
            for row, inside in zip(clusters.itertuples(), counts.to_numpy(), strict=True)
        ]
        view["algorithms"] = [
            (algorithm_title(row.algorithm), row.sizes, row.ari)
            for row in run.table("agreement").itertuples()
            if row.k == k
        ]
        view["consensus"] = _encoded(pictures[k]) if k in pictures else None
    return found


def _encoded(picture: Any) -> str:
    file = io.BytesIO()
    imsave(file, picture, format="png")
    return png_address(file.getvalue())

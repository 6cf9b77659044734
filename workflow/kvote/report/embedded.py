"""The data inside report.html, from which the page draws its map, searches and downloads."""

import base64
import gzip
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from kvote.outputs import by_k
from kvote.report.figures.samples import map_points
from kvote.report.gene_search import searchable_genes
from kvote.report.levels import matches_class, new_classes
from kvote.report.style import text_colour
from kvote.report.views import View, best_rows
from kvote.report.workbook import Sheets, holds_numbers
from kvote.results import Results

MAX_PATHWAYS = 50  # for each cluster and direction
NOT_EMBEDDED = ("samples", "partitions", "set_scores")  # sheets that would swell the page
MAX_BYTES = 3_000_000  # of a page, so that it can be emailed
MARKUP_BYTES = 400_000  # about the most that a page's text and tables take


def page_data(
    run: Results, views: Mapping[int, View], sheets: Sheets, columns: list[str], figure_bytes: int
) -> dict[str, str]:
    """The `data` and the `genes`. `columns` are those of the sample sheet that the page lists."""
    data = _packed(
        {
            "dataset": run.setup.dataset,
            "sheets": _sheets(sheets),
            "samples": _samples(run, columns),
            "views": {k: _view(run, view) for k, view in views.items()},
        }
    )
    room = MAX_BYTES - MARKUP_BYTES - len(data) - figure_bytes * 4 // 3
    return {"data": data, "genes": _packed(searchable_genes(run, room) if run.explained else None)}


def _packed(data: Any) -> str:
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=5, mtime=0)).decode()


def _plain(values: pd.Series) -> list[Any]:
    """A column as a list that JSON accepts, with numbers to six significant digits."""
    if values.dtype.kind != "f":
        return [None if pd.isna(value) or value == "" else value for value in values.tolist()]
    return [
        float(f"{value:.6g}") if math.isfinite(value) else None if math.isnan(value) else str(value)
        for value in values.tolist()
    ]


def _sheets(sheets: Sheets) -> dict[str, list[tuple[str, list[Any]]]]:
    """The sheets that can be downloaded from the page, each as (heading, values) pairs."""
    embedded = {}
    for name, table in sheets.items():
        if "gene_set" in table:
            table = best_rows(table.sort_values("p_value"), MAX_PATHWAYS).sort_index()
        if name.split()[-1] not in NOT_EMBEDDED:
            embedded[name] = [(title, _plain(values)) for title, values in table.items()]
    return embedded


def _samples(run: Results, columns: list[str]) -> dict[str, Any]:
    """Lists with an entry for each sample of the run, outliers included, then each new sample."""
    own, new = run.assignments["sample"], run.classified["sample"]
    points = map_points(run.components).reindex(own).round(3)
    status = run.assignments["outlier"].map({True: "outlier", False: ""})
    status = status.mask(own.isin(run.choice.placed), "lacks the lead layer")
    described = own if new_classes(run) is None else pd.concat([own, new])
    sheet = run.sheet[columns].reindex(described)
    if "sex" in run.quality and run.quality["sex"].notna().any():
        sheet["(inferred sex)"] = described.map(run.quality.set_index("sample")["sex"]).to_numpy()
    return {
        "ids": [*own, *new],
        "status": [*status, *["new sample"] * len(new)],
        "x": _plain(points["pc1"]),
        "y": _plain(points["pc2"]),
        "sheet": [(name, _plain(values), holds_numbers(values)) for name, values in sheet.items()],
    }


def _view(run: Results, view: View) -> dict[str, Any]:
    """What the map and the table of samples show at one k, in the order of `_samples`."""
    own, level = run.assignments["sample"], view.results
    labels = _plain(run.assignments[f"k{view.k}"]) if view.k > 1 else [1] * len(own)
    widths = by_k(run.silhouettes).get(view.k)
    listing = {
        "clusters": {
            number: (cluster.name, cluster.colour, text_colour(cluster.colour))
            for number, cluster in view.clusters.items()
        },
        "labels": labels,
        "silhouettes": None if widths is None else _plain(widths.reindex(own).round(2)),
        "confidence": None,
        "misclassified": [],
        "suffix": view.suffix if level else None,
    }
    if level:
        calls = level.classified["cluster"].astype(str)
        labels += [int(call) if call.isdigit() else call for call in calls]
        sure = pd.Series([*level.confidence, *level.classified["confidence"]], dtype=float)
        listing["confidence"] = _plain(sure)
        matches = matches_class(level)
        is_wrong = level.classified["sample"].isin(matches.index[~matches])
        listing["misclassified"] = (len(own) + np.flatnonzero(is_wrong)).tolist()
    return listing

"""One run's report.html, a single file that needs no network, and its summary for a notebook."""

import base64
import gzip
import json
import math
from pathlib import Path
from typing import Any

import pandas as pd

from kvote.outputs import by_k
from kvote.report import captions, headline, methods
from kvote.report.figures.samples import axis_names, map_points
from kvote.report.gallery import save_figures
from kvote.report.html import algorithm_title, index_title, render, write_page
from kvote.report.levels import caveats_of, first_k, followed, new_classes, partitions_of
from kvote.report.style import text_colour
from kvote.report.views import View, best_rows, program_rows, tree_rows, views_of
from kvote.report.workbook import Sheets, sheets_of, write_workbook
from kvote.results import Results

MOST_SHEET_COLUMNS = 12
MOST_PATHWAYS = 50  # that the page holds, for each cluster and direction
NOT_EMBEDDED = ("samples", "partitions", "set_scores")  # sheets that would swell the page


def write_report(folder: Path, run: Results) -> None:
    """Write the figures, the workbook and the page that has the figures and tables inside it."""
    partitions, sheets = partitions_of(run), sheets_of(run)
    figures = save_figures(run, partitions, folder / "figures")
    write_workbook(folder / "results.xlsx", sheets)
    views = views_of(run, partitions)
    levels = [view for view in views.values() if view.results]
    paragraph, columns = methods.methods_paragraph(run), _listed_columns(run)
    data: dict[str, Any] = {"sheets": _embedded(sheets), "samples": _samples(run, columns)}
    data["views"] = {k: _listing(run, view) for k, view in views.items()}
    write_page(
        folder / "report.html",
        "report.html",
        **_first_screen(run),
        first=first_k(run),
        views=views,
        levels=levels,
        tree=tree_rows(levels) if levels else None,
        axes=axis_names(run.variance_shares),
        figures={name: folder / "figures" / name for name in figures},
        captions=captions.FIGURES,
        sheets=sheets,
        followed=followed,
        survival_finding=headline.survival_finding,
        listed_columns=columns,
        most_pathways=MOST_PATHWAYS,
        unscored=_unscored(run),
        paragraph=paragraph,
        references=methods.references(run, paragraph),
        settings=list(methods.flat_settings(run.setup.settings)),
        data=_packed(data),
    )


def notebook_summary(run: Results) -> str:
    """The answer and the clusters of the level shown, as a fragment of HTML."""
    k = first_k(run)
    views = views_of(run, partitions_of(run))
    return render("notebook.html", **_first_screen(run), view=views[k])


def _first_screen(run: Results) -> dict[str, Any]:
    return {
        "run": run,
        "programs": program_rows(run),
        "title": headline.title_of(run),
        "heading": headline.heading(run.choice),
        "tie": headline.tie(run.choice),
        "belief": headline.belief(run),
        "steps": headline.next_steps(run),
        "caveats": caveats_of(run),
        "stand_in": captions.STAND_IN * run.study.stand_in,
    }


def _packed(data: Any) -> str:
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=4, mtime=0)).decode()


def _plain(values: pd.Series) -> list[Any]:
    """A column as a list that JSON accepts, with numbers to six significant digits."""
    if values.dtype.kind != "f":
        return [None if pd.isna(value) or value == "" else value for value in values.tolist()]
    return [
        float(f"{value:.6g}") if math.isfinite(value) else None if math.isnan(value) else str(value)
        for value in values.tolist()
    ]


def _embedded(sheets: Sheets) -> dict[str, list[tuple[str, list[Any]]]]:
    """The sheets that can be downloaded from the page, each as (heading, values) pairs."""
    embedded = {}
    for name, table in sheets.items():
        if "gene_set" in table:
            table = best_rows(table.sort_values("p_value"), MOST_PATHWAYS).sort_index()
        if name.split()[-1] not in NOT_EMBEDDED:
            embedded[name] = [(title, _plain(values)) for title, values in table.items()]
    return embedded


def _listed_columns(run: Results) -> list[str]:
    """The sheet's columns for the table of samples, the most telling first."""
    sheet = run.sheet
    first = [*run.columns.values(), *run.tracks, *followed(run.associations), *sheet]
    return [name for name in dict.fromkeys(first) if name in sheet][:MOST_SHEET_COLUMNS]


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
        "sheet": [(name, _plain(values)) for name, values in sheet.items()],
    }


def _listing(run: Results, view: View) -> dict[str, Any]:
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
        "suffix": view.suffix if level else None,
    }
    if level:
        calls = level.classified["cluster"].astype(str)
        labels += [int(call) if call.isdigit() else call for call in calls]
        sure = pd.Series([*level.confidence, *level.classified["confidence"]], dtype=float)
        listing["confidence"] = _plain(sure)
    return listing


def _unscored(run: Results) -> list[str]:
    """A sentence for each reason why partitions or scores are absent."""
    cells, indices = run.cells, run.indices
    absent = cells[cells["status"] != "ok"]
    undefined = indices[indices["value"].isna()].merge(
        cells.loc[cells["status"] == "ok", ["algorithm", "k"]]
    )
    problems = pd.concat([absent.assign(index=""), undefined]).fillna({"note": "no reason given"})
    return [
        f"{algorithm_title(algorithm)}{index and ', ' + index_title(index)}, "
        f"k = {', '.join(map(str, ks))}: {note}"
        for (algorithm, index, note), ks in problems.groupby(["algorithm", "index", "note"])["k"]
    ]

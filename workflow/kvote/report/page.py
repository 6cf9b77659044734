"""One run's report.html, a single file that needs no network."""

import io
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.image import imsave

from kvote.report import captions, headline, methods
from kvote.report.figures.consensus import consensus_pictures
from kvote.report.figures.samples import axis_names
from kvote.report.gallery import save_figures
from kvote.report.headline import (
    caveats_of,
    clusters_of,
    followed_of,
    resampled,
    splits_of,
    title_of,
)
from kvote.report.html import png_address, write_page
from kvote.report.style import CLUSTER_COLOURS, algorithm_title, index_title, styled, text_colour
from kvote.report.workbook import write_workbook
from kvote.results import Results, by_k

MOST_SHEET_COLUMNS = 12
MOST_CLASSES = 40
MARKERS_SHOWN = 10
NEW_SAMPLES_SHOWN = 500


def plain(values: pd.Series) -> list[Any]:
    """A column as a list that JSON accepts."""
    return values.astype(object).where(values.notna(), None).tolist()


def script_data(run: Results) -> dict[str, Any]:
    """Lists with one entry a sample, outliers included, for report.js."""
    samples = run.assignments.set_index("sample")
    points = run.components.set_index("sample").reindex(samples.index)
    points = (points / (points.abs().max().max() or 1)).round(3)
    widths = by_k(run.silhouettes).reindex(samples.index).round(2)
    labels = {k: samples[f"k{k}"] for k in splits_of(run)} | {run.k: samples["cluster"]}
    first = [*run.explanation["columns"].values(), *followed_of(run)["column"], *run.sheet]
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


def views(run: Results) -> list[dict[str, Any]]:
    """For each k: its row of splits.tsv, its clusters, each algorithm's, and its consensus."""
    pictures = consensus_pictures(resampled(run, "consensus"), splits_of(run))
    contingency, widths = run.contingency, by_k(run.silhouettes)
    found = run.splits.to_dict("records")
    for view in found:
        k = view["k"]
        clusters = widths[k].groupby(splits_of(run)[k]).agg(["size", "mean"])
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
            for row in run.agreement.itertuples()
            if row.k == k
        ]
        view["consensus"] = _encoded(pictures[k]) if k in pictures else None
    return found


def _encoded(picture: Any) -> str:
    file = io.BytesIO()
    imsave(file, picture, format="png")
    return png_address(file.getvalue())


def write_report(folder: Path, run: Results) -> None:
    """Write the figures, the workbook and the page that has the figures inside it."""
    with styled():
        figures = save_figures(run, folder / "figures")
    write_workbook(folder / "results.xlsx", run)
    paragraph = methods.methods_paragraph(run)
    classified = run.classified
    write_page(
        folder / "report.html",
        "report.html",
        run=run,
        title_of=title_of,
        caveats_of=caveats_of,
        followed_of=followed_of,
        verdict=headline.verdict(run.summary),
        stand_in=captions.STAND_IN,
        captions=captions.FIGURES,
        warnings=run.warnings,
        tiles=headline.tiles(run),
        sizes=clusters_of(run).value_counts().sort_index().to_dict(),
        figures={name: png_address(file.read_bytes()) for name, file in figures.items()},
        unscored=_unscored(run),
        views=views(run),
        data=script_data(run),
        markers=_markers(run),
        associations=_records(run.associations),
        classified=_records(classified.head(NEW_SAMPLES_SHOWN)),
        classified_total=len(classified),
        paragraph=paragraph,
        references=methods.references(run, paragraph),
        settings=list(methods.flat_settings(run.summary["settings"])),
    )


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table's rows, with None for what is missing."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _markers(run: Results) -> dict[int, dict[str, list[dict[str, Any]]]]:
    """The best genes by cluster and then direction."""
    table = run.markers
    grouped: dict[int, dict[str, list[dict[str, Any]]]] = {}
    for row in _records(table[table["rank"] <= MARKERS_SHOWN]):
        grouped.setdefault(row["cluster"], {"higher": [], "lower": []})[row["direction"]].append(
            row
        )
    return grouped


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

"""One run's report.html, a single file that needs no network."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from kvote.files import PathLike
from kvote.report import captions, explorer, headline, methods
from kvote.report.html import png_address, write_page
from kvote.report.names import algorithm_title, index_title
from kvote.report.saved import SavedRun

MARKERS_SHOWN = 10
NEW_SAMPLES_SHOWN = 500


def write_report(path: PathLike, run: SavedRun, figures: Mapping[str, Path]) -> None:
    """Write the page, with the PNG `figures` inside it."""
    paragraph = methods.methods_paragraph(run)
    classified = run.table("classified")
    write_page(
        path,
        "report.html",
        run=run,
        verdict=headline.verdict(run.summary),
        stand_in=captions.STAND_IN,
        captions=captions.FIGURES,
        warnings=headline.all_warnings(run),
        tiles=headline.tiles(run),
        sizes=run.clusters.value_counts().sort_index().to_dict(),
        figures={name: png_address(file.read_bytes()) for name, file in figures.items()},
        unscored=_unscored(run),
        views=explorer.views(run),
        data=explorer.script_data(run),
        markers=_markers(run),
        associations=_records(run.table("associations")),
        classified=_records(classified.head(NEW_SAMPLES_SHOWN)),
        classified_total=len(classified),
        paragraph=paragraph,
        references=methods.references(run, paragraph),
        settings=list(methods.flat_settings(run.summary["settings"])),
    )


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table's rows, with None for what is missing."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _markers(run: SavedRun) -> dict[int, dict[str, list[dict[str, Any]]]]:
    """The best genes by cluster and then direction."""
    table = run.table("markers")
    grouped: dict[int, dict[str, list[dict[str, Any]]]] = {}
    for row in _records(table[table["rank"] <= MARKERS_SHOWN]):
        grouped.setdefault(row["cluster"], {"higher": [], "lower": []})[row["direction"]].append(
            row
        )
    return grouped


def _unscored(run: SavedRun) -> list[str]:
    """A sentence for each reason why partitions or scores are absent."""
    cells, indices = run.table("cells"), run.table("indices")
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

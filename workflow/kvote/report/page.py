"""One run's report.html, a single file that needs no network, and its summary for a notebook."""

from pathlib import Path
from typing import Any

import pandas as pd

from kvote.report import captions, headline, methods
from kvote.report.embedded import MAX_PATHWAYS, page_data
from kvote.report.figures.samples import axis_names
from kvote.report.gallery import save_figures
from kvote.report.html import algorithm_title, index_title, render, write_page
from kvote.report.levels import caveats_of, first_k, followed, partitions_of
from kvote.report.steps import next_steps
from kvote.report.views import program_rows, tree_rows, views_of
from kvote.report.workbook import sheets_of, write_workbook
from kvote.results import Results

MOST_SHEET_COLUMNS = 12


def write_report(folder: Path, run: Results) -> None:
    """Write the figures, the workbook and the page that has the figures and tables inside it."""
    partitions, sheets = partitions_of(run), sheets_of(run)
    figures = save_figures(run, partitions, folder / "figures")
    write_workbook(folder / "results.xlsx", sheets)
    views = views_of(run, partitions)
    levels = [view for view in views.values() if view.results]
    paragraph, columns = methods.methods_paragraph(run), _listed_columns(run)
    figure_bytes = sum(file.stat().st_size for file in (folder / "figures").rglob("*.p[nd][gf]"))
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
        most_pathways=MAX_PATHWAYS,
        classified_origin=methods.classified_origin(run),
        unscored=_unscored(run),
        paragraph=paragraph,
        references=methods.references(run, paragraph),
        settings=list(methods.flat_settings(run.setup.settings)),
        **page_data(run, views, sheets, columns, figure_bytes),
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
        "program_survival": headline.program_survival(run),
        "certainty": headline.certainty(run.choice),
        "title": headline.title_of(run),
        "heading": headline.heading(run.choice),
        "tie": headline.tie(run.choice),
        "belief": headline.belief(run),
        "steps": next_steps(run),
        "caveats": caveats_of(run),
        "stand_in": captions.stand_in(run.study.stand_in),
    }


def _listed_columns(run: Results) -> list[str]:
    """The sheet's columns for the table of samples, the most telling first."""
    sheet = run.sheet
    first = [*run.columns.values(), *run.tracks, *followed(run.associations), *sheet]
    return [name for name in dict.fromkeys(first) if name in sheet][:MOST_SHEET_COLUMNS]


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

"""results/index.html, with every run, every failure and the papers; and the page of claims."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from kvote.files import PathLike, read_json
from kvote.report.captions import stand_in
from kvote.report.headline import belief, heading, recurrence, survival_finding, tie
from kvote.report.html import records, write_page
from kvote.saving import load_results
from kvote.tables import read_table

VERDICTS = ("reproduced", "not reproduced", "not comparable")


def write_index(
    results_dir: PathLike,
    datasets: Mapping[str, Mapping[str, Any]],
    failures: Mapping[str, str] | None = None,
    papers: bool = True,
) -> None:
    """Write index.html from whatever has finished.

    `datasets` maps a name to its `title`, `stand_in` and `protocols`, and optionally `caveat`.
    `failures` maps "dataset", "dataset/protocol" or "papers" to a message. Earlier results of
    anything that failed are not shown, nor, without `papers`, those of papers no longer asked for.
    """
    results, failures = Path(results_dir), failures or {}
    listed = [_dataset(results, name, about, failures) for name, about in datasets.items()]
    rebuilt = _papers(results) if papers and "papers" not in failures else []
    claims = results / "papers" / "claims.tsv"
    write_page(
        results / "index.html",
        "index.html",
        datasets=listed,
        failures=failures,
        papers=rebuilt,
        counts=_count(read_table(claims)) if rebuilt and claims.exists() else None,
    )


def write_claims(path: PathLike, claims: pd.DataFrame, papers: Sequence[Mapping[str, Any]]) -> None:
    """Write the page of claims.tsv. `papers` is the content of contents.json."""
    shown = [
        {**paper, "counts": _count(rows), "claims": records(rows)}
        for paper in papers
        if len(rows := claims[claims["paper"] == paper["paper"]])
    ]
    write_page(path, "claims.html", papers=shown, counts=_count(claims))


def _count(claims: pd.DataFrame) -> dict[str, int]:
    return {verdict: int((claims["verdict"] == verdict).sum()) for verdict in VERDICTS}


def _dataset(
    results: Path, name: str, about: Mapping[str, Any], failures: Mapping[str, str]
) -> dict[str, Any]:
    described = results / "datasets" / name / "input.json"
    runs = []
    for protocol in about["protocols"]:
        folder = f"datasets/{name}/{protocol}"
        failed = name in failures or f"{name}/{protocol}" in failures
        found = {"found": None} if failed else _run(results / folder)
        runs.append({"protocol": protocol, "folder": folder, "failed": failed} | found)
    return {
        "name": name,
        "title": about.get("title") or name,
        "stand_in": stand_in(about.get("stand_in")),
        "caveat": about.get("caveat"),
        "input": read_json(described) if described.exists() and name not in failures else None,
        "runs": runs,
    }


def _run(folder: Path) -> dict[str, Any]:
    if not (folder / "summary.json").exists():
        return {"found": None}
    found = load_results(folder, with_tables=False)
    return {
        "found": found,
        "heading": heading(found.choice),
        "tie": tie(found.choice),
        "belief": belief(found),
        "survival": [survival_finding(tests, {}) for tests in found.endpoints],
        "cohorts": {
            name: "it could not be used" if cohort.outcome.failed else recurrence(cohort)
            for name, cohort in found.cohorts.items()
        },
    }


def _papers(results: Path) -> list[dict[str, Any]]:
    """The papers' contents, with tables read in and missing files left out."""
    contents = results / "papers" / "contents.json"
    papers = read_json(contents) if contents.exists() else []
    for item in (item for paper in papers for item in paper["items"]):
        for key in "table", "published", "figure":
            if not (item.get(key) and (results / item[key]).exists()):
                item[key] = None
            elif key != "figure":
                table = read_table(results / item[key], text=True).fillna("")
                table = table[item.get("columns", table.columns)]
                item[key] = {"path": item[key], **table.to_dict("split")}
    return papers

"""Rebuild the papers, and list their tables and figures for the index page."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from kvote.files import write_json
from kvote.papers import bolshakova, raza
from kvote.papers.checks import Claim
from kvote.papers.claims import judge_claims
from kvote.papers.runs import PaperOutputs, PaperRun
from kvote.report.index import write_claims
from kvote.report.style import styled
from kvote.tables import write_table

PAPERS = {
    "bolshakova2006": (
        "Bolshakova and Azuaje 2006: Estimating the number of clusters in DNA microarray data",
        bolshakova.rebuild,
    ),
    "raza2014": ("Raza 2014: Clustering analysis of cancerous microarray data", raza.rebuild),
}


def rebuild_papers(
    folder: Path, runs_by_paper: Mapping[str, list[PaperRun]], claims: Sequence[Claim]
) -> None:
    """Write a folder for each paper, then the claims and contents.json."""
    contents = []
    for paper, runs in runs_by_paper.items():
        (title, rebuild), outputs = PAPERS[paper], PaperOutputs(folder / paper)
        with styled():
            rebuild(outputs, runs, [claim for claim in claims if claim["paper"] == paper])
        contents.append({"paper": paper, "title": title, "items": outputs.items})
    verdicts = judge_claims(claims, [run for runs in runs_by_paper.values() for run in runs])
    write_table(folder / "claims.tsv", verdicts)
    titles = {paper: title for paper, (title, _) in PAPERS.items()}
    write_claims(folder / "claims.html", verdicts, titles)
    write_json(folder / "contents.json", contents)

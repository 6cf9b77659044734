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

PAPERS = {"bolshakova2006": bolshakova, "raza2014": raza}


def rebuild_papers(
    folder: Path, runs_by_paper: Mapping[str, list[PaperRun]], claims: Sequence[Claim]
) -> None:
    """Write a folder for each paper, then the claims and contents.json."""
    verdicts = judge_claims(claims, [run for runs in runs_by_paper.values() for run in runs])
    contents = []
    for name, runs in runs_by_paper.items():
        paper, outputs = PAPERS[name], PaperOutputs(folder / name)
        with styled():
            paper.rebuild(outputs, runs, [claim for claim in claims if claim["paper"] == name])
        summary = paper.summarise(runs, verdicts[verdicts["paper"] == name])
        about = {"paper": name, "title": paper.TITLE, "summary": summary, "terms": paper.TERMS}
        contents.append(about | {"items": outputs.items})
    write_table(folder / "claims.tsv", verdicts)
    write_claims(folder / "claims.html", verdicts, contents)
    write_json(folder / "contents.json", contents)

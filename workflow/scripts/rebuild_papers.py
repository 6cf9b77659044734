"""Lay out the papers' tables and figures, and set their claims beside our results."""

from pathlib import Path
from typing import Any

from kvote.papers.claims import read_claims
from kvote.papers.rebuild import rebuild_papers
from kvote.papers.runs import PaperRun

snakemake: Any

folders, claims = snakemake.params.folders, read_claims(snakemake.params.claims)
runs = {paper: [PaperRun(Path(folder)) for folder in folders[paper]] for paper in folders}
rebuild_papers(Path(snakemake.output.claims).parent, runs, claims)

"""The explain and report rules, run by Snakemake on a difficult input."""

import html
import subprocess
import sys
import zipfile

import pytest

from kvote.files import write_json
from kvote.report.captions import FIGURES, STAND_IN
from kvote.report.index import write_index
from places import CASES, ROOT

DATASET = {
    "expression": str(CASES / "batch_effect" / "matrix.tsv"),
    "samples": str(CASES / "batch_effect" / "samples.tsv"),
    "stand_in": True,
}


def snakemake(work, *arguments):
    command = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--cores", "2"]
    command += ["--directory", work, "--configfile", work / "config.json", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work = tmp_path_factory.mktemp("work")
    write_json(work / "config.json", {"datasets": {"study": DATASET}})
    stale = work / "results/datasets/study/discover/figures/survival.png"
    stale.parent.mkdir(parents=True)
    stale.touch()
    snakemake(work)
    return work


@pytest.mark.parametrize("page", ["index.html", "datasets/study/discover/report.html"])
def test_the_headline_names_the_batch(work, page):
    text = html.unescape((work / "results" / page).read_text(encoding="utf-8"))
    assert "follow the column 'batch'" in text.partition("</header>")[0]


def test_an_earlier_runs_figure_does_not_survive(work):
    figures = work.glob("results/datasets/study/discover/figures/*.png")
    assert {figure.stem for figure in figures} == set(FIGURES) - {"survival"}


def test_snakemakes_own_report_has_the_captions(work):
    snakemake(work, "--report", work / "report.zip")
    with zipfile.ZipFile(work / "report.zip") as archive:
        page = archive.read("report/report.html").decode()
    for text in FIGURES["dendrogram"][1], STAND_IN, "Figure: markers":
        assert text in page


def test_a_failed_runs_index_is_replaced_even_if_nothing_else_changes(work):
    write_index(work / "results", {}, {"removed_since": "Bad input."})
    snakemake(work)
    assert "removed_since" not in (work / "results/index.html").read_text(encoding="utf-8")

"""The explain and report rules, run by Snakemake on a difficult input."""

import html
import zipfile

import pytest

from builders import snakemake, write_config
from kvote.report.captions import FIGURES
from kvote.report.index import write_index
from places import CASES

pytestmark = pytest.mark.slow

DATASET = {
    "expression": str(CASES / "batch_effect" / "matrix.tsv"),
    "samples": str(CASES / "batch_effect" / "samples.tsv"),
    "stand_in": "Doe 2001",
}


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work = tmp_path_factory.mktemp("work")
    write_config(work, {"study": DATASET})
    stale = work / "results/datasets/study/discover/figures/survival.png"
    stale.parent.mkdir(parents=True)
    stale.touch()
    snakemake(work)
    return work


@pytest.mark.parametrize("page", ["index.html", "datasets/study/discover/report.html"])
def test_the_headline_names_the_batch(work, page):
    text = html.unescape((work / "results" / page).read_text(encoding="utf-8"))
    assert "follow the column 'batch'" in text.partition("</main>")[0]


def test_an_earlier_runs_figure_does_not_survive(work):
    figures = work.glob("results/datasets/study/discover/figures/*.png")
    needing_more = {"survival", "forest", "flow", "layers", "oncoprint", "pathways", "set_scores"}
    assert {figure.stem for figure in figures} == set(FIGURES) - needing_more


def test_snakemakes_own_report_has_the_captions(work):
    snakemake(work, "--report", work / "report.zip")
    with zipfile.ZipFile(work / "report.zip") as archive:
        page = archive.read("report/report.html").decode()
    for text in FIGURES["dendrogram"][1], "the data that Doe 2001 analysed", "Figure: markers":
        assert text in page


def test_a_failed_runs_index_is_replaced_even_if_nothing_else_changes(work):
    write_index(work / "results", {}, {"removed_since": "Bad input."})
    snakemake(work)
    assert "removed_since" not in (work / "results/index.html").read_text(encoding="utf-8")

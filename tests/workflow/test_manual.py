"""The manual's commands and examples run, and its links lead somewhere."""

import os
import re
import sys
from pathlib import Path

import pytest

import kvote
from builders import call, copy_project
from places import DATA, ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("[cdr]*/*.md")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)


@pytest.mark.slow
def test_the_tutorial(tmp_path):
    clone = copy_project(tmp_path)
    (clone / "docs").symlink_to(ROOT / "docs")
    script = "\n".join(['kvote() { python -m kvote "$@"; }', *blocks("docs/tutorial.md", "bash")])
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(clone / "workflow")}
    output = call(["bash", "-e", "-c", script], cwd=clone, env=environment).stdout
    assert blocks("docs/tutorial.md", "text")[0].strip() in output
    run = clone / "results/datasets/study/discover"
    assigned, classified = (
        [line.split("\t")[:2] for line in table.read_text().splitlines()]
        for table in (run / "assignments.tsv", clone / "classified.tsv")
    )
    assert assigned == classified
    assert [path.name for path in (clone / "results/datasets").iterdir()] == ["study"]
    found = kvote.Run.load(run)
    assert found.clusters["name"].tolist() == ["Proliferative", "Immune", "Stromal"]
    best_sets = found.enrichment.groupby("cluster")["gene_set"].first()
    assert best_sets.tolist() == ["proliferation", "immune_response", "stroma"]
    assert found.summary["survival"]["adjusted_p_value"] < 0.05
    assert found.details["validation/arrays/groups"]["replicated"].all()
    assert "Proliferative" in (run / "report.html").read_text()


def test_the_python_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").symlink_to(DATA)
    names = {}
    exec(blocks("docs/api.md", "python")[0], names)
    assert (len(names["found"].labels), len(names["new"])) == (38, 72)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []

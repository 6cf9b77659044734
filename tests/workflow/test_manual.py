"""The manual's commands and examples run, and its links lead somewhere."""

import os
import re
import sys
from pathlib import Path

import pytest

import kvote
from builders import call, copy_project
from kvote.tables import read_table
from places import DATA, ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("[cdr]*/*.md")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)


@pytest.mark.slow
def test_the_tutorial(tmp_path):
    clone = copy_project(tmp_path)
    script = "\n".join(['kvote() { python -m kvote "$@"; }', *blocks("docs/tutorial.md", "bash")])
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(clone / "workflow")}
    output = call(["bash", "-e", "-c", script], cwd=clone, env=environment).stdout
    assert blocks("docs/tutorial.md", "text")[0].strip() in output
    folder = clone / "results/datasets"
    assert sorted(path.name for path in folder.iterdir()) == ["golub", "veer"]
    golub, veer = (kvote.Run.load(folder / name / "discover") for name in ("golub", "veer"))
    assert (golub.verdict, golub.warnings, veer.verdict) == ("continuous", [], "continuous")
    assert golub.clusters["name"].tolist() == ["B-ALL", "AML", "T-ALL"]
    assert golub.validations["later"].verdict in ("distinct", "overlapping")
    calls = read_table(clone / "classified.tsv").set_index("sample")["name"]
    known = read_table(DATA / "leukaemia/samples.tsv").set_index("sample")["subclass"]
    assert (calls == known[calls.index]).mean() > 0.8
    programs = veer.program_summary.set_index("name")
    assert programs.index.tolist() == ["Basal", "Proliferation", "Lymphocytes"]
    assert programs["lower"]["Proliferation"] > 1 and len(veer.set_scores.columns) == 2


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

"""Installed from a wheel or from git, used as a module, and run in conda."""

import os
import shutil
import sys
import zipfile

import pytest

from builders import call, copy_project, snakemake, summary, tables, write_config
from places import CASES, ROOT

OUTSIDE = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_needs_no_checkout(tmp_path, source):
    project, venv = copy_project(tmp_path / "project"), tmp_path / "venv"
    if source == "wheel":
        call([sys.executable, "-m", "build", "--outdir", tmp_path, project])
        package = next(tmp_path.glob("*.whl"))
        with zipfile.ZipFile(package) as wheel:
            metadata = wheel.read(next(name for name in wheel.namelist() if "METADATA" in name))
        assert b"License-Expression: MIT AND GPL-2.0-or-later" in metadata
        assert b"License-File: data/licences/GPL-3.0.txt" in metadata
    else:
        author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        for step in (["init"], ["add", "."], [*author, "commit", "-m", "test"]):
            call(["git", *step], cwd=project)
        package = f"git+{project.as_uri()}"
    call([sys.executable, "-m", "venv", venv])
    # One takes the pins, and the other the newest versions that the package allows.
    pins = ["-c", ROOT / "envs/requirements.txt"] if source == "wheel" else []
    call([venv / "bin/pip", "install", *pins, package], env=OUTSIDE)
    shutil.rmtree(project)

    def kvote(*arguments):
        return call([venv / "bin/kvote", *arguments], cwd=tmp_path, env=OUTSIDE).stdout

    assert "of 10, 8 and 6 samples" in kvote("run", CASES / "clean/matrix.tsv", "--out", "mine")
    assert "reproduced" in kvote("reproduce", "--out", "papers")
    assert (
        "71/29\t98/2\t69/31\t69/31"
        in (tmp_path / "papers/results/papers/raza2014/table2.tsv").read_text()
    )


def test_as_a_module(tmp_path, datasets, clean_run):
    (tmp_path / "Snakefile").write_text(f"""
module kvote:
    snakefile: {str(ROOT / "workflow/Snakefile")!r}
    config: {{"datasets": {datasets!r}}}

use rule * from kvote as kvote_*
""")
    snakemake(tmp_path, root=tmp_path)
    assert tables(tmp_path) == clean_run


@pytest.mark.skipif(not shutil.which("conda"), reason="conda is not installed")
def test_with_conda(tmp_path, datasets, clean_run):
    write_config(tmp_path, datasets)
    snakemake(tmp_path, "--sdm", "conda")
    (python,) = tmp_path.glob(".snakemake/conda/*/bin/python")
    assert (
        summary(tmp_path, "study")["versions"]["python"] == call([python, "-V"]).stdout.split()[1]
    )
    name = "datasets/study/discover/assignments.tsv"
    assert tables(tmp_path)[name] == clean_run[name]

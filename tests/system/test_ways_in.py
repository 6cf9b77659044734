"""Installed from a wheel or from git, used as a module, and run in conda."""

import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from builders import call, copy_project, snakemake, snakemake_command, summary, tables, write_config
from places import CASES, ROOT

OUTSIDE = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}


def mock_commands(folder):
    """An environment in which `module` and `apptainer` note their arguments in called.txt."""
    note = f'#!/bin/bash\necho "$@" >>"{folder}/called.txt"\n'
    container = '[[ $1 == --version ]] && echo "apptainer version 1.4.0" || bash -c "${@: -1}"\n'
    (folder / "bin").mkdir()
    for name, text in {"module": "", "apptainer": container, "singularity": container}.items():
        (folder / "bin" / name).write_text(note + text)
        (folder / "bin" / name).chmod(0o755)
    return {"PATH": f"{folder / 'bin'}:{Path(sys.executable).parent}:{os.environ['PATH']}"}


@pytest.mark.parametrize(
    ("method", "expected"), [("env-modules", "load python/3 blas"), ("apptainer", "image.sif")]
)
def test_modules_and_a_container_apply_to_every_job(tmp_path, datasets, method, expected):
    (tmp_path / "image.sif").touch()
    write_config(
        tmp_path, datasets, envmodules=["python/3", "blas"], container=str(tmp_path / "image.sif")
    )
    command = snakemake_command(
        tmp_path, "results/datasets/study/discover/work/embedding.npz", "--sdm", method
    )
    call(command, env=os.environ | mock_commands(tmp_path))
    jobs = len(list(tmp_path.glob("results/**/*.log")))
    assert (tmp_path / "called.txt").read_text().count(expected) >= jobs == 3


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
    # Under --sdm, the job's Python is not the one beside which the package was installed.
    (snakefile,) = venv.glob("lib/*/site-packages/kvote/workflow/Snakefile")
    write_config(
        work := tmp_path / "deployed",
        {"a": {"expression": str(CASES / "clean/matrix.tsv")}},
        envmodules="python/3",
    )
    environment = OUTSIDE | mock_commands(tmp_path)
    command = [venv / "bin/snakemake", "results/datasets/a/input.json", "--snakefile", snakefile]
    call(
        [*command, "-c1", "--configfile", "my.yaml", "--sdm", "env-modules"],
        cwd=work,
        env=environment,
    )
    assert "load python/3" in (tmp_path / "called.txt").read_text()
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

onstart:
    kvote.onstart()
""")
    snakemake(tmp_path, "--force-use-threads", root=tmp_path)
    assert "Nothing to be done" in snakemake(tmp_path, root=tmp_path)
    assert tables(tmp_path) == clean_run


def test_a_host_workflows_timers_are_left_alone(tmp_path, datasets):
    write_config(tmp_path, datasets)
    (tmp_path / "Snakefile").write_text(f"""
import atexit, threading
timer = threading.Timer(1000, print)
timer.daemon = True
timer.start()
atexit.register(lambda: print("cancelled:", timer.finished.is_set()))
include: {str(ROOT / "workflow/Snakefile")!r}
""")
    target = "results/datasets/study/input.json"
    assert "cancelled: False" in snakemake(tmp_path, target, "--force-use-threads", root=tmp_path)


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

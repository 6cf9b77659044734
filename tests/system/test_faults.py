"""After a kill, a full disk or a rival run, the same command gives the results of a clean run."""

import contextlib
import os
import random
import shlex
import signal
import subprocess
import sys
import time

import psutil
import pytest

from builders import call, snakemake, snakemake_command, survivors, tables, write_config
from places import DATA, ROOT


def start(folder):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(snakemake_command(folder), start_new_session=True, **quiet)


@pytest.mark.parametrize("moment", range(10))
def test_a_kill_at_a_random_moment(tmp_path, datasets, clean_run, moment):
    write_config(tmp_path, datasets)
    rng = random.Random(moment)
    jobs_begun = 1 + round((moment + rng.random()) * 1.1)  # spread over the run, at any speed
    with start(tmp_path) as run:
        while run.poll() is None and len(list(tmp_path.glob("results/**/*.log"))) < jobs_begun:
            time.sleep(0.02)
        time.sleep(rng.random() * 0.3)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)
    assert tables(tmp_path).items() <= clean_run.items(), "a partial file has a finished name"
    snakemake(tmp_path)
    assert tables(tmp_path) == clean_run
    assert not list(tmp_path.rglob(".draft-*"))
    assert "</footer>" in (tmp_path / "results/datasets/study/discover/report.html").read_text()


@pytest.mark.parametrize("way_in", ["snakemake", "kvote"])
@pytest.mark.parametrize("stop", ["kill -9", "Ctrl-C"])
def test_a_stopped_run_leaves_nothing_running(tmp_path, way_in, stop):
    matrix = str(DATA / "lung/expression.tsv.gz")
    write_config(
        tmp_path, {"lung": {"expression": matrix, "protocols": {"discover": {"resamples": 10000}}}}
    )
    command = snakemake_command(tmp_path)
    if way_in == "kvote":
        command = [
            sys.executable,
            "-m",
            "kvote",
            "run",
            matrix,
            "--set",
            "resamples=10000",
            "--out",
            tmp_path,
        ]
    with subprocess.Popen(command, start_new_session=True, cwd=ROOT / "workflow") as run:
        while run.poll() is None and not list(tmp_path.glob("results/**/resample.*.log")):
            time.sleep(0.05)
        children = psutil.Process(run.pid).children(recursive=True)
        os.killpg(run.pid, signal.SIGINT) if stop == "Ctrl-C" else run.kill()
        assert run.wait(60)
    assert len(children) >= 2
    assert not survivors(children)


@pytest.mark.parametrize("size", ["260k", "1200k"])
def test_a_full_disk(as_root, tmp_path, datasets, clean_run, size):
    small, kept = tmp_path / "small", tmp_path / "kept"
    write_config(small, datasets)
    run = shlex.join(snakemake_command(small))
    script = f"""
        config=$(cat "$0/my.yaml")
        mount -t tmpfs -o size={size} tmpfs "$0" && echo "$config" >"$0/my.yaml" || exit 1
        {run} && exit 1
        mount -o remount,size=100m "$0" && {run} && cp -r "$0" "$1"
    """
    output = call(["unshare", "--mount", "bash", "-c", script, small, kept]).stdout
    assert "space" in output
    assert tables(kept) == clean_run


def test_two_runs_started_together(tmp_path, datasets, clean_run):
    write_config(tmp_path, datasets)
    with start(tmp_path) as first, start(tmp_path) as second:
        assert sorted([first.wait(), second.wait()]) == [0, 1]
    assert tables(tmp_path) == clean_run

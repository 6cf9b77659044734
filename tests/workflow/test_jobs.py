"""What the rules ask of a scheduler, and the workers that run their scripts."""

import gzip
import json
import os
import runpy
import signal
import subprocess
import sys
import time
from argparse import ArgumentParser
from types import SimpleNamespace

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import eye

from builders import survivors
from kvote.cli.launch import add_arguments
from kvote.flow import workers
from kvote.flow.resources import COSTS, Size, block_ks, k_blocks
from places import ROOT


@given(st.integers(2, 30), st.integers(0, 30), st.integers(1, 12))
def test_blocks_cover_each_k_once_and_survive_a_wider_range(low, extra, size):
    ks = range(low, low + extra + 1)
    blocks = k_blocks(ks, size)
    assert [k for block in blocks for k in block_ks(block)] == list(ks)
    assert blocks[:-1] == k_blocks(range(low, 100), size)[: len(blocks) - 1]


def test_block_names():
    assert k_blocks(range(2, 12), 9) == ["2-10", "11"]


@pytest.mark.parametrize("stage", COSTS)
def test_requests_grow_with_the_data_and_double_on_a_retry(stage):
    small, large = Size(100 * 20_000, 100), Size(10_000 * 20_000, 10_000)
    assert small.mem_mb(stage, 1) < large.mem_mb(stage, 1) < 16_000
    assert large.mem_mb(stage, 3) == 4 * large.mem_mb(stage, 1)
    assert large.minutes(stage, 2) == 2 * large.minutes(stage, 1)


def test_only_the_subsample_counts_for_pairs(tmp_path):
    (tmp_path / "input.json").write_text(json.dumps({"n_samples": 5000, "n_genes": 7}))
    sizes = [Size.of(tmp_path / "input.json", most) for most in ("all", 2000)]
    assert sizes == [Size(35_000, 5000), Size(35_000, 2000)]


@pytest.mark.parametrize("name", ["sparse.h5ad", "zeros.tsv.gz"])
def test_the_real_size_of_a_sparse_or_packed_matrix_is_found(tmp_path, name):
    source = str(tmp_path / name)
    if name.endswith("h5ad"):
        pytest.importorskip("anndata").AnnData(eye(1000, 6000, format="csr")).write_h5ad(source)
    else:
        (tmp_path / name).write_bytes(gzip.compress((b"g" + b"\t0" * 1000 + b"\n") * 6000))
    job = SimpleNamespace(
        params=SimpleNamespace(expression=source, checksum=None),
        output=SimpleNamespace(size_file=tmp_path / "size.json"),
    )
    runpy.run_path(str(ROOT / "workflow/scripts/measure_matrix.py"), {"snakemake": job})
    size = Size.of_source("https://" + name, job.output.size_file)
    assert size.cells == pytest.approx(6e6, rel=0.35)


def test_a_dead_idle_worker_fails_no_job():
    first = workers.call("os:getpid")
    assert workers.call("os:getpid") == first
    os.kill(first, signal.SIGKILL)
    assert workers.call("os:getpid") not in (None, first)


def test_a_worker_that_dies_fails_only_its_job():
    assert workers.call("os:_exit", 1) is None
    assert workers.call("math:sqrt", 4) == 2


def test_a_busy_worker_ends_with_its_parent():
    # The sum never lets another thread of the worker run.
    code = "from kvote.flow.workers import call\n"
    code += "print(call('os:getpid'), flush=True)\ncall('builtins:sum', range(10**14))"
    command = [sys.executable, "-c", code]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT / "workflow") as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        time.sleep(0.3)
        parent.kill()
    assert not survivors([worker])


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, 8),
        ({"SLURM_CPUS_ON_NODE": "4"}, 4),
        ({"SLURM_CPUS_PER_TASK": "3", "SLURM_CPUS_ON_NODE": "4"}, 3),
        ({"SLURM_CPUS_ON_NODE": "64"}, 8),
    ],
)
def test_the_default_cores_respect_binding_and_slurm(monkeypatch, variables, expected):
    monkeypatch.setattr("os.environ", variables)
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: set(range(8)), raising=False)
    parser = ArgumentParser()
    add_arguments(parser)
    assert parser.parse_args(["--out", "x"]).cores == expected

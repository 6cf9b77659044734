"""What the rules ask of a scheduler, and the workers that run their scripts."""

import gzip
import json

import anndata
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import eye

from kvote.flow import job
from kvote.flow.resources import COSTS, Size, block_ks, k_blocks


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
    source, size = str(tmp_path / name), tmp_path / "size.json"
    if name.endswith("h5ad"):
        anndata.AnnData(eye(1000, 6000, format="csr")).write_h5ad(source)
    else:
        (tmp_path / name).write_bytes(gzip.compress((b"g" + b"\t0" * 1000 + b"\n") * 6000))
    params = {"expression": source, "checksum": None}
    assert job.submit(
        job.Job("fetch_matrix", {}, {"measured": size}, params, {}, str(tmp_path / "log"))
    )
    assert Size.of_source("https://" + name, size).cells == pytest.approx(6e6, rel=0.35)


def test_a_worker_outlives_a_failed_job_and_a_dead_worker_is_replaced(tmp_path):
    absent = job.Job("absent", {}, {}, {}, {}, str(tmp_path / "job.log"))
    assert not job.submit(absent)
    assert "FAILED: FileNotFoundError" in (tmp_path / "job.log").read_text()
    (worker,) = next(iter(job._idle.values()))
    assert not job.submit(absent)
    assert next(iter(job._idle.values())) == [worker]
    worker.kill()
    assert not job.submit(absent)
    assert next(iter(job._idle.values())) == []

"""What the rules ask of a scheduler, and the workers that run their scripts."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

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
    small, large = Size(100, 100 * 20_000), Size(10_000, 10_000 * 20_000)
    assert small.mem_mb(stage, 1) < large.mem_mb(stage, 1) < 16_000
    assert large.mem_mb(stage, 3) == 4 * large.mem_mb(stage, 1)
    assert large.minutes(stage, 2) == 2 * large.minutes(stage, 1)
    assert small.threads(stage) == 1


def test_the_size_comes_from_the_file_until_it_has_been_read(tmp_path):
    (tmp_path / "m.tsv").write_text("123\t" * 1000)
    assert Size.of(tmp_path, str(tmp_path / "m.tsv")).cells == 1000
    (tmp_path / "input.json").write_text(json.dumps({"n_samples": 5, "n_genes": 7}))
    assert Size.of(tmp_path, str(tmp_path / "m.tsv")) == Size(5, 35)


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

"""What stages hand on, and what a released kvote saved."""

import json
import pydoc
from dataclasses import FrozenInstanceError, dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import kvote
from kvote.arrays import Floats
from kvote.store import load_stage, save_stage
from kvote.tables import read_table
from places import ROOT

SAVED_RUN = ROOT / "tests/fixtures/released/run-0.2.0"


@dataclass(frozen=True)
class Example:
    array: Floats
    tables: dict[int, pd.DataFrame]
    optional: list[Floats] | None


@given(
    arrays.arrays(
        st.sampled_from(["f4", "f8", "i2", "?", "U3"]),
        st.tuples(st.integers(0, 700), st.integers(0, 3)),
    ),
    st.lists(st.text() | st.just(np.nan), max_size=5),
)
def test_a_stage_comes_back_as_it_was(tmp_path_factory, array, texts):
    table = pd.DataFrame({"text": pd.Series(texts, dtype=object), 2: np.arange(len(texts)) / 3})
    table["counts"] = pd.array([None, 1, 2, 3, 4][: len(texts)], "Int64")
    tables = {
        3: table,
        4: table.set_index(pd.Index([f"s{i}" for i in table.index], object, name="sample")),
    }
    save_stage(
        file := tmp_path_factory.mktemp("stage") / "stage.npz", Example(array, tables, [array])
    )
    loaded = load_stage(file, Example)
    for copy in (loaded.array, *loaded.optional):
        np.testing.assert_array_equal(copy, array, strict=True)
    for key, table in tables.items():
        pd.testing.assert_frame_equal(
            loaded.tables[key], table, check_exact=True, check_index_type=False
        )


def test_a_stage_file_with_objects_in_it_is_refused(tmp_path):
    np.savez(tmp_path / "stage.npz", json=np.array([print], dtype=object))
    with pytest.raises(ValueError, match="allow_pickle"):
        load_stage(tmp_path / "stage.npz", Example)


def is_within(old, new):
    """Whether everything in one JSON value is also in another."""
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    return old == new


def test_a_run_of_release_0_2_0_loads_whole():
    run = kvote.Run.load(SAVED_RUN)
    assert (run.k, run.verdict, run.levels.columns.tolist()) == (2, "distinct", [2, 3])
    assert run.at(3).clusters["size"].tolist() == [8, 8, 8]
    assert run.details["validation/other/groups"]["replicated"].all()
    assert [len(level.names) for level in run.model.levels] == [2, 3]


@pytest.mark.parametrize("release", ["0.2.0", "0.3.0"])
def test_a_released_run_is_saved_again_without_loss(tmp_path, release):
    stored = SAVED_RUN.with_name(f"run-{release}")
    kvote.Run.load(stored).save(tmp_path)
    assert "An example" in (tmp_path / "report.html").read_text()
    for old in stored.rglob("[!.]*.*"):
        new = tmp_path / old.relative_to(stored)
        if old.suffix == ".tsv":
            pd.testing.assert_frame_equal(read_table(new)[list(read_table(old))], read_table(old))
        elif old.name != "model.json":
            assert is_within(json.loads(old.read_text()), json.loads(new.read_text())), old.name


def test_a_run_is_frozen_and_naming_leaves_it_alone():
    run = kvote.Run.load(SAVED_RUN)
    with pytest.raises(FrozenInstanceError):
        run.votes = None
    assert run.named({1: "Other"}).clusters["name"][0] == "Other" != run.clusters["name"][0]


def test_help_shows_the_usual_settings():
    page = pydoc.render_doc(kvote.discover)
    assert all(f"{key}:" in page for key in ("k", "genes", "subject", "survival", "gene_sets"))

"""Building, describing and saving a dataset."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix

from kvote import Dataset, InputError, read_dataset


def test_saved_dataset_is_unchanged(read, tmp_path):
    dataset = read("gene|symbol|NA|ü\ng|X|1|inf\ng||NA|2\n|Y|3|4\n", "id|class\nNA|01\n")
    dataset.save(tmp_path / "d.npz")
    loaded = Dataset.load(tmp_path / "d.npz")
    for part in ("expression", "samples", "genes"):
        pd.testing.assert_frame_equal(getattr(loaded, part), getattr(dataset, part))
    described = json.loads(json.dumps(loaded.describe(), allow_nan=False))
    assert described == dataset.describe()
    assert [described[f"n_{what}"] for what in ("samples", "genes", "missing", "infinite")] == [
        2,
        3,
        1,
        1,
    ]


def test_from_frame():
    dataset = Dataset.from_frame(pd.DataFrame({0: [1, 2], 1: [None, "2.5"]}))
    np.testing.assert_array_equal(dataset.expression, [[1, np.nan], [2, 2.5]])
    assert list(dataset.samples.index) == list(dataset.genes.index) == ["0", "1"]
    assert list(dataset.genes["symbol"]) == ["", ""]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame({"g": [1, 2]}, index=["a", "a"]), "repeated sample ids: 'a'"),
        (pd.DataFrame({"g": [1], "class": ["x"]}), "'class' does not hold numbers"),
        (pd.DataFrame(), "no values"),
        ([[1, 2]], "not list"),
    ],
)
def test_bad_frame(frame, message):
    with pytest.raises(InputError, match=message):
        Dataset.from_frame(frame)


@pytest.mark.parametrize(
    "annotations",
    [
        pd.DataFrame({"grade": [2.0, np.nan, 1.0]}, index=["b", "z", "a"]),
        pd.DataFrame({"name": ["b", "a"], "grade": [2, 1]}),
        pd.Series({"b": 2, "a": 1}, name="grade"),
    ],
)
def test_frame_with_annotations(annotations):
    dataset = Dataset.from_frame(pd.DataFrame({"g": [1, 2]}, index=["a", "b"]), annotations)
    assert dataset.samples.to_dict() == {"grade": {"a": "1", "b": "2"}}
    with pytest.raises(InputError, match="Did you mean 'grade'"):
        dataset.column("grades")


def test_frames_without_ids_are_joined_by_their_index():
    dataset = Dataset.from_frame(pd.DataFrame(np.eye(3)), pd.DataFrame({"class": [2, 0, 1]}))
    assert list(dataset.column("class")) == ["2", "0", "1"]


def test_a_frame_of_genes_by_samples_is_refused():
    frame = pd.DataFrame(np.eye(3), index=["TP53", "KRT5", "ACTB"])
    with pytest.raises(InputError, match=r"`\.T`"):
        Dataset.from_frame(frame)
    assert list(Dataset.from_frame(frame.T).genes.index) == list(frame.index)


def test_anndata_in_memory_equals_its_file(tmp_path):
    anndata = pytest.importorskip("anndata")
    obs = pd.DataFrame({"kind": pd.Categorical(["x", None])}, index=["a", "b"])
    adata = anndata.AnnData(csr_matrix(np.eye(2, dtype="float32")), obs)
    adata.raw = adata
    adata.write_h5ad(tmp_path / "a.h5ad")
    for dataset in (Dataset.from_anndata(adata), read_dataset(tmp_path / "a.h5ad")):
        np.testing.assert_array_equal(dataset.expression, np.eye(2))
        assert dataset.column("kind").dropna().to_dict() == {"a": "x"}
        assert "`raw`" in dataset.notes[0]


def test_saving_and_loading_do_not_copy_the_values(tmp_path):
    values = np.zeros((4000, 2500)).T
    dataset = Dataset.from_frame(pd.DataFrame(values, copy=False))
    tracemalloc.start()
    dataset.save(tmp_path / "d.npz")
    saving = tracemalloc.get_traced_memory()[1]
    Dataset.load(tmp_path / "d.npz")
    loading = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert saving < 0.5 * values.nbytes
    assert loading < 1.2 * values.nbytes

"""Building, describing and saving a dataset."""

import json

import numpy as np
import pandas as pd
import pytest

from kvote import Dataset, InputError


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

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from kvote.explain.agreement import (
    adjusted_mutual_information,
    contingency_table,
    partition_agreement,
)

SAMPLES = list("abcdef")
PARTITIONS = pd.DataFrame(
    {"sample": SAMPLES, "algorithm": "kmeans", "k": 2, "cluster": [2, 2, 1, 1, 1, 1]}
)
CLASSES = pd.Series({"e": "y", "d": "y", "c": "x", "b": "x", "a": "x", "z": "w"})


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=6, max_size=60))
def test_adjusted_mutual_information_matches_scikit_learn(pairs):
    a, b = np.array(pairs).T
    expected = adjusted_mutual_info_score(a, b)
    assert adjusted_mutual_information(a, b) == pytest.approx(expected, abs=1e-9)


def test_classes_are_matched_by_id_and_unknown_ones_only_count_in_sizes():
    row = partition_agreement(PARTITIONS, CLASSES, circular=True).iloc[0]
    assert (row["sizes"], row["circular"]) == ("4/2", True)
    assert row["ari"] == pytest.approx(adjusted_rand_score([2, 2, 1, 1, 1], list("xxxyy")))


@pytest.mark.parametrize("classes", [None, pd.Series("x", SAMPLES)])
def test_sizes_need_no_classes(classes):
    row = partition_agreement(PARTITIONS, classes, circular=False).iloc[0]
    assert row["sizes"] == "4/2"
    assert row[["ari", "ami"]].isna().all()


def test_contingency():
    splits = PARTITIONS.set_index("sample")[["cluster"]].set_axis([2], axis="columns")
    rows = contingency_table(splits, CLASSES).to_numpy().tolist()
    assert rows == [[2, 1, "x", 1], [2, 1, "y", 2], [2, 2, "x", 2]]

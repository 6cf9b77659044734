import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from kvote.explain.agreement import (
    contingency_table,
    partition_agreement,
)

SAMPLES = list("abcdef")
PARTITIONS = pd.DataFrame(
    {"sample": SAMPLES, "algorithm": "kmeans", "k": 2, "cluster": [2, 2, 1, 1, 1, 1]}
)
CLASSES = pd.Series({"e": "y", "d": "y", "c": "x", "b": "x", "a": "x", "z": "w"})


def test_classes_are_matched_by_id_and_unknown_ones_only_count_in_sizes():
    row = partition_agreement(PARTITIONS, CLASSES).iloc[0]
    assert row["sizes"] == "4/2"
    assert row["ari"] == pytest.approx(adjusted_rand_score([2, 2, 1, 1, 1], list("xxxyy")))


@pytest.mark.parametrize("classes", [None, pd.Series("x", SAMPLES)])
def test_sizes_need_no_classes(classes):
    row = partition_agreement(PARTITIONS, classes).iloc[0]
    assert row["sizes"] == "4/2"
    assert row[["ari", "ami"]].isna().all()


def test_contingency():
    splits = PARTITIONS.set_index("sample")[["cluster"]].set_axis([2], axis="columns")
    rows = contingency_table(splits, CLASSES).to_numpy().tolist()
    assert rows == [[2, 1, "x", 1], [2, 1, "y", 2], [2, 2, "x", 2]]

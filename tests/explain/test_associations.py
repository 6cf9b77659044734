import numpy as np
import pandas as pd
import pytest
from scipy import stats

from kvote.explain.associations import (
    DEPTH,
    association_table,
    confounding_warnings,
    named_like_batch,
)
from kvote.read.sheet import typed

CLUSTERS = pd.Series(np.repeat([1, 2], 12))
FOLLOWS, UNRELATED = ["x"] * 12 + ["y"] * 12, ["x", "y"] * 12


def associate(**columns):
    return association_table(typed(pd.DataFrame(columns)), CLUSTERS)


def test_each_kind_of_column():
    table = associate(
        sex=UNRELATED,
        subtype=FOLLOWS,
        age=[f"{i}.5" for i in range(22)] + [None, ">89"],
        patient=[f"p{i}" for i in range(24)],
        tissue="liver",
        blank=None,
    ).set_index("column")
    assert list(table.index[:3]) == ["subtype", "age", "sex"]
    assert table.loc["subtype", "pattern"] == "x: 12 of 12 in cluster 1, 0 of 12 elsewhere"
    assert table.loc["age", "pattern"] == "Median from 6 in cluster 1 to 17 in cluster 2"
    p_value = stats.kruskal(range(12), range(12, 22)).pvalue
    assert table.loc["age", ["p_value", "fdr"]].tolist() == pytest.approx(
        [p_value, p_value * 3 / 2]
    )
    assert table.loc[["patient", "tissue", "blank"], "note"].tolist() == [
        "too many different values",
        "the same for all samples",
        "empty",
    ]


@pytest.mark.parametrize("name", ["Batch", "seqbatch", "plate_id", "scanDate", "Run", "lane2"])
def test_batch_names(name):
    assert named_like_batch(name)


@pytest.mark.parametrize("name", ["platelets", "label", "tumour_site", "melanoma", "runx1", "date"])
def test_other_names(name):
    assert not named_like_batch(name)


def test_only_technical_columns_that_the_clusters_follow_are_warned_of():
    depth = {DEPTH: (np.arange(24) * 1e6).astype(str)}
    table = associate(plate=FOLLOWS, batch=UNRELATED, subtype=FOLLOWS, day=FOLLOWS, **depth)
    plate, removed, depth = confounding_warnings(table, removed="day")
    assert "follow the column 'plate'" in plate
    assert "still follow the batch column 'day'" in removed
    assert "follow sequencing depth" in depth

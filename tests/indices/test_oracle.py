import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import kvote
from builders import oracle
from kvote.indices.pair_counts import count_pairs, rank_pairs

EXPECTED = oracle("expected.tsv")
CASE_NAMES = ["continuous", "ties", "singleton"]


@pytest.mark.parametrize("name", CASE_NAMES)
def test_all_fourteen_indices_match_independent_tools(name):
    scores = kvote.score(oracle(f"{name}.data.tsv"), oracle(f"{name}.labels.tsv"))
    expected = EXPECTED.loc[name]
    expected = expected[~expected["index"].str.startswith("hclust")]
    assert expected["index"].nunique() == (13 if name == "ties" else 14)
    for partition, index, value in expected[["partition", "index", "value"]].to_numpy():
        assert scores.loc[partition, index] == pytest.approx(float(value), rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("name", CASE_NAMES)
def test_quadruples_are_counted_exactly(name):
    counts = oracle("quadruple_counts.tsv").loc[name]
    labels = oracle(f"{name}.labels.tsv")
    partitions = [pd.factorize(labels[partition])[0] for partition in counts["partition"]]
    pair_counts = count_pairs(rank_pairs(pdist(oracle(f"{name}.data.tsv"))), partitions)
    found = [(counts.concordant, counts.discordant) for counts in pair_counts]
    np.testing.assert_array_equal(found, counts[["concordant", "discordant"]])

import numpy as np
import pandas as pd
import pytest

import kvote
from builders import planted
from kvote.choose.ensemble import final_partition
from kvote.choose.vote import cast_votes, mean_votes
from kvote.settings.protocol import Choosing


def votes(rule, **voters):
    rows = [("a", name, k, v) for name, values in voters.items() for k, v in enumerate(values, 2)]
    scores = pd.DataFrame(rows, columns=["algorithm", "index", "k", "value"]).assign(error=0.1)
    return cast_votes(scores, Choosing(indices=list(voters), vote=rule))


def test_ranks_follow_each_indexs_direction_and_ties_share():
    cast = votes("rank", c_index=[0.3, 0.1, 0.2, 0.1 + 0.2], dunn=[4, 3, 2, 1])
    assert cast["vote"].tolist() == [1.5, 4, 3, 1.5, 4, 3, 2, 1]
    assert mean_votes(cast).to_dict() == {3: 3.5, 2: 2.75, 4: 2.5, 5: 1.25}


def test_a_tie_goes_to_the_smaller_k():
    assert mean_votes(votes("rank", dunn=[1, 2, 3], c_index=[1, 2, 3])).index.tolist() == [2, 3, 4]


def test_a_missing_cell_gets_no_vote_and_cannot_win():
    cast = votes("rank", c_index=[np.nan, 0.2, 0.3, np.nan], dunn=[9, 2, 1, np.nan])
    np.testing.assert_array_equal(cast["vote"], [np.nan, 4, 3, np.nan, 4, 3, 2, np.nan])
    assert list(mean_votes(cast).items()) == [(3, 3.5), (4, 2.5), (2, 2.0)]


def test_margin_votes_are_shares_of_the_best():
    cast = votes(
        "margin", silhouette=[0.4, 0.2, -0.1], davies_bouldin=[2, 1, 4], pac=[0, 0.1, None]
    )
    np.testing.assert_array_equal(cast["vote"], [1, 0.5, 0, 0.5, 1, 0.25, 1, 0, np.nan])


def test_margin_votes_of_a_criterion_below_zero_keep_its_order():
    assert mean_votes(votes("margin", silhouette=[-0.5, -0.1, -0.3])).index.tolist() == [3, 4, 2]


@pytest.mark.parametrize("rule", ["rank", "margin"])
def test_the_gap_votes_by_the_one_standard_error_rule(rule):
    cast = votes(rule, gap=[0.2, 0.5, 0.55, 0.7, 0.9])
    assert mean_votes(cast).index.tolist() == [3, 2]


def test_an_algorithm_that_fails_costs_no_other_voter_its_vote():
    values = planted([10] * 4, shift=0.6)[0]
    one, other = (
        kvote.discover(values, algorithms=names, null_replicates=0)
        for names in (["dbscan", "kmeans"], ["kmeans", "dbscan"])
    )
    assert (one.cells["status"] == "failed").any()
    assert one.summary["mean_votes"] == other.summary["mean_votes"]


def test_the_central_partition_is_the_one_most_like_the_others():
    partitions = [np.array(list(it), int) for it in ("121212", "112222", "111222", "111122")]
    assert final_partition(partitions, "central") is partitions[2]
    assert final_partition(partitions, "first") is partitions[0]

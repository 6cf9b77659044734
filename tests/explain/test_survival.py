"""Expected values come from R's survival package: see reference.R."""

import numpy as np
import pandas as pd
import pytest

from kvote.explain.survival import (
    log_rank,
    log_rank_facts,
    median_survival,
    one_row_per_subject,
    survival_curves,
)
from kvote.read.follow_up import read_follow_up
from kvote.tables import read_table
from places import DATA

FOLLOW_UP = pd.DataFrame(
    {
        "cluster": np.repeat([1, 2, 3], [6, 5, 4]),
        "time": [2, 3, 3, 5, 8, 9, 1, 3, 4, 4, 7, 5, 6, 10, 12],
        "event": [1, 1, 0, 1, 0, 1, 1, 1, 1, 1, 0, 0, 1, 1, 0],
    }
)


def test_log_rank():
    assert log_rank(FOLLOW_UP) == pytest.approx((4.292002141148998, 2, 0.116950902316874))


def test_log_rank_on_the_breast_patients():
    sheet = read_table(DATA / "breast" / "samples.tsv", text=True)
    follow_up, _ = read_follow_up(sheet, "time_years", "event")
    assert log_rank(follow_up.assign(cluster=sheet["class"]))[0] == pytest.approx(101.570479341794)


def test_a_cluster_censored_before_any_event_adds_no_degree_of_freedom():
    early = pd.DataFrame({"cluster": [4], "time": [0.5], "event": [0]})
    assert log_rank(pd.concat([FOLLOW_UP, early])) == pytest.approx(log_rank(FOLLOW_UP))


def test_no_test_without_events_or_with_one_cluster():
    assert log_rank(FOLLOW_UP.assign(event=0)) is None
    assert log_rank(FOLLOW_UP.assign(cluster=1)) is None


def test_kaplan_meier():
    curves = survival_curves(FOLLOW_UP)
    assert curves["at_risk"].tolist() == [6, 5, 3, 2, 1, 5, 4, 3, 1, 4, 3, 2, 1]
    assert curves["censored"].tolist() == [0, 1, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1]
    survival = [5 / 6, 2 / 3, 4 / 9, 4 / 9, 0, 0.8, 0.6, 0.2, 0.2, 1, 2 / 3, 1 / 3, 1 / 3]
    np.testing.assert_allclose(curves["survival"], survival)
    lower = [0.58265479548, 0.37860646089, 0.16680793663, 0.16680793663, np.nan, 0.51612576034]
    np.testing.assert_allclose(curves["lower"][:6], lower)
    assert [median_survival(curve) for _, curve in curves.groupby("cluster")] == [5, 4, 10]


def test_median_of_a_curve_that_rests_at_a_half_or_never_gets_there():
    four = pd.DataFrame({"cluster": 1, "time": [1, 2, 3, 4], "event": 1})
    assert median_survival(survival_curves(four)) == 2.5
    assert median_survival(survival_curves(four.assign(event=[1, 0, 0, 0]))) is None


def test_a_subject_is_followed_in_its_commonest_cluster_or_not_at_all():
    subjects = pd.Series({0: "a", 1: "a", 6: "a", 2: "b", 7: "b"}).reindex(FOLLOW_UP.index)
    kept, notes = one_row_per_subject(FOLLOW_UP, subjects)
    assert FOLLOW_UP.index.difference(kept.index).tolist() == [0, 2, 6, 7]
    assert "split evenly: 1 subject." in notes[0]


def test_a_tiny_p_value_is_not_rounded_to_zero():
    apart = pd.DataFrame({"cluster": np.repeat([1, 2], 50), "time": range(100), "event": 1})
    assert log_rank_facts(apart)["p_value"] == pytest.approx(3.72630180318269e-28, abs=0, rel=1e-6)


def test_a_small_cluster_is_tested_by_permutation_in_any_order():
    small = FOLLOW_UP.assign(cluster=FOLLOW_UP.index.isin([0, 6, 8]) + 1)
    test = log_rank_facts(small)
    assert test["permutations"]
    assert test["p_value"] == pytest.approx(0.010989, abs=0.003)  # over all 455 choices
    shuffled = small.sample(frac=1, random_state=0).reset_index(drop=True)
    assert log_rank_facts(shuffled.assign(cluster=3 - shuffled["cluster"])) == pytest.approx(test)

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import kvote
from builders import case, planted, truth
from places import CASES

SPECIAL = {"duplicate_sample_ids", "no_structure", "batch_effect", "fewer_samples_than_max_k"}
ORDINARY = sorted({path.name for path in CASES.iterdir() if path.is_dir()} - SPECIAL)


def agreement(labels, name):
    return adjusted_rand_score(truth(name).to_numpy()[: len(labels)], labels)


@pytest.mark.parametrize("name", ORDINARY)
def test_each_difficult_case_is_recovered(name):
    found = kvote.discover(case(name))
    assert found.outliers == (["S25"] if name == "outlier_sample" else [])
    assert (found.k, agreement(found.labels.drop(found.outliers), name)) == (3, 1)
    assert found.labels.drop(found.outliers).value_counts().sort_index().is_monotonic_decreasing
    assert (found.confidence[found.outliers] == 0).all()


def test_noise_gives_no_evidence_but_still_a_best_split():
    found = kvote.discover(case("no_structure"))
    assert (found.k, set(found.labels)) == (1, {1})
    assert found.p_value > 0.05
    assert found.partitions[found.best_k].nunique() == found.best_k >= 2
    assert found.answer.startswith("No evidence of clusters")


def test_nine_samples_cap_k():
    found = kvote.discover(case("fewer_samples_than_max_k"))
    assert (found.best_k, agreement(found.partitions[3], "fewer_samples_than_max_k")) == (3, 1)
    assert any("capped at 4" in note for note in found.notes)


def test_groups_appear_once_the_batch_is_removed():
    assert agreement(kvote.discover(case("batch_effect")).labels, "batch_effect") < 1
    found = kvote.discover(case("batch_effect"), batch="batch")
    assert (found.k, agreement(found.labels, "batch_effect")) == (3, 1)


@pytest.mark.parametrize("sizes", [[56, 5], [38, 4], [40, 25, 12, 8, 6], [10] * 9])
def test_planted_groups_of_any_balance(sizes):
    values, groups = planted(sizes, genes=400)
    found = kvote.discover(values)
    assert (found.k, found.outliers) == (len(sizes), [])
    assert adjusted_rand_score(groups, found.labels) == 1


def test_a_sample_between_two_groups_has_low_confidence():
    values, groups = planted([15, 15], genes=100, shift=2)
    values.loc["between"] = values.mean() + np.random.default_rng(1).normal(size=100)
    confidence = kvote.discover(values).confidence
    assert confidence["between"] < 0.3 < confidence[groups.index].min()


def test_a_forced_k_is_the_answer_even_for_noise():
    found = kvote.discover(case("no_structure"), k=4)
    assert (found.k, found.labels.nunique(), list(found.partitions)) == (4, 4, [4])


def test_the_largest_k_tried_draws_a_warning():
    found = kvote.discover(planted([10] * 3)[0], k={"max": 3}, null_replicates=0)
    assert "largest k tried" in found.summary["warnings"][0]


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.integers(4, 30), st.integers(1, 80))
def test_any_small_matrix_gets_the_same_answer_in_any_order(seed, n, genes):
    values = pd.DataFrame(np.random.default_rng(seed).normal(size=(n, genes)))
    shuffled = values.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    one, other = (
        kvote.discover(it, null_replicates=19, outliers=False) for it in (values, shuffled)
    )
    assert (one.best_k, one.p_value) == (other.best_k, other.p_value)
    pd.testing.assert_frame_equal(one.partitions, other.partitions.loc[one.partitions.index])


def test_a_bad_setting_is_named():
    with pytest.raises(kvote.InputError, match="Did you mean `genes`"):
        kvote.discover(planted([5, 5])[0], gene="all")


def one_group(seed, n=40, genes=600):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(7, 2, genes) + rng.normal(0, 0.4, (n, genes))), rng


def test_a_variable_class_is_not_discarded_but_failed_arrays_are():
    values, rng = one_group(0, n=68)
    values.iloc[:12] += rng.normal(0, 0.8, (12, 600)) + 2 * (rng.random(600) < 0.2)
    values.iloc[-3:] = rng.normal(7, 2, (3, 600))
    found = kvote.discover(values, null_replicates=19)
    assert found.outliers == ["65", "66", "67"]
    assert found.labels[:-3].tolist() == [2] * 12 + [1] * 53


@pytest.mark.parametrize("copies", [[0, 1, 2], [0, 0], range(40)])
def test_copies_of_samples_make_no_clusters(copies):
    values = one_group(1)[0]
    assert kvote.discover(pd.concat([values, values.iloc[copies]], ignore_index=True)).k == 1


def test_technical_replicates_draw_a_warning():
    values, rng = one_group(2)
    values.iloc[1] = values.iloc[0] + rng.normal(0, 0.05, 600)
    notes = kvote.discover(values, null_replicates=0).notes
    assert any("technical replicates (0, 1)" in note for note in notes)


@pytest.mark.parametrize("counted", [False, True])
def test_brightness_or_depth_makes_no_clusters(counted):
    logs, rng = one_group(3)
    values = 2**logs
    values.iloc[::2] *= 3
    assert kvote.discover(pd.DataFrame(rng.poisson(values)) if counted else values).k == 1

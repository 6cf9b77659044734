import numpy as np
import pandas as pd
import pytest

import kvote
from builders import planted
from cohorts import elsewhere, shuffled


@pytest.fixture(scope="module")
def study():
    """A model of three groups; and another platform's samples of those, and of a fourth."""
    values, groups = planted([80, 70, 60, 12], genes=400, shift=1.5)
    training = (np.arange(len(values)) % 2 == 0) & (groups < 3)
    model = kvote.discover(values[training], k=3, null_replicates=0).model
    return model, elsewhere(values)[~training], groups[~training] + 1


def calls(model, cohort):
    return kvote.classify(model, cohort).set_index("sample")["cluster"]


@pytest.mark.parametrize(
    "measured",
    [
        lambda it: it,
        lambda it: 2**it,
        lambda it: (2**it).round(),
        lambda it: (it - it.mean()) / it.std(),
        lambda it: it.sample(frac=0.6, axis=1, random_state=0),
    ],
    ids=["logs", "intensities", "counts", "z-scores", "fewer genes"],
)
def test_a_cohort_is_aligned_on_any_scale(study, measured):
    model, cohort, groups = study
    answer = kvote.classify(model, measured(cohort[groups < 4]))
    assert answer["cluster"].tolist() == groups[groups < 4].tolist()
    assert (answer["note"] == "aligned as a cohort").all()


@pytest.mark.parametrize("mix", [(30, 5, 0), (0, 15, 15), (36, 2, 2), (2, 2, 2)])
def test_the_mix_of_clusters_is_allowed_for(study, mix):
    model, cohort, groups = study
    some = pd.concat(groups[groups == group][:size] for group, size in enumerate(mix, 1))
    assert calls(model, cohort.loc[some.index]).tolist() == some.tolist()


@pytest.mark.parametrize("group", [1, 2, 3])
def test_a_cohort_of_one_group_is_never_shared_out(study, group):
    model, cohort, groups = study
    assert set(calls(model, cohort[groups == group])) <= {group, "unassigned"}
    own = planted([80, 70, 60, 12], genes=400, shift=1.5)[0].loc[groups.index[groups == group]]
    answer = kvote.classify(model, own + np.random.default_rng(1).normal(size=400))
    assert set(zip(answer["cluster"], answer["note"], strict=True)) == {
        (group, "aligned as a cohort")
    }


def test_strangers_are_unassigned_alone_or_among_members(study):
    model, cohort, groups = study
    assert (calls(model, cohort)[groups == 4] == "unassigned").mean() >= 0.9
    assert (calls(model, cohort[groups == 4]) == "unassigned").all()


def test_shuffled_genes_are_noticed_in_centred_data():
    values = planted([20, 20], genes=300, shift=1)[0]
    values -= values.mean()
    model = kvote.discover(values, k=2, null_replicates=0).model
    assert (calls(model, shuffled(values)) == "unassigned").mean() >= 0.9


def test_order_and_an_empty_sample_change_no_call(study):
    model, cohort, _ = study
    other = cohort.iloc[::-1, ::-1].reindex([*cohort.index[::-1], "empty"])
    expected, found = (kvote.classify(model, it).set_index("sample") for it in (cohort, other))
    pd.testing.assert_frame_equal(found.loc[expected.index], expected)
    assert found.loc["empty", "cluster"] == "unassigned"


def test_a_cohort_of_copies_or_of_zeros_is_no_error(study):
    model, cohort, _ = study
    copies = cohort.iloc[[0] * 6].reset_index(drop=True)
    assert set(calls(model, copies)) <= {1, "unassigned"}
    assert set(calls(model, copies * 0)) == {"unassigned"}


def test_a_new_kind_of_sample_is_not_taken_for_a_platform(study):
    model, _, groups = study
    own = planted([80, 70, 60, 12], genes=400, shift=1.5)[0].loc[groups.index[groups == 4]]
    answer = kvote.classify(model, own + np.random.default_rng(1).normal(size=400))
    assert set(answer["cluster"]) == {"unassigned"}
    assert answer["note"].str.contains("a new kind of sample").all()


@pytest.mark.parametrize("seed", range(5))
def test_overlapping_subtypes_are_called_as_well_as_by_plain_centring(seed):
    values, groups = planted([90, 90], genes=150, shift=0.45, seed=seed)
    found = kvote.discover(values[::2], k=2, null_replicates=0)
    meaning = groups.groupby(found.labels).agg(lambda it: it.mode()[0])
    cohort, truth = elsewhere(values[1::2], seed), groups[1::2]
    centroids = (values[::2] - values[::2].mean()).groupby(found.labels).mean()
    plain = np.corrcoef(cohort - cohort.mean(), centroids)[:90, 90:].argmax(axis=1) + 1
    right = (calls(found.model, cohort).map(meaning) == truth).mean()
    assert right >= (meaning[plain].to_numpy() == truth).mean() - 0.05

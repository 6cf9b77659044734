import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import kvote
from benchmarks.simulated import counts, log_means
from builders import planted
from studies import nearly_always

seeds = pytest.mark.parametrize("seed", range(2))


def discover(values, **settings):
    return kvote.discover(pd.DataFrame(values), **settings)


def study(seed, sizes, **design):
    rng = np.random.default_rng(seed)
    means, groups = log_means(rng, sizes, **design)
    return counts(rng, means), groups


def nested(seed, types=2, stages=3, each=8):
    """Cell types far apart, each at several stages; and each sample's stage."""
    rng = np.random.default_rng(seed)
    means, groups = log_means(rng, [each] * (types * stages), changed=0.03, modules=0.1)
    means += (rng.normal(0, 2, (types, 3000)) * (rng.random((types, 3000)) < 0.3))[groups // stages]
    return counts(rng, means), groups


def patients(seed, number, each):
    rng = np.random.default_rng(seed)
    means = log_means(rng, [number])[0] + rng.normal(3, 0.5, (number, 3000))
    return counts(rng, np.repeat(means, each, 0), 0.2), np.repeat(range(number), each)


def same(groups, labels):
    return adjusted_rand_score(groups, labels) >= 0.95


def test_two_types_at_three_stages_are_two_groups_and_also_six():
    values, stages = nested(1)
    found = discover(values)
    assert (found.verdict, found.k, list(found.levels)) == ("distinct", 2, [2, 6])
    assert same(stages // 3, found.labels) and same(stages, found.levels[6])
    assert "divide into 6" in found.answer

    tree = found.tree.set_index("group")
    assert list(tree.index) == ["all", "1", "2", "1.1", "1.2", "1.3", "2.1", "2.2", "2.3"]
    assert tree["children"].tolist() == [2, 3, 3] + [0] * 6
    assert (tree["verdict"] == "distinct").tolist() == [True] * 3 + [False] * 6
    assert tree["threshold"].tolist()[:3] == pytest.approx([0.05, *[0.05 * 23 / 47] * 2])
    for _, group in tree.iloc[1:].iterrows():
        labels = found.assignments[f"level{group['level']}"]
        assert (labels == group["cluster"]).sum() == group["size"]
    assert (found.assignments["level2_confidence"] <= found.assignments["level1_confidence"]).all()


@seeds
@pytest.mark.parametrize("sizes", [[8] * 20, [4] * 30, [10] * 6])
def test_equidistant_groups_are_found_however_many(seed, sizes):
    values, groups = study(seed, sizes)
    found = discover(values)
    assert len(sizes) - 1 <= found.k <= len(sizes)
    assert adjusted_rand_score(groups, found.labels) > 0.9


def test_a_given_range_of_k_bounds_every_level():
    assert max(discover(study(0, [6] * 14)[0], k={"max": 10}).levels) <= 10
    found = discover(nested(0)[0], k={"max": 4})
    assert max(found.levels) <= 4
    assert min(discover(nested(0)[0], k={"min": 3}).levels) >= 3


@seeds
@pytest.mark.parametrize("sizes", [(196, 4), (50, 3), (60, 60, 4)])
def test_a_small_group_is_found_and_nothing_is_invented(seed, sizes):
    values, groups = study(seed, sizes)
    found = discover(values)
    assert found.verdict == "distinct" and found.k <= len(sizes)
    assert same(groups, found.levels[len(sizes)])


@pytest.mark.slow
def test_groups_are_found_behind_a_contrast_that_fills_the_list_of_genes():
    def is_right(rng):
        groups = np.repeat(range(4), [30, 20, 20, 20])
        values = rng.normal(8, 1, 8000) + rng.normal(0, 0.5, (90, 8000))
        values[groups == 0, :2500] += rng.choice([-2.5, 2.5], 2500)
        values[:, 2500:3100] += 1.2 * (groups[:, None] == np.repeat([1, 2, 3], 200))
        return same(groups, discover(values).levels.iloc[:, -1])

    assert nearly_always(is_right)


def test_no_level_splits_one_lineage_and_not_its_like():
    rng, leaf = np.random.default_rng(0), np.arange(160) % 8
    values = rng.normal(8, 1, (160, 300))
    for size, strength in (4, 1.6), (2, 1.1), (1, 0.7):
        values += strength * rng.normal(size=(8, 300))[leaf // size]
    assert list(discover(values).levels) == [2, 4, 8]


@seeds
@pytest.mark.parametrize(("number", "each"), [(20, 3), (30, 2), (8, 3)])
def test_no_set_of_unrelated_patients_is_a_cluster(seed, number, each):
    values, patient = patients(seed, number, each)
    found = discover(values)
    assert found.k == 1 or adjusted_rand_score(patient, found.labels) > 0.9


def test_the_samples_of_one_subject_count_once(tmp_path):
    values, groups = planted([12, 12], shift=2)
    values.T.to_csv(tmp_path / "matrix.tsv", sep="\t", index_label="gene")
    sheet = pd.DataFrame({"two": groups, "eight": np.arange(24) // 3, "paired": np.arange(24) % 12})
    sheet.to_csv(tmp_path / "sheet.csv", index_label="sample")
    data = kvote.read_dataset(tmp_path / "matrix.tsv", tmp_path / "sheet.csv")
    assert [kvote.discover(data, subject=it).k for it in sheet] == [1, 2, 2]
    assert kvote.discover(data, subject="two").summary["too_few"]


def test_too_few_samples_are_not_called_no_evidence():
    found = kvote.discover(planted([3, 2])[0], outliers=False)
    assert (found.k, found.best_k, found.summary["too_few"]) == (1, 2, True)
    assert found.answer.startswith("Too few")


@seeds
def test_arrays_that_differ_only_in_contrast_are_not_cut_elsewhere(seed):
    rng, batch = np.random.default_rng(seed), np.arange(50) % 2
    values = log_means(rng, [50], 2000)[0] + rng.normal(0, 0.4, (50, 2000))
    found = discover(8 + (values - 5) * np.where(batch, 1, 0.8)[:, None])
    assert found.k == 1 or same(batch, found.labels)


@seeds
def test_a_split_has_one_p_value_whoever_chose_its_k_and_whatever_the_seed(seed):
    values = study(seed, [60], modules=0.5)[0]
    free = discover(values)
    forced = discover(values, k=free.best_k, seed=5)
    assert free.verdict == forced.verdict == "continuous"
    assert free.p_value == forced.p_value


def test_a_near_tie_is_in_the_first_sentence():
    values, _ = planted([15] * 4, genes=600, shift=1.6)
    pairs, low, high = np.outer(np.arange(60) < 30, np.arange(600) % 5 == 4), 0, 8
    for _ in range(8):  # find how far apart two pairs must lie, to become the headline
        found = kvote.discover(values + (middle := (low + high) / 2) * pairs, null_replicates=0)
        low, high = (middle, high) if found.k == 4 else (low, middle)
    assert {found.k, found.summary["tied_level"]} == {2, 4}
    assert "about as well" in found.answer.split(". ")[0]
    assert found.certainty < 0.8


def test_the_plain_vote_has_one_level():
    found = discover(nested(0)[0], vote="margin", null_replicates=0, clean_split=0.001)
    votes = pd.Series(found.summary["mean_votes"])
    assert (found.verdict, found.p_value) == (None, None)
    assert list(found.levels) == [found.k] == [int(votes.idxmax())]


@pytest.mark.parametrize("seed", range(8))
def test_the_levels_of_any_mixture_nest_and_hold_the_headline(seed):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(9, 60)) * rng.lognormal(0, 0.7, (9, 1))
    centres += 2 * rng.normal(size=(3, 60))[rng.integers(3, size=9)]
    found = discover(centres[rng.integers(9, size=70)] + rng.normal(size=(70, 60)), scale="log")
    levels = found.levels
    assert found.best_k in levels and levels.shape[1] <= 3
    assert levels.nunique().tolist() == list(levels)
    for coarse, fine in zip(levels, levels.columns[1:], strict=False):
        assert (levels.groupby(fine)[coarse].nunique() == 1).all()
    assert (found.tree["children"] == 0).sum() == max(levels)


def test_a_needless_cut_among_distinct_groups_is_pointed_out():
    values, groups = planted([20, 20, 20])
    assert kvote.discover(values).summary["touching"] == []
    forced = kvote.discover(values, k=4)
    assert groups[forced.labels.isin(forced.summary["touching"])].nunique() == 1
    assert "some may touch" in forced.answer

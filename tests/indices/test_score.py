import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from scipy.stats import mannwhitneyu, spearmanr
from sklearn import metrics

import kvote
from kvote.geometry import distances
from kvote.indices.pair_counts import rank_pairs

RANKED = ["c_index", "goodman_kruskal"]


def brute_force(condensed, labels):
    same = pdist(np.asarray(labels)[:, None]) == 0
    signs = np.sign(condensed[~same][None] - condensed[same][:, None])
    if not signs.any():
        return [np.nan, np.nan]
    ordered, count = np.sort(condensed), same.sum()
    low, high = ordered[:count].sum(), ordered[-count:].sum()
    return [(condensed[same].sum() - low) / (high - low), signs.sum() / np.abs(signs).sum()]


@st.composite
def problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    n, levels = draw(st.integers(4, 16)), draw(st.sampled_from([2, 3, 6, 10**6]))
    values = rng.integers(levels, size=(n, draw(st.integers(1, 4)))).astype(float)
    count = draw(st.sampled_from([1, 3, 17, 40]))  # across the masks' 16- and 32-bit boundaries
    return values, {i: rng.permutation(n) % rng.integers(2, n) for i in range(count)}, rng


@given(problems(), st.sampled_from([("euclidean", "euclidean"), ("manhattan", "cityblock")]))
def test_ranked_indices_equal_a_count_of_quadruples(problem, metric):
    values, partitions, _ = problem
    expected = [brute_force(pdist(values, metric[1]), labels) for labels in partitions.values()]
    np.testing.assert_allclose(
        kvote.score(values, partitions, RANKED, metric[0]), expected, atol=1e-9
    )


@given(problems())
def test_scores_ignore_the_names_of_clusters_and_the_order_of_samples(problem):
    values, partitions, rng = problem
    order = rng.permutation(len(values))
    renamed = {name: [f"c{99 - c}" for c in labels[order]] for name, labels in partitions.items()}
    indices = [*RANKED, "silhouette", "dunn", "tau", "g_plus", "point_biserial", "mcclain_rao"]
    before, after = (
        kvote.score(values, partitions, indices),
        kvote.score(values[order], renamed, indices),
    )
    np.testing.assert_allclose(before, after, atol=1e-9)


@pytest.mark.parametrize("levels", [None, 3, 300])
def test_counts_beyond_32_bits_agree_with_mann_whitney(levels):
    rng = np.random.default_rng(1)
    values = rng.integers(levels, size=(700, 4)) if levels else rng.normal(size=(700, 4))
    labels = (values[:, 0] > np.median(values[:, 0])).astype(int)
    condensed, same = pdist(values), pdist(labels[:, None]) == 0
    pairs = int(same.sum()) * int((~same).sum())
    lead = 2 * mannwhitneyu(condensed[~same], condensed[same]).statistic - pairs
    counts = pd.Series(condensed[same]).value_counts() * pd.Series(condensed[~same]).value_counts()
    found = kvote.score(values, {"a": labels}, ["goodman_kruskal"]).iloc[0, 0]
    assert pairs > 2**32
    assert found == pytest.approx(lead / (pairs - counts.sum()), rel=1e-12)


def test_distances_that_differ_in_the_last_bit_are_not_merged():
    condensed = 1 + np.random.default_rng(0).permutation(5000) * np.finfo(float).eps
    pairs = rank_pairs(condensed)
    np.testing.assert_array_equal(pairs.order, condensed.argsort())
    assert not len(pairs.run_lengths)


def test_three_indices_agree_with_scikit_learn():
    rng = np.random.default_rng(2)
    values, labels = rng.normal(size=(60, 7)), rng.integers(4, size=60)
    scores = kvote.score(values, {"a": labels}).loc["a"]
    for name in ("silhouette", "davies_bouldin", "calinski_harabasz"):
        assert scores[name] == pytest.approx(getattr(metrics, f"{name}_score")(values, labels))


def test_correlation_distances_agree_with_scipy():
    values = np.random.default_rng(3).integers(6, size=(12, 30)).astype(float)
    np.testing.assert_allclose(distances.angular("pearson", values), pdist(values, "correlation"))
    expected = 1 - spearmanr(values, axis=1).statistic[np.triu_indices(12, 1)]
    np.testing.assert_allclose(distances.angular("spearman", values), expected)
    np.testing.assert_allclose(distances.angular("cosine", values), pdist(values, "cosine"))


@pytest.mark.parametrize("whole", [True, False])
def test_the_fast_path_for_wide_data_keeps_ties(whole):
    rng = np.random.default_rng(4)
    values = rng.integers(3, size=(220, 1500)) + 1e6 if whole else rng.normal(1e6, 1, (220, 1500))
    values[[50, 219]] = values[7]
    found, expected = distances.euclidean(values), pdist(values)
    np.testing.assert_allclose(found, expected, rtol=0 if whole else 1e-11)
    assert len(np.unique(found)) == len(np.unique(expected))


def test_undefined_scores_are_missing_and_say_why():
    values = np.repeat([[0.1, 0.7], [0.3, 0.2]], 3, axis=0)
    scores = kvote.score(values, {"twins": [1, 1, 1, 2, 2, 2], "one": [1] * 6, "all": range(6)})
    assert scores.loc[["one", "all"]].isna().all(axis=None)
    assert scores.loc["twins", ["dunn", "calinski_harabasz", "pbm"]].isna().all()
    assert scores.loc["twins", RANKED].tolist() == [0, 1]
    assert "spread" in scores.attrs["notes"]["twins", "dunn"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"metric": "pearson", "indices": ["davies_bouldin"]}, "davies_bouldin.*pearson"),
        ({"metric": "canberra"}, "canberra"),
        ({"indices": ["dun"]}, "dun"),
        ({"partitions": {"short": [1, 2]}}, "short"),
        ({"partitions": {"gap": [1, 2, None, 1]}}, "missing labels"),
        ({"X": np.full((4, 2), np.nan)}, "missing"),
    ],
)
def test_bad_arguments_are_named(change, message):
    with pytest.raises(kvote.InputError, match=message):
        kvote.score(**{"X": np.eye(4), "partitions": {"a": [1, 1, 2, 2]}} | change)


def test_labels_with_ids_are_matched_by_id_or_refused():
    values = pd.DataFrame([0, 1, 10, 11], index=list("abcd"))
    labels = pd.Series([1, 2, 1, 2], index=list("acbd"))
    assert kvote.score(values, {"x": labels}, ["dunn"]).iloc[0, 0] == 9
    with pytest.raises(kvote.InputError, match="only some"):
        kvote.score(values, {"x": labels.rename({"a": "z"})})
    values.index, labels.index = [5, 6, 7, 8], list("5768")  # a result's ids are text
    assert kvote.score(values, {"x": labels}, ["dunn"]).iloc[0, 0] == 9


def test_samples_labelled_as_noise_are_left_out_but_two_signed_classes_are_not():
    rng = np.random.default_rng(5)
    values, labels = rng.normal(size=(30, 4)), np.arange(30) % 3 - 1
    signed = np.where(labels < 0, -1, 1)
    scores = kvote.score(values, {"noisy": labels, "signed": signed}, ["silhouette"])
    expected = [
        metrics.silhouette_score(values[labels >= 0], labels[labels >= 0]),
        metrics.silhouette_score(values, signed),
    ]
    assert scores["silhouette"].tolist() == pytest.approx(expected)
    assert list(scores.attrs["notes"]) == [("noisy", "silhouette")]

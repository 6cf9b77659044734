import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from sklearn.cluster import DBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.naive_bayes import GaussianNB

from builders import oracle, planted
from kvote.arrays import group_means
from kvote.cluster.gaussians import _reassign
from kvote.cluster.grid import ALGORITHMS, fit_cell
from kvote.cluster.trees import _radii
from kvote.geometry.space import Geometry
from kvote.settings.protocol import EUCLIDEAN_ONLY, Protocol

SETTINGS = Protocol()


def space(values, metric="euclidean"):
    return Geometry(np.asarray(values, dtype=float), metric)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_each_algorithm_finds_clear_groups_and_numbers_them_by_size(algorithm):
    values, groups = planted([8, 14, 11])
    cell = fit_cell(space(values), algorithm, 3, 0, SETTINGS)
    assert cell.labels.tolist() == groups.map({0: 3, 1: 1, 2: 2}).tolist()


@pytest.mark.parametrize("metric", ["manhattan", "pearson", "spearman", "cosine"])
@pytest.mark.parametrize("algorithm", sorted(set(ALGORITHMS) - EUCLIDEAN_ONLY))
def test_other_metrics(algorithm, metric):
    values, groups = planted([8, 14, 11])
    cell = fit_cell(space(values, metric), algorithm, 3, 0, SETTINGS)
    assert adjusted_rand_score(groups, cell.labels) == 1


def test_tree_cuts_match_r():
    rows = oracle("expected.tsv").query("`index`.str.startswith('hclust')", engine="python")
    assert len(rows) >= 12
    for name, partition, index, value in rows.reset_index().iloc[:, :4].to_numpy():
        algorithm = "hierarchical-" + index.split("_")[1].split(".")[0]
        cell = fit_cell(
            space(oracle(f"{name}.data.tsv")), algorithm, int(partition[1:]), 0, SETTINGS
        )
        assert ",".join(map(str, pd.factorize(cell.labels)[0] + 1)) == value


def test_a_tree_with_tied_heights_still_gives_every_k():
    geometry = space(np.arange(9)[:, None])
    cells = [fit_cell(geometry, "hierarchical-single", k, 0, SETTINGS) for k in range(2, 9)]
    assert [cell.labels.max() for cell in cells] == list(range(2, 9))


@pytest.mark.parametrize("shape", [(15, 60), (60, 5)])
def test_coordinates_keep_every_distance(shape):
    values = np.random.default_rng(0).normal(size=shape)
    np.testing.assert_allclose(pdist(space(values).coordinates), pdist(values))


def test_kmeans_is_as_tight_as_scikit_learns():
    values = planted([20] * 6, genes=40, shift=1.5)[0].to_numpy()
    labels = fit_cell(space(values), "kmeans", 6, 0, SETTINGS).labels
    inertia = ((values - group_means(values, labels)[labels - 1]) ** 2).sum()
    assert inertia <= 1.005 * KMeans(6, n_init=10, random_state=0).fit(values).inertia_


def test_density_reassigns_as_naive_bayes_does():
    rng = np.random.default_rng(0)
    values, labels = rng.normal(size=(80, 5)), (rng.random(80) < 0.3).astype(int)
    bayes = GaussianNB(priors=(np.bincount(labels) + 1) / 82, var_smoothing=0).fit(values, labels)
    np.testing.assert_array_equal(_reassign(values, labels), bayes.predict(values))


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_the_radius_search_predicts_what_dbscan_finds(seed, min_samples):
    square = space(np.random.default_rng(seed).integers(30, size=(14, 2))).square
    for radius, count in zip(*_radii(square, min_samples), strict=True):
        fit = DBSCAN(max(radius, 1e-9), min_samples=min_samples, metric="precomputed").fit(square)
        assert fit.labels_.max() + 1 == count


def test_dbscan_gives_noise_to_the_nearest_cluster_or_says_that_it_failed():
    geometry = space(np.array([[0, 1, 2, 3, 20, 21, 22, 90]]).T)
    assert fit_cell(geometry, "dbscan", 2, 0, SETTINGS).labels.tolist() == [1] * 4 + [2] * 4
    cell = fit_cell(geometry, "dbscan", 4, 0, SETTINGS)
    assert (cell.status, cell.labels, cell.note[:26]) == (
        "failed",
        None,
        "no radius gives 4 clusters",
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_identical_samples_are_never_forced_apart(algorithm):
    geometry = space(np.repeat(np.eye(3), 4, axis=0))
    assert fit_cell(geometry, algorithm, 4, 0, SETTINGS).status == "skipped"
    cell = fit_cell(geometry, algorithm, 3, 0, SETTINGS)
    assert cell.status == "failed" or len(set(cell.labels[:4])) == 1

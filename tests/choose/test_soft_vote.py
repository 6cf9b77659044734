"""The soft vote: its arithmetic, its fitted weights, and its accuracy on studies left out."""

from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, silhouette_score
from threadpoolctl import threadpool_limits

import kvote
from benchmarks import fit_weights
from builders import planted
from kvote.arrays import number_by_size
from kvote.choose.soft_vote import disagreement
from kvote.indices.batches import adjusted_rand_matrix, mean_silhouettes
from kvote.settings.parameters import PARAMETERS


@given(st.integers(0, 10**6), st.integers(6, 30))
def test_batches_of_partitions_agree_with_scikit_learn(seed, n):
    rng = np.random.default_rng(seed)
    partitions = np.array(
        [number_by_size(np.r_[0, 1, rng.integers(k, size=n - 2)]) - 1 for k in (2, 3, 5)]
    )
    points, shares = rng.normal(size=(n, 3)), rng.dirichlet([1, 1, 1])
    expected = [[adjusted_rand_score(one, other) for other in partitions] for one in partitions]
    np.testing.assert_allclose(adjusted_rand_matrix(partitions, partitions), expected, atol=1e-6)
    expected = [silhouette_score(points, labels) for labels in partitions]
    found = mean_silhouettes(partitions, cdist(points, points))
    np.testing.assert_allclose(found, expected, atol=1e-5)
    parted = partitions[:, :, None] != partitions[:, None]
    expected = np.tensordot(shares, parted, 1)
    np.testing.assert_allclose(disagreement(partitions, shares), expected, atol=1e-6)


def test_clear_groups_are_certain_and_a_cut_of_one_group_is_fragile():
    clear, rng = kvote.discover(planted([15, 15, 15])[0]), np.random.default_rng(0)
    assert clear.k_support.sum() == pytest.approx(1)
    assert min(clear.k_support[3], clear.certainty) > 0.95 and "fragile" not in clear.answer
    vague = kvote.discover(8 + rng.normal(size=(60, 6)) @ rng.normal(size=(6, 200)))
    assert vague.certainty < 0.7 and "fragile" in vague.answer


def test_a_run_keeps_its_constants():
    assert kvote.discover(planted([8, 8])[0]).summary["parameters"] == asdict(PARAMETERS)


@pytest.mark.slow
def test_the_weights_are_those_of_the_fit_and_hold_up_on_studies_left_out(benchmark_folder):
    folders = benchmark_folder, benchmark_folder.with_name("modern")
    if not folders[1].is_dir():
        pytest.skip("the folder `modern` is not beside KVOTE_BENCHMARK")
    with threadpool_limits(1):
        real = [problem for folder in folders for problem in fit_weights.read_problems(folder)]
        simulated = list(fit_weights.simulate_problems())
        fitted = fit_weights.fit(real, simulated)
        scores = fit_weights.left_out_scores(real, simulated, seeds=1)
    assert asdict(fitted) == pytest.approx(asdict(PARAMETERS), rel=0.05)
    # docs/accuracy.md has the figures. The margins allow for another machine's rounding.
    assert scores["ari"].mean() >= 0.585
    assert scores["best_level"].mean() >= 0.675
    assert scores["k_shown"].sum() >= 40

import itertools

import numpy as np
import pytest

import kvote
from builders import planted
from kvote.choose.gap_statistic import gap_scores
from kvote.geometry.graph import neighbour_graph, spectrum
from kvote.geometry.space import Geometry
from kvote.settings.protocol import Protocol


@pytest.mark.parametrize("algorithm", ["kmeans", "hierarchical-average", "spectral"])
def test_consensus_is_clean_at_the_true_k_and_in_the_order_of_the_input(algorithm):
    values, groups = planted([12, 10, 9])
    results = kvote.consensus(values, algorithm, range(2, 6), resamples=30)
    np.testing.assert_array_equal(
        results[3].matrix, groups.to_numpy()[:, None] == groups.to_numpy()
    )
    assert results[3].pac == 0 < results[5].pac


def test_consensus_and_pac_follow_their_definitions_in_any_order():
    values = np.random.default_rng(0).normal(size=(15, 4))
    result = kvote.consensus(values, "kmeans", [3], resamples=20)[3]
    shares = []
    for i, j in itertools.combinations(range(15), 2):
        both = [row[i] == row[j] for row in result.labels if row[i] and row[j]]
        shares.append(np.mean(both))
    assert ((result.labels > 0).sum(axis=1) == 12).all()
    np.testing.assert_allclose(result.matrix[np.triu_indices(15, 1)], shares)
    assert result.pac == pytest.approx(np.mean([0.1 < share < 0.9 for share in shares]))
    backwards = kvote.consensus(values[::-1], "kmeans", [3], resamples=20)[3]
    np.testing.assert_array_equal(backwards.matrix[::-1, ::-1], result.matrix)


def test_the_gap_agrees_with_r():
    """R: clusGap(x, kmeans, 3, B = 2000, d.power = 2, nstart = 10)$Tab[2:3, "gap"]."""
    x = np.column_stack([np.r_[1:11, 31:41], np.tile([0, 3, 1, 4, 2], 4)]).astype(float)
    settings = Protocol(gap_references=300, kmeans_starts=4, k={"max": 3})
    gaps = gap_scores(Geometry(x), "kmeans", 0, settings)["value"]
    assert gaps.tolist() == pytest.approx(
        [0.999, 0.474], abs=0.05
    )  # 3 standard errors of the references


def test_the_graph_follows_its_definition():
    square = Geometry(np.random.default_rng(1).normal(size=(36, 3))).square
    expected = 0
    for size in (3, 6, 12):
        near = [set(row.argsort()[:size]) for row in square]
        overlap = np.array([[len(a & b) / len(a | b) for a in near] for b in near]) ** 2
        expected += overlap * 36 / overlap.sum()
    np.testing.assert_allclose(neighbour_graph(square), expected, rtol=1e-5)


def test_the_methods_for_large_cohorts_agree_with_the_exact_ones(monkeypatch):
    square = Geometry(planted([50] * 6, genes=30, shift=6)[0].to_numpy()).square
    graph = neighbour_graph(square)
    exact = spectrum(graph, 12)[0]
    monkeypatch.setattr("kvote.geometry.graph.MAX_DENSE_SAMPLES", 100)
    np.testing.assert_allclose(neighbour_graph(square), graph, rtol=1e-5)
    np.testing.assert_allclose(spectrum(graph, 12)[0], exact, atol=1e-4)
    assert exact[:6] == pytest.approx([1] * 6)


def test_a_large_cohort_is_tested_and_resampled_on_a_subsample():
    values, groups = planted([400, 250], genes=40)
    found = kvote.discover(values, k={"max": 3}, resamples=5, indices=["pac"], null_replicates=19)
    assert (found.k, found.labels.tolist()) == (2, (groups + 1).tolist())
    assert len(found.details["resampling/spectral/consensus"]) == 2 * 200
    assert any("subsample of 500" in note for note in found.notes)

"""The gap test."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom
from sklearn.cluster import KMeans

import kvote
from benchmarks.simulated import SINGLE_GROUPS, single_group, two_subtypes
from kvote.choose.evidence import weigh_gaps
from kvote.choose.replicates import independent_units
from kvote.choose.structure import has_structure
from kvote.choose.valley import bend_stretch, neighbouring_pairs
from kvote.geometry.graph import principal_coordinates
from kvote.indices.separation import separations
from kvote.settings.parameters import PARAMETERS
from studies import counts, log_means, nearly_always, same


def evidence(points, labels):
    return weigh_gaps(principal_coordinates(points), labels, None, 99, PARAMETERS)


def slow_separation(points, labels, a, b):
    """From the definition, one sample at a time."""
    leads = {a: [], b: []}
    for own, other in ((a, b), (b, a)):
        for i in np.flatnonzero(labels == own):
            rest = np.delete(points, i, 0)[np.delete(labels, i) == own].mean(axis=0)
            rival = points[labels == other].mean(axis=0)
            line = (rest - rival) / np.linalg.norm(rest - rival)
            leads[own].append((points[i] - (rest + rival) / 2) @ line)
    sizes = np.array([len(it) for it in leads.values()])
    squares = np.array([np.var(it) for it in leads.values()]) * sizes
    variances = (squares + squares.sum() / (sizes.sum() - 2)) / sizes
    return sum(map(np.mean, leads.values())) / np.sqrt(variances.mean())


def test_separations_follow_their_definition():
    rng, labels = np.random.default_rng(0), np.repeat(range(3), [4, 9, 6])
    points = rng.normal(size=(19, 5)) + 3 * rng.normal(size=(3, 5))[labels]
    found = separations(points, labels, PARAMETERS)
    for a, b in ((0, 1), (2, 0), (1, 2)):
        assert found[a, b] == pytest.approx(slow_separation(points, labels, a, b))


@pytest.mark.parametrize(
    ("draw", "expected"),
    [("standard_normal", 2 / np.sqrt(np.pi / 2 - 1)), ("random", np.sqrt(12))],
)
def test_cutting_one_group_gives_the_known_separation(draw, expected):
    points = getattr(np.random.default_rng(0), draw)((50_000, 1))
    labels = (points[:, 0] > points.mean()).astype(int)
    assert separations(points, labels, PARAMETERS)[0, 1] == pytest.approx(expected, rel=0.01)


def test_only_neighbours_are_compared():
    assert neighbouring_pairs(np.array([[0.0], [5], [1], [2]])).tolist() == [[0, 2], [1, 3], [2, 3]]


@pytest.mark.parametrize("turn", [0.01, 1, 1.5])
def test_an_arc_is_stretched_by_its_length_over_its_shadow(turn):
    angles = np.linspace(0, turn, 500)
    second = np.c_[np.sin(angles), np.cos(angles)]
    first = second * [-1, 1]
    offsets = (half - half.mean(axis=0) for half in (first, second))
    assert bend_stretch(*offsets, np.array([1, 0])) == pytest.approx(turn / np.sin(turn), rel=0.1)


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.integers(12, 400), st.floats(0, 6))
def test_neither_order_nor_unit_changes_the_p_value(seed, n, apart):
    rng, labels = np.random.default_rng(seed), np.arange(n) % 2
    points, order = rng.normal(size=(n, 5)), rng.permutation(n)
    points[:, 0] += apart * labels
    one, other = evidence(points, labels), evidence(7 * points[order], labels[order])
    assert one.p_value == pytest.approx(other.p_value, rel=0.01)


def test_a_negligible_edit_to_a_large_cohort_changes_nothing():
    values, groups = two_subtypes(np.random.default_rng(0), 700, 3.3)
    before = evidence(values, groups).p_value
    values[0, 0] += 0.001
    assert evidence(values, groups).p_value == pytest.approx(before, rel=0.01)


@pytest.mark.parametrize(("n", "apart"), [(20, 8), (200, 4.5), (3000, 3.25)])
def test_power_grows_with_the_samples(n, apart):
    def is_right(rng):
        values = two_subtypes(rng, n, apart, genes=50)[0]
        return evidence(values, KMeans(2, random_state=0).fit_predict(values)).p_value <= 0.05

    assert nearly_always(is_right)


def test_a_chain_of_gapless_clusters_is_named():
    rng, labels = np.random.default_rng(0), np.repeat(range(4), 100)
    along = np.sort(rng.uniform(0, 3, 400)) + 5 * (labels == 3)
    assert evidence(np.c_[along, rng.normal(0, 0.1, (400, 3))], labels).chains == [[0, 1, 2]]


@pytest.mark.slow
@pytest.mark.parametrize("kind", [kind for kind in SINGLE_GROUPS if "tails" not in kind][1:])
def test_one_group_is_called_distinct_at_most_once_in_twenty(kind):
    trials, most = 100, 9
    assert binom.sf(most, trials, 0.05) < 0.03 and binom.cdf(most, trials, 0.15) < 0.06
    rng, sizes = np.random.default_rng(0), np.geomspace(20, 150, trials).astype(int)
    verdicts = [kvote.discover(single_group(kind, n, rng, genes=100)).verdict for n in sizes]
    assert verdicts.count("distinct") <= most


def test_two_cell_types_at_three_stages_in_duplicate_are_distinct():
    def is_right(rng):
        means, kinds = log_means(rng, [6, 6], changed=0.2, fold=3, modules=0)
        means += rng.normal(0, 1.3, (6, 2000))[np.arange(12) // 2] + 3
        found = kvote.discover(counts(rng, means, dispersion=0.1))
        return found.verdict == "distinct" and same(kinds, found.levels.iloc[:, 0])

    assert nearly_always(is_right)


def test_tight_replicates_count_once_except_for_their_own_split():
    rng, patient = np.random.default_rng(0), np.repeat(range(10), 3)
    points = rng.normal(size=(10, 200))[patient] + rng.normal(0, 0.5, (30, 200))
    assert len(independent_units(points, patient // 5, None, PARAMETERS)[1]) == 10
    assert len(independent_units(points, patient, None, PARAMETERS)[1]) == 30


@pytest.mark.parametrize("n", [8, 40, 150])
def test_one_shared_factor_is_structure_and_noise_is_not(n):
    rng = np.random.default_rng(n)
    noises = rng.normal(size=(40, n, 400))
    assert sum(has_structure(noise, 0.01) for noise in noises) <= 3
    assert has_structure(noises[0] + rng.normal(size=(n, 1)) * rng.normal(0, 0.5, 400), 0.01)

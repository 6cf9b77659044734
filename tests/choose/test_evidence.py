import numpy as np
import pytest
from kvote.choose.search import best_split
from kvote.choose.separation import fair_subset, separations

from kvote.choose.evidence import Group, has_structure, independent_samples, p_value, weigh_split
from kvote.geometry.graph import principal_coordinates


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


def test_separations_follow_their_definition_alone_and_in_a_stack():
    rng, labels = np.random.default_rng(0), np.repeat(range(3), [4, 9, 6])
    stack = rng.normal(size=(2, 19, 5)) + 3 * rng.normal(size=(3, 5))[labels]
    found = separations(stack, np.array([labels, labels]), 3)
    for a, b in ((0, 1), (2, 0), (1, 2)):
        assert found[1, a, b] == pytest.approx(slow_separation(stack[1], labels, a, b))
    np.testing.assert_allclose(found[0], separations(stack[0], labels, 3))


@pytest.mark.parametrize(
    ("draw", "expected"),
    [("standard_normal", 2 / np.sqrt(np.pi / 2 - 1)), ("random", np.sqrt(12))],
)
def test_cutting_one_group_gives_the_known_separation(draw, expected):
    points = getattr(np.random.default_rng(0), draw)((50_000, 1))
    labels = (points[:, 0] > points.mean()).astype(int)
    assert separations(points, labels, 2)[0, 1] == pytest.approx(expected, rel=0.01)


def test_the_p_value_counts_the_data_and_ties():
    assert p_value(np.array([2, 1, 2, 3, 0])) == (1 + 2) / (4 + 1)


def test_the_best_split_of_a_gradient_is_rarely_distinct():
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(60):
        values = rng.normal(size=(30, 40)) + rng.uniform(-2, 2, (30, 1))
        points = principal_coordinates(values)
        alarms += weigh_split(Group(points, True), best_split(points), 0.05, 19).p_value <= 0.05
    assert alarms <= 8  # at the 5% level, more happens once in 350 such tests


def test_more_replicates_are_drawn_only_for_a_close_call():
    labels, noise = np.arange(40) % 2, np.random.default_rng(0).normal(size=(40, 10))
    found = [
        weigh_split(
            Group(principal_coordinates(noise + gap * labels[:, None]), True), labels, 0.05, 99
        )
        for gap in np.linspace(0.5, 2.5, 21)
    ]
    assert (found[0].verdict, found[0].replicates) == ("continuous", 99)
    assert (found[-1].verdict, found[-1].replicates) == ("distinct", 99)
    assert min(found, key=lambda it: abs(it.p_value - 0.05)).replicates > 99


def test_tight_replicates_count_once_except_for_their_own_split():
    rng, patient = np.random.default_rng(0), np.repeat(range(10), 3)
    group = Group(rng.normal(size=(10, 200))[patient] + rng.normal(0, 0.5, (30, 200)), True)
    assert patient[independent_samples(group, patient // 5)].tolist() == list(range(10))
    assert len(independent_samples(group, patient)) == 30


@pytest.mark.parametrize("n", [8, 40, 150])
def test_one_shared_factor_is_structure_and_noise_is_not(n):
    rng = np.random.default_rng(n)
    noises = rng.normal(size=(40, n, 400))
    assert sum(map(has_structure, noises)) <= 3
    assert has_structure(noises[0] + rng.normal(size=(n, 1)) * rng.normal(0, 0.5, 400))


def test_a_subsample_keeps_a_small_cluster():
    labels = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [9000, 970, 30]))
    assert np.bincount(labels[fair_subset(labels, 200)]).tolist() == [180, 20, 20]

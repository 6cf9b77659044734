"""PAM, DIANA and NMF against R's `cluster` and `NMF`: see reference.R."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import kvote
from builders import oracle, planted
from kvote.choose.resampling import Consensus
from kvote.cluster.grid import ALGORITHMS, fit_cell, fit_prototypes
from kvote.cluster.trees import cut_tree, grow
from kvote.geometry.space import Geometry
from kvote.settings.protocol import Clustering, suits

VALUES, R = oracle("r_algorithms.data.tsv").to_numpy(), oracle("r_algorithms.tsv")
SPACE = Geometry(VALUES)


def fit(algorithm, k, space=SPACE):
    return fit_cell(space, algorithm, k, 0, Clustering()).labels


@pytest.mark.parametrize("k", [4, 2, 6, 3, 5])
def test_diana(k):
    assert adjusted_rand_score(R[f"diana{k}"], fit("diana", k)) == 1
    assert adjusted_rand_score(R[f"diana{k}"], cut_tree(grow(SPACE, "divisive"), k)) == 1


def test_dianas_heights():
    np.testing.assert_allclose(grow(SPACE, "divisive")[:, 2], R["diana_heights"][:-1])


@pytest.mark.parametrize("k", range(2, 7))
def test_pam_is_as_tight_as_rs(k):
    labels = fit("pam", k)
    distances = np.sqrt(fit_prototypes(VALUES, labels, "pam", "euclidean").distances(VALUES))
    assert distances.min(axis=1).mean() <= R[f"pam_cost{k}"].iloc[0] + 1e-6
    assert k != 3 or adjusted_rand_score(R["pam3"], labels) == 1


def test_nmf_and_the_cophenetic_correlation():
    assert adjusted_rand_score(R["nmf3"], fit("nmf", 3)) == 1
    consensus = Consensus(np.ones((1, 40), int))
    vars(consensus)["matrix"] = np.exp(-SPACE.square / 10)
    assert consensus.cophenetic == pytest.approx(R["cophenetic"].iloc[0], abs=5e-4)  # R rounds it


def test_spherical_kmeans_ignores_the_length_of_samples():
    rng = np.random.default_rng(0)
    centred = VALUES - VALUES.mean(axis=0)
    stretched = Geometry(centred * rng.lognormal(0, 2, (40, 1)))
    np.testing.assert_array_equal(
        fit("skmeans", 3, stretched), fit("skmeans", 3, Geometry(centred))
    )
    assert adjusted_rand_score(R["nmf3"], fit("skmeans", 3, stretched)) == 1


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "pearson", "spearman", "cosine"])
def test_samples_are_nearest_to_their_own_prototype(metric):
    values = planted([8, 14, 11])[0].to_numpy()
    values = values - values.mean(axis=0)
    for algorithm in (name for name in ALGORITHMS if suits(name, metric)):
        labels = fit(algorithm, 3, Geometry(values, metric))
        prototypes = fit_prototypes(values, labels, algorithm, metric)
        distances = prototypes.distances(values)
        np.testing.assert_array_equal(distances.argmin(axis=1) + 1, labels)
        assert prototypes.margins(distances, labels - 1).min() > 0.4


def test_nmf_votes_by_the_cophenetic_correlation_and_exports_its_metagenes():
    values, groups = planted([14, 12, 10], genes=80)
    found = kvote.discover(
        values,
        algorithms=["nmf"],
        indices=["cophenetic", "silhouette"],
        k={"max": 4},
        resamples=10,
        null_replicates=0,
    )
    assert found.labels.tolist() == (groups + 1).tolist()
    assert found.scores.query("index == 'cophenetic' and k == 3")["value"].item() == pytest.approx(
        1
    )
    weights = found.details["metagenes/k3"].set_index("gene")
    for cluster in (1, 2, 3):
        assert {int(gene[1:]) % 4 for gene in weights[f"metagene{cluster}"].nlargest(15).index} == {
            cluster - 1
        }

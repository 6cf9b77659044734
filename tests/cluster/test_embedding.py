import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from kvote.arrays import adjusted_rand_index
from kvote.geometry.embedding import Embedding


@given(st.integers(5, 30), st.integers(2, 20), st.integers(2, 20), st.integers(0, 99))
def test_scores_loadings_and_projection_are_those_of_pca(n, genes, probes, seed):
    values = np.random.default_rng(seed).normal(3, 1, (n + 4, genes + probes))
    layers = {"rna": values[:, :genes], "methylation": values[:, genes:]}
    embedding = Embedding(np.arange(n + 4).astype(str), layers).refit(np.arange(n))
    pca = PCA(embedding.scores.shape[1]).fit(values[:n])
    loadings = np.vstack(list(embedding.loadings.values()))
    signs = np.sign((loadings * pca.components_.T).sum(axis=0))
    np.testing.assert_allclose(loadings * signs, pca.components_.T, atol=1e-6)
    np.testing.assert_allclose(embedding.project(layers) * signs, pca.transform(values), atol=1e-6)
    np.testing.assert_allclose(embedding.project(layers)[:n], embedding.scores, atol=1e-6)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3)), min_size=1, max_size=40))
def test_the_adjusted_rand_index_is_scikit_learns(pairs):
    first, second = np.transpose(pairs)
    assert adjusted_rand_index(first, second) == adjusted_rand_score(first, second)

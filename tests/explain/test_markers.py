import numpy as np
import pytest
from scipy import stats

from kvote.arrays import Matrix
from kvote.explain import markers
from kvote.tables import read_table
from places import CASES


def test_contrasts_match_scipy_across_blocks_of_genes():
    values = np.random.default_rng(0).normal(1000, 1, (20, markers.GENES_AT_ONCE + 5))
    labels = np.repeat([1, 2, 3], [12, 7, 1])
    result = markers.contrast(values, labels)
    for cluster in 1, 2:
        p_values = stats.ttest_ind(values[labels == cluster], values[labels != cluster]).pvalue
        np.testing.assert_allclose(result.p_value[cluster - 1], p_values)
        np.testing.assert_allclose(result.fdr[cluster - 1], stats.false_discovery_control(p_values))
    np.testing.assert_allclose(result.difference[2], values[-1] - values[:-1].mean(axis=0))


def test_a_constant_gene_is_no_marker_and_an_on_off_gene_is_a_perfect_one():
    labels = np.repeat([1, 2], [4, 3])
    result = markers.contrast(np.column_stack([np.full(7, 0.1), (labels == 1) * 0.3]), labels)
    np.testing.assert_equal(result.effect_size, [[np.nan, np.inf], [np.nan, -np.inf]])
    assert result.count_higher() == [1, 0]


def test_planted_markers_rank_first():
    table = read_table(CASES / "clean" / "matrix.tsv")
    genes, table = table.iloc[:, 0].to_numpy(str), table.iloc[:, 1:].T
    truth = read_table(CASES / "clean" / "truth.tsv").set_index("sample").iloc[:, 0]
    labels = truth[table.index].map({"A": 1, "B": 2, "C": 3}).to_numpy()
    matrix = Matrix(table.to_numpy(), table.index.to_numpy(str), genes, genes, genes)
    found = markers.marker_table(matrix, markers.contrast(matrix.values, labels))
    best = found[(found["direction"] == "higher") & (found["rank"] <= 15)]
    assert [sorted(rows) for _, rows in best.groupby("cluster")["gene"]] == [
        [f"G{gene:03}" for gene in range(first, first + 15)] for first in (1, 16, 31)
    ]
    cell = markers.marker_expression(matrix, found, labels).iloc[30]
    z = stats.zscore(table.iloc[:, list(genes).index(cell["gene"])], ddof=1)
    assert cell["z"] == pytest.approx(z[table.index.get_loc(cell["sample"])], abs=1e-3)

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kvote
from builders import oracle, planted, write_matrix
from kvote.cli import main

GENES, SAMPLES = np.arange(1, 201), np.arange(1, 7)[:, None]
VALUES = pd.DataFrame(np.sin(GENES * SAMPLES + GENES**2 / 7), SAMPLES[:, 0], GENES)
VALUES = VALUES.add_prefix("g").add_prefix("s", axis=0)
SETS = {"first": VALUES.columns[:10], "odd": VALUES.columns[::2], "pair": ["g7", "G90", "absent"]}


def test_the_scores_are_those_of_gsva(tmp_path, capsys):
    expected = oracle("r_gsva.tsv")
    pd.testing.assert_frame_equal(
        kvote.score_sets(VALUES, SETS),
        expected,
        check_names=False,
        check_index_type=False,
        check_column_type=False,
    )
    lines = ("\t".join([name, "na", *genes]) for name, genes in SETS.items())
    (tmp_path / "sets.gmt").write_text("\n".join(lines))
    assert (
        main(["score-sets", write_matrix(tmp_path / "m.tsv", VALUES), str(tmp_path / "sets.gmt")])
        == 0
    )
    assert f"s1\t{expected.iloc[0, 0]:.4f}"[:-1] in capsys.readouterr().out


@given(st.integers(0, 10**6))
def test_only_ranks_count_and_ties_ignore_the_order_of_genes(seed):
    rng = np.random.default_rng(seed)
    values = pd.DataFrame(rng.poisson(2, VALUES.shape), VALUES.index, VALUES.columns)
    other = np.log1p(values.sample(frac=1, axis=1, random_state=seed))
    np.testing.assert_allclose(kvote.score_sets(values, SETS), kvote.score_sets(other, SETS))


def test_a_run_compares_the_scores_between_its_clusters():
    values, groups = planted([20, 15])
    sets = {"first": values.columns[::3][:20], "neither": values.columns[2::3][:20]}
    found = kvote.discover(values, gene_sets=sets)
    np.testing.assert_allclose(found.set_scores, kvote.score_sets(values, sets), atol=1e-4)
    row = found.enrichment.set_index(["cluster", "gene_set"]).loc[1, "first"]
    means = found.set_scores["first"].groupby(groups).mean()
    assert row["score_difference"] == pytest.approx(means[0] - means[1], abs=1e-5)
    assert row["score_fdr"] < 1e-10

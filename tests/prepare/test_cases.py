"""Each difficult input is prepared as tests/fixtures/cases/README.md says."""

import numpy as np
from scipy.stats import ttest_ind

from builders import case, prepared
from kvote.prepare.survey import survey


def facts(name):
    return survey(case(name), "auto")


def test_missing_values_are_reported_and_empty_genes_dropped():
    found = facts("missing_values")
    assert (found["n_missing"], found["n_imputed"]) == (94, 94 - 20 - 24)
    assert found["dropped_missing"] == ["G059", "G060"]


def test_infinite_values_count_as_missing():
    assert facts("inf_values")["n_imputed"] == 12
    assert np.isfinite(prepared(case("inf_values")).layer.prepared.values).all()


def test_repeats_are_averaged_but_blanks_and_dates_are_not():
    dataset = case("duplicate_genes")
    cleaned = prepared(dataset, sample_scaling="none").layer.cleaned
    genes = cleaned.genes.tolist()
    assert [genes.count(gene) for gene in ("G001", "G016", "", "1-Mar")] == [1, 1, 2, 2]
    expected = dataset.expression["G001"].mean(axis=1)[cleaned.samples]
    np.testing.assert_allclose(cleaned.values[:, genes.index("G001")], expected, rtol=1e-6)
    assert "1-Mar" in " ".join(facts("duplicate_genes")["notes"])


def test_constant_genes_are_dropped_despite_rounding():
    assert len(facts("constant_genes")["dropped_constant"]) == 10


def test_identical_samples_are_named_and_kept():
    assert facts("identical_samples")["identical_samples"] == [
        ["S03", "S08"],
        ["S04", "S05", "S06"],
    ]
    assert len(prepared(case("identical_samples")).layer.prepared.samples) == 24


def test_counts_lose_their_depth():
    done = prepared(case("raw_counts_library_size"))
    depth = done.samples.quality.set_index("sample")["depth"][done.layer.cleaned.samples]
    assert done.layer.recipe.scale == "counts"
    assert depth.max() / depth.min() > 80
    leading = np.linalg.svd(done.layer.prepared.values)[0][:, 0]
    assert abs(np.corrcoef(leading, np.log(depth))[0, 1]) < 0.5


def test_negative_intensities_are_floored_and_logged():
    found = facts("unlogged_negatives")
    assert found["scale"] == "intensity"
    assert found["n_floored"] == (case("unlogged_negatives").expression < 0).sum().sum()
    assert "floored" in found["steps"][0]


def test_a_failed_array_is_flagged_and_teaches_the_preparation_nothing():
    dataset = case("outlier_sample")
    done = prepared(dataset)
    assert done.samples.quality.query("outlier")["sample"].tolist() == ["S25"]
    kept = dataset.expression.drop("S25")[done.layer.recipe.genes]
    np.testing.assert_allclose(done.layer.recipe.means, kept.mean())


def test_a_named_batch_is_removed():
    dataset = case("batch_effect")
    cleaned = prepared(dataset, facts={"batch": "BATCH"}).layer.cleaned
    first = dataset.samples.loc[cleaned.samples, "batch"].to_numpy() == "1"
    assert ttest_ind(cleaned.values[first], cleaned.values[~first]).pvalue.min() > 0.05

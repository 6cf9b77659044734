import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_ind

import kvote
from builders import oracle, planted, prepared
from kvote.model.fitted import load_model
from kvote.prepare.scale import guess_scale
from places import DATA

RNG = np.random.default_rng(0)
LOGS = RNG.normal(6, 2.5, 800) + RNG.normal(0, 1, (30, 800))
COUNTS = RNG.poisson(2 ** (LOGS - 2)).astype(float)
SPARSE = RNG.poisson(2 ** (LOGS - 10)).astype(float)
SCALES = {
    "rma": (LOGS + 4, "log"),
    "log ratios": (LOGS - LOGS.mean(axis=0), "log"),
    "z-scores with a long tail": (RNG.standard_t(2, (30, 800)), "log"),
    "log proteomics": (LOGS + 22, "log"),
    "log of counts": (np.log2(COUNTS + 1), "log"),
    "log of sparse counts": (np.log1p(SPARSE * 1.37), "log"),
    "methylation": (RNG.beta(0.5, 0.5, (30, 800)), "beta"),
    "some of the cell types": (SPARSE[:, :20] / (3 * SPARSE.max()), "fraction"),
    "counts": (COUNTS, "counts"),
    "sparse counts": (SPARSE, "counts"),
    "filtered counts": (COUNTS[:, COUNTS.min(axis=0) > 2], "counts"),
    "estimated counts": (COUNTS + 0.37 * (RNG.random(COUNTS.shape) < 0.3), "counts"),
    "tpm": (COUNTS / COUNTS.sum(axis=1, keepdims=True) * 1e6, "intensity"),
    "intensities": (2**LOGS, "intensity"),
    "whole intensities with a floor": (np.rint(2**LOGS).clip(20), "intensity"),
    "background subtracted": (2**LOGS + RNG.normal(0, 150, LOGS.shape), "intensity"),
    "ratios": (2 ** RNG.normal(0, 0.8, (30, 800)), "ratio"),
}


def bundled(name):
    return kvote.read_dataset(DATA / name / "expression.tsv.gz", DATA / name / "samples.tsv")


@pytest.mark.parametrize("kind", SCALES)
def test_scale_is_recognised(kind):
    assert guess_scale(SCALES[kind][0]) == SCALES[kind][1]


def test_logs_are_not_logged_again_unless_the_user_says_so():
    frame = pd.DataFrame(LOGS + 4)
    same = prepared(frame, sample_scaling="none").layer.cleaned
    expected = frame.rename(index=str, columns=str).loc[same.samples, same.genes]
    np.testing.assert_allclose(same.values, expected, rtol=1e-6)
    told = prepared(
        frame,
        facts={"scale": "intensity"},
        sample_scaling="none",
        offset=1,
        floor=5,
        normalise_depth=False,
    )
    expected = np.log2(expected[told.layer.cleaned.genes].clip(5) + 1)
    np.testing.assert_allclose(told.layer.cleaned.values, expected, rtol=1e-6)


@given(st.integers(0, 10**6), st.booleans())
def test_order_follows_the_values_not_ids_or_positions(seed, quantile_normalised):
    frame = planted([6, 5], genes=25, seed=seed)[0]
    frame = frame.rank(axis=1) + 0.5 if quantile_normalised else frame
    other = frame.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    other = other.set_axis([f"x{i}" for i in range(11)]).set_axis(list(range(25)), axis=1)
    np.testing.assert_array_equal(
        prepared(frame).layer.prepared.values, prepared(other).layer.prepared.values
    )


@pytest.mark.parametrize("kind", ["rma", "counts", "background subtracted", "ratios"])
def test_a_saved_recipe_repeats_the_preparation_one_sample_at_a_time(kind, tmp_path):
    frame = pd.DataFrame(SCALES[kind][0]).rename(index=str, columns=str)
    frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.02)
    done = prepared(frame, genes={"most_variable": 100})
    found = kvote.discover(frame, genes={"most_variable": 100}, null_replicates=0)
    found.model.save(tmp_path / "model.json")
    recipe = load_model(tmp_path / "model.json").recipe
    frame = frame.iloc[:, ::-1]
    for sample, expected in zip(
        done.layer.prepared.samples[:5], done.layer.prepared.values, strict=False
    ):
        found = recipe.apply(frame.loc[[sample]].to_numpy(), frame.columns.to_numpy(dtype=str))[0]
        np.testing.assert_allclose(found[~np.isnan(found)], expected[~np.isnan(found)], atol=1e-9)
        assert np.isnan(found).sum() == frame.loc[sample, done.layer.prepared.genes].isna().sum()


def test_signal_to_noise_chooses_the_reference_genes():
    done = prepared(bundled("cns"), "bolshakova2006", {"class": "class"})
    assert set(done.layer.prepared.genes) == set(oracle("cns_signal_to_noise_top10.tsv").index)


def test_the_t_test_chooses_what_scipy_does_and_raza_scaling_is_as_stated():
    dataset = bundled("colon")
    values, tumour = dataset.expression, dataset.samples["class"] == "tumour"
    done = prepared(dataset, "raza2014_ttest", {"class": "class"})
    chosen = values.loc[:, ttest_ind(values[tumour], values[~tumour]).pvalue < 0.05]
    assert set(done.layer.prepared.genes) == set(chosen)
    assert len(done.layer.prepared.genes) == 389
    robust = (chosen - chosen.median()) / (chosen.quantile(0.75) - chosen.quantile(0.25))
    assert done.layer.provenance.facts["sd_after"] == pytest.approx(robust.stack().std())
    unit = (robust - robust.min()) / (robust.max() - robust.min())
    expected = unit.loc[done.layer.prepared.samples, done.layer.prepared.genes]
    np.testing.assert_allclose(done.layer.prepared.values, expected, atol=1e-12)


@pytest.mark.parametrize(
    ("facts", "why"), [({}, "no known classes"), ({"class": "class"}, "are 5")]
)
def test_a_step_that_the_classes_cannot_support_is_skipped_with_a_note(facts, why):
    provenance = prepared(bundled("cns"), "raza2014_ttest", facts).layer.provenance
    assert why in provenance.warnings[0]
    assert (provenance.facts["supervised"], provenance.facts["n_genes"]) == (False, 5597)


def test_a_small_real_class_is_not_an_outlier():
    quality = prepared(bundled("cns")).samples.quality
    assert not quality[quality["sample"].str.startswith("Ncer")]["outlier"].any()


@pytest.mark.parametrize("blank", [np.nan, 0])
def test_an_empty_sample_is_set_aside_by_every_protocol(blank):
    frame = pd.DataFrame(COUNTS)
    frame.iloc[3] = blank
    for protocol in ("discover", "raza2014"):
        assert prepared(frame, protocol).samples.quality.query("outlier")["sample"].tolist() == [
            "3"
        ]


def test_subset_matches_any_case_and_names_a_value_that_is_absent():
    dataset = bundled("leukaemia")
    assert len(prepared(dataset, "raza2014", subset={"Split": "TRAIN"}).samples.quality) == 38
    with pytest.raises(kvote.InputError, match=r"'tran'.*train, test"):
        prepared(dataset, subset={"split": "tran"})


@pytest.mark.parametrize(
    ("values", "message"), [(LOGS[:3], "too few samples"), (np.ones((9, 30)), "no gene is usable")]
)
def test_nothing_to_cluster(values, message):
    with pytest.raises(kvote.InputError, match=message):
        prepared(pd.DataFrame(values))


def test_one_dominant_gene_does_not_set_the_depth():
    counts = np.tile(COUNTS[:1], (10, 1))
    counts[::2, 0] = counts[0].sum()
    counts[:, 1:] += np.eye(10, 799)
    cleaned = prepared(
        pd.DataFrame(counts), sample_scaling="none", constant_genes="keep", outliers=False
    ).layer.cleaned
    assert np.median(np.ptp(cleaned.values, axis=0)) < 0.02  # by total counts it would be near 1

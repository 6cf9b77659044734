"""Each assay is recognised, and prepared as its field does."""

import numpy as np
import pandas as pd
import pytest

import kvote
from builders import prepared
from kvote.model.fitted import load_model
from kvote.prepare.survey import survey
from places import CASES
from studies import counts, log_means, nearly_always, same, study

REPORTED = CASES.with_name("reported")
RNG = np.random.default_rng(0)
MEANS, GROUPS = log_means(RNG, [12, 12], 400, changed=0.1)
LOGS = MEANS + RNG.normal(0, 0.4, MEANS.shape)
COUNTS = counts(RNG, MEANS)
BETAS = 1 / (1 + np.exp(5 - LOGS))
PROTEINS = np.where(LOGS < 2.5, np.nan, LOGS + 20)
CYCLES = np.where(RNG.random((24, 40)) < 0.03, 999, 31 - LOGS[:, :40])
FOLD = "log2 fold change"
ASSAYS = {
    "betas": (BETAS, "methylation betas", "beta"),
    "percentages": (100 * BETAS, "methylation betas", "beta"),
    "cycles": (CYCLES, "Ct values", "cycles"),
    "z-scores": (((LOGS - LOGS.mean(0)) / LOGS.std(0)).round(3), "z-scores", "z-score"),
    "noise of deviation 1": (RNG.normal(size=(300, 200)), "logged values", FOLD),
    "proteins": (PROTEINS, "logged proteomics intensities", FOLD),
    "whole proteins": (np.nan_to_num(2**PROTEINS).round(), "proteomics intensities", FOLD),
    "log2 counts": (np.log2(COUNTS + 1).round(2), "logged counts", FOLD),
    "natural logs": (np.log(COUNTS + 0.5), "logged counts", FOLD),
    "log cpm": (np.log2(COUNTS / COUNTS.mean(1, keepdims=True) * 50 + 1), "logged values", FOLD),
    "rounded logs": (np.log2(COUNTS + 1).round(), "logged values", FOLD),
    "coded counts": (np.where(RNG.random(LOGS.shape) < 0.02, -1, COUNTS), "counts", FOLD),
}


def reported(name):
    return kvote.read_dataset(next((REPORTED / name).glob("matrix*")))


def recovers(values, groups):
    return same(groups, kvote.discover(study(values)).labels)


@pytest.mark.parametrize("kind", ASSAYS)
def test_the_assay_is_named_and_a_saved_model_repeats_it_for_one_sample(kind, tmp_path):
    values, name, unit = ASSAYS[kind]
    dataset = study(values)
    found = kvote.discover(dataset, null_replicates=0)
    assert (found.preparation["assay"], found.preparation["difference_unit"]) == (name, unit)
    assert found.markers["log2_fold_change"].notna().all() == (unit in (FOLD, "cycles"))
    assert "`" not in "".join(found.preparation["steps"])
    found.model.save(tmp_path / "model.json")
    recipe, done = load_model(tmp_path / "model.json").recipe, prepared(dataset).layer.prepared
    for sample, expected in zip(done.samples[:4], done.values, strict=False):
        one = dataset.expression.loc[[sample]].iloc[:, ::-1]
        (again,) = recipe.apply(one.to_numpy(), one.columns.to_numpy(dtype=str))
        assert np.isnan(again).mean() < 0.15
        np.testing.assert_allclose(again[~np.isnan(again)], expected[~np.isnan(again)], atol=1e-9)


@pytest.mark.parametrize(
    ("name", "assay", "codes"),
    [
        ("one-negative-stops-the-log", "ratios", []),
        ("log-matrix-zero-for-missing", "logged proteomics intensities", [0]),
        ("qpcr-999-for-failed", "Ct values", [999]),
    ],
)
def test_reported_values(name, assay, codes):
    found = kvote.discover(reported(name))
    truth = pd.read_csv(REPORTED / name / "truth.tsv", sep="\t", index_col=0)["group"]
    assert (found.preparation["assay"], found.preparation["missing_codes"]) == (assay, codes)
    assert found.k == 3
    assert same(truth[found.labels.index], found.labels)


def test_samples_on_another_scale_stop_the_run_and_are_named():
    dataset = reported("some-samples-logged")
    names = ", ".join(f"P{it:02}" for it in range(1, 13))
    with pytest.raises(kvote.InputError, match=rf"12 samples look logged \({names}\)"):
        prepared(dataset)
    assert names in survey(dataset, "auto")["steps"][0]


def test_a_dim_sample_is_not_on_another_scale():
    values = 2**LOGS
    values[0] /= 100
    assert not prepared(study(values)).samples.quality["outlier"].any()


def test_betas_stay_betas_and_a_global_shift_is_a_group():
    groups = np.arange(30) % 2
    betas = RNG.uniform(0.1, 0.6, 300) + 0.2 * groups[:, None] + RNG.normal(0, 0.03, (30, 300))
    found = kvote.discover(study(betas.clip(0, 1)))
    assert same(groups, found.labels)
    assert found.genes["difference"].abs().mean() == pytest.approx(0.2, abs=0.005)


def test_fewer_cycles_are_more_transcript_unless_the_user_says_log():
    dataset = study(31 - LOGS[:, :40])
    for scale, sign in (("ct", -1), ("log", 1)):
        cleaned = prepared(dataset, facts={"scale": scale}, sample_scaling="none").layer.cleaned
        given = dataset.expression.loc[cleaned.samples, cleaned.genes]
        np.testing.assert_allclose(cleaned.values, sign * given, rtol=1e-6)


@pytest.mark.parametrize(("hint", "genes", "scale"), [("ct", 400, "ct"), ("proteomics", 40, "log")])
def test_the_headers_settle_cycles_against_proteins(hint, genes, scale):
    dataset = study(LOGS[:, :genes] + 20)
    dataset.source["assay"] = hint
    assert prepared(dataset).layer.recipe.scale == scale


def test_logged_counts_are_prepared_as_the_counts_would_be():
    done = [prepared(study(it)) for it in (COUNTS, np.log2(COUNTS + 1))]
    amounts = [
        pd.DataFrame(
            it.layer.unlogged(slice(None)), it.layer.cleaned.samples, it.layer.cleaned.genes
        )
        for it in done
    ]
    pd.testing.assert_frame_equal(*amounts, check_like=True, atol=1e-3)
    np.testing.assert_allclose(done[1].samples.quality["depth"], COUNTS.sum(axis=1))
    shares = amounts[0] / study(COUNTS).expression.loc[amounts[0].index, amounts[0].columns]
    assert (shares[shares > 0.01].dropna(axis=1).replace(np.inf, np.nan).std(axis=1) < 1e-3).all()


def test_codes_can_be_given_or_refused():
    dataset = study(CYCLES)
    assert prepared(dataset, missing_codes=[]).layer.provenance.facts["n_imputed"] == 0
    assert prepared(dataset, missing_codes=999).layer.provenance.facts["n_coded"] == np.sum(
        CYCLES == 999
    )


@pytest.mark.parametrize(("code", "share"), [(-999, 0.002), (0, 0.02), (9999, 0.1), (-1, 0.01)])
def test_coded_missing(code, share):
    def is_right(rng):
        means, groups = log_means(rng, [10, 10])
        values = means + 8 + rng.normal(0, 0.4, means.shape)
        return recovers(np.where(rng.random(means.shape) < share, code, values), groups)

    assert nearly_always(is_right)


@pytest.mark.parametrize(("n", "share", "factor"), [(50, 0.25, 1), (30, 0.02, 1), (40, 1, 0.7)])
def test_depth_and_contrast_invent_no_other_groups(n, share, factor):
    def is_right(rng):
        other, means = np.arange(n)[:, None] % 2, log_means(rng, [n])[0]
        if factor == 1:
            values = np.log2(counts(rng, means + other * np.log2(share), depth=0.15) + 1)
        else:
            values = 8 + (means + rng.normal(0, 0.4, means.shape) - 5) * factor**other
        found = kvote.discover(study(values))
        return found.k == 1 or (share < 0.1 and same(other[:, 0], found.labels))

    assert nearly_always(is_right)


@pytest.mark.parametrize(
    ("effects", "loading", "said"),
    [
        (np.resize([2, 0, -2, 0, 0], 12), 1.5, "reflects loading"),
        (np.full(10, 3), 0.2, "biological"),
    ],
)
def test_a_ct_panel_loses_its_loading_but_not_a_shift_in_groups(effects, loading, said):
    def is_right(rng):
        groups, genes = np.arange(30) % 2, len(effects)
        values = rng.uniform(18, 30, genes) + groups[:, None] * effects
        values += rng.normal(0, 0.5, (30, genes)) + rng.normal(0, loading, (30, 1))
        found = kvote.discover(study(values), scale="ct")
        return same(groups, found.labels) and said in "".join(found.preparation["steps"])

    assert nearly_always(is_right)


def test_a_few_unrelated_features_are_not_centred():
    assert prepared(study(RNG.normal(8, 1, (40, 8)))).layer.recipe.sample_scaling == "none"


@pytest.mark.parametrize(
    ("sizes", "genes"), [((15, 15, 15), 8000), ((10, 10), 6000), ((30,), 6000)]
)
def test_z_scores(sizes, genes):
    def is_right(rng):
        means, groups = log_means(rng, sizes, genes, changed=0.03)
        values = np.log2(counts(rng, means, depth=0) + 1)
        values = values[:, values.std(axis=0) > 0]
        return recovers((values - values.mean(axis=0)) / values.std(axis=0, ddof=1), groups)

    assert nearly_always(is_right)


def test_ranking_z_scores_finds_nothing_in_noise():
    noise = RNG.normal(size=(30, 6000))
    assert kvote.discover(study((noise - noise.mean(0)) / noise.std(0))).verdict == "none"


@pytest.mark.parametrize(("sizes", "proteins"), [((12, 12), 400), ((8, 8, 8), 100)])
def test_proteins_present_in_one_group_are_its_markers(sizes, proteins):
    def is_right(rng):
        groups = np.repeat(range(len(sizes)), sizes)
        values = rng.normal(25, 2, 2000) + rng.normal(0, 0.5, (len(groups), 2000))
        values[:, :proteins] -= 3
        values[:, :proteins][groups[:, None] != np.arange(proteins) % len(sizes)] = np.nan
        found = kvote.discover(study(values))
        best = found.markers.query("direction == 'higher' and rank <= 10")["gene"]
        return same(groups, found.labels) and (best.str[1:].astype(int) < proteins).all()

    assert nearly_always(is_right)


def test_missing_can_be_told_not_to_mean_low():
    dataset = study(PROTEINS)
    gaps = dataset.expression.isna().mean()
    for settings in ({"missing": "mean"}, {"max_missing": 0.3}):
        dropped = prepared(dataset, **settings).layer.provenance.facts["dropped_missing"]
        assert dropped == sorted(gaps.index[gaps > 0.3])


def test_every_public_set_is_recognised_and_loses_no_value(benchmark_folder):
    names = {"counts": "counts", "ratio": "ratios", "beta": "methylation betas"}
    for folder in ("benchmark", "modern", "pairs", "homogeneous"):
        folder = benchmark_folder.with_name(folder)
        for row in pd.read_csv(folder / "index.tsv", sep="\t").itertuples():
            label = row.scale.split()[0]
            expected = "logged values" if label == "log" else names.get(label, "intensities")
            expected = "logged proteomics intensities" if row.family == "proteomics" else expected
            done = prepared(kvote.read_dataset(folder / row.name / "expression.tsv.gz"))
            facts = done.layer.provenance.facts
            assert (facts["assay"], facts["n_coded"]) == (expected, 0), row.name
            assert done.samples.quality["outlier"].sum() <= 2 * row.name.startswith("gtex-tissues")

"""Sex, batches, covariates and failed samples are not subtypes."""

import numpy as np
import pandas as pd
import pytest

import kvote
from builders import prepared
from kvote.model.fitted import load_model
from kvote.prepare import samples
from kvote.prepare.sex import sex_roles
from studies import counts, log_means, nearly_always, same, study

SEX_GENES = {
    "human": "XIST RPS4Y1 DDX3Y KDM5D EIF1AY UTY USP9Y TXLNGY ZFY PRKY NLGN4Y TMSB4Y TTTY14",
    "mouse": "Xist Ddx3y Eif2s3y Kdm5d Uty",
    "ensembl": "ENSG00000229807.12 ENSG00000129824.16 ENSG00000067048 ENSG00000012817|KDM5D",
    "mouse ensembl": "ENSMUSG00000086503.3 ENSMUSG00000069045 ENSMUSG00000069049",
    "entrez": "213742 26900 26908 20592 22290",
}


def of_both_sexes(rng, sizes, names, share=0.5):
    means, groups = log_means(rng, sizes, fold=1.5)
    male = rng.random((len(groups), 1)) < share
    means[:, :1] = np.where(male, 2, 12)
    means[:, 1 : len(names)] = np.where(male, np.linspace(11, 6, len(names) - 1), -2)
    return study(counts(rng, means), names), groups, np.where(male[:, 0], "male", "female")


@pytest.mark.parametrize("sizes", [(40,), (15, 15)])
def test_sex_is_not_a_subtype(sizes):
    def is_right(rng):
        dataset, groups, _ = of_both_sexes(rng, sizes, SEX_GENES["human"].split())
        return same(groups, kvote.discover(dataset).labels)

    assert nearly_always(is_right)


@pytest.mark.parametrize("share", [0, 0.5, 1])
@pytest.mark.parametrize("ids", SEX_GENES)
def test_sex_genes_are_left_out_and_tell_the_sex(ids, share):
    names = SEX_GENES[ids].split()
    dataset, _, sexes = of_both_sexes(np.random.default_rng(0), [20], names, share)
    done = prepared(dataset, genes="all")
    assert done.layer.provenance.facts["sex_genes"] == sorted(
        set(names) & set(done.layer.cleaned.genes)
    )
    assert not set(names) & set(done.layer.prepared.genes)
    assert done.samples.quality["sex"].tolist() == sexes.tolist()


def test_sex_genes_can_be_kept_or_listed():
    dataset = of_both_sexes(np.random.default_rng(0), [20], ["XIST", "UTY"])[0]
    for settings in ({"sex_genes": "keep"}, {"genes": ["xist", "G5"]}):
        assert "XIST" in prepared(dataset, **settings).layer.prepared.genes


def test_row_numbers_are_not_entrez_ids_and_a_chromosome_column_counts():
    assert not any(sex_roles(pd.DataFrame({"symbol": ""}, list(map(str, range(9000)))), False))
    genes = pd.DataFrame({"symbol": "", "Chr": ["chrY;chrY", "X", "chrX;chrY", "7"]}, list("abcd"))
    assert sex_roles(genes, False).tolist() == ["other", "", "", ""]
    assert sex_roles(genes, True).tolist() == ["other", "other", "", ""]


@pytest.mark.parametrize(("n", "each", "shift"), [(24, 2, 0), (40, 2, 2), (12, 4, 2), (24, 12, 2)])
def test_removing_batches_from_noise_leaves_noise(n, each, shift):
    def is_right(rng):
        batch = np.arange(n) // each
        values = rng.normal(8, 1, (n, 1000)) + rng.normal(0, shift, (n, 1000))[batch]
        return kvote.discover(study(values, batch=batch), batch="batch").verdict == "none"

    assert nearly_always(is_right)


@pytest.mark.parametrize("batch", [np.arange(40) % 20, np.repeat([0, 1, 0, 1], [16, 4, 4, 16])])
def test_groups_survive_whole_in_pairs_and_in_batches_that_hold_them_unevenly(batch):
    def is_right(rng):
        means, groups = log_means(rng, [20, 20], fold=3)
        values = counts(rng, means + rng.normal(0, 0.7, means.shape)[batch])
        found = kvote.discover(study(values, batch=batch), batch="batch")
        return same(groups, found.labels) and found.levels.nunique().max() == 2

    assert nearly_always(is_right)


def test_a_batch_shift_along_a_real_axis_is_still_removed():
    rng, batch = np.random.default_rng(0), np.arange(60) % 2
    decay = rng.normal(size=60) + 4 * batch
    values = rng.normal(8, 1, (60, 500)) + np.outer(decay, rng.normal(size=500))
    done = prepared(study(values, batch=batch), facts={"batch": "batch"}).layer.prepared
    leading = np.linalg.svd(done.values)[0][:, 0]
    assert abs(np.corrcoef(leading, [int(it[1:]) % 2 for it in done.samples])[0, 1]) < 0.1


@pytest.fixture(scope="module")
def confounded():
    rng = np.random.default_rng(0)
    means, groups = log_means(rng, [30, 30], 600, changed=0.1, modules=0)
    purity, plate = rng.random(60).round(2), rng.permutation(60) % 7
    means += np.outer(purity, rng.normal(0, 4, 600)) + rng.normal(0, 1.5, (7, 600))[plate]
    return study(means + rng.normal(0, 0.4, means.shape), Purity=purity, plate=plate), groups


@pytest.mark.parametrize(
    "design",
    [
        {"adjust": ["purity", "plate"]},
        {"batch": "plate", "adjust": "purity"},
        {"batch": "purity", "adjust": "plate"},
    ],
)
def test_numbers_and_categories_are_removed_together_and_from_new_samples(
    design, confounded, tmp_path
):
    dataset, groups = confounded
    found = kvote.discover(dataset, **design)
    assert same(groups, found.labels)
    steps = "".join(found.preparation["steps"])
    assert "Purity (as a linear covariate)" in steps
    assert "plate (7 groups)" in steps
    found.model.save(tmp_path / "model.json")
    recipe, done = load_model(tmp_path / "model.json").recipe, prepared(dataset, facts=design)
    raw, sheet = (
        it.loc[done.layer.prepared.samples[:1]] for it in (dataset.expression, dataset.samples)
    )
    again = recipe.apply(
        raw.to_numpy(), raw.columns.to_numpy(str), sheet["plate"].to_numpy(str), sheet
    )
    np.testing.assert_allclose(again, done.layer.prepared.values[:1], atol=1e-9)
    assert (kvote.classify(found.model, dataset)["cluster"].to_numpy() == found.labels).all()


def test_covariates_that_are_absent_or_too_many_are_refused(confounded):
    with pytest.raises(kvote.InputError, match=r"`adjust`.*'purty'"):
        kvote.discover(confounded[0], adjust="purty")
    small = study(np.random.default_rng(0).normal(8, 1, (4, 50)), a=[*"xxyy"], b=[*"xyxy"])
    with pytest.raises(kvote.InputError, match="nothing to cluster"):
        kvote.discover(small, adjust=["a", "b"])


@pytest.mark.parametrize("sizes", [(6, 2), (3, 2), (20, 2)])
def test_two_samples_that_agree_are_a_group(sizes):
    def is_right(rng):
        means, groups = log_means(rng, sizes, changed=0.1, modules=0.1)
        found = kvote.discover(study(counts(rng, means, dispersion=0.15)))
        return not found.outliers and same(groups, found.partitions[found.best_k])

    assert nearly_always(is_right)


@pytest.mark.parametrize("are_ratios", [False, True])
def test_two_failed_arrays_do_not_agree(are_ratios):
    rng = np.random.default_rng(0)
    values = log_means(rng, [15, 15])[0] + rng.normal(0, 0.5, (30, 2000))
    values -= values.mean(axis=0) * are_ratios
    values[:2] = rng.normal(values.mean(), values.std(), (2, 2000))
    assert prepared(study(values)).samples.quality.query("outlier")["sample"].tolist() == [
        "S0",
        "S1",
    ]


def test_a_large_cohort_loses_its_failed_sample_and_keeps_a_small_group():
    rng = np.random.default_rng(0)
    values = rng.normal(8, 2, 100) + rng.normal(0, 0.3, (samples.ALL_PAIRS + 500, 100))
    values[0] = rng.normal(8, 2, 100)
    values[1:4] += rng.normal(0, 2, 100)
    assert prepared(study(values)).samples.quality.query("outlier")["sample"].tolist() == ["S0"]

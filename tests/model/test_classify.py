import numpy as np
import pandas as pd
import pytest

import kvote
from builders import case, planted
from places import ROOT


@pytest.fixture(scope="module", params=["log", "counts"])
def study(request):
    """Three groups to train on, new samples of those, and new samples of a fourth."""
    values, groups = planted([30, 26, 22, 6], genes=300)
    if request.param == "counts":
        rng = np.random.default_rng(0)
        values[:] = rng.poisson(2 ** (values - 3) * rng.uniform(1, 30, (len(values), 1)))
    training = (np.arange(len(values)) % 3 > 0) & (groups < 3)
    found = kvote.discover(values[training], null_replicates=0, genes={"most_variable": 250})
    expected = (groups[~training] + 1).astype(object).replace(4, "unassigned")
    return found, values[~training], expected.tolist()


def test_new_samples_join_their_group_and_strangers_none(study, tmp_path):
    found, new, expected = study
    found.model.save(tmp_path / "model.json")
    answer = kvote.classify(tmp_path / "model.json", new)
    assert answer["cluster"].tolist() == expected
    assert list(answer)[:3] == ["sample", "cluster", "confidence"]
    pd.testing.assert_frame_equal(answer, kvote.classify(found.model, new))


def test_a_sample_gets_the_same_answer_alone(study):
    found, new, _ = study
    alone = pd.concat(kvote.classify(found.model, new.iloc[[i]]) for i in range(len(new)))
    pd.testing.assert_frame_equal(alone.reset_index(drop=True), kvote.classify(found.model, new))


def test_genes_match_by_id_and_some_may_be_absent(study):
    found, new, expected = study
    fewer = new.sample(frac=0.7, axis=1, random_state=0).assign(unknown=1e6)
    assert kvote.classify(found.model, fewer)["cluster"].tolist() == expected
    with pytest.raises(kvote.InputError, match="too few genes in common"):
        kvote.classify(found.model, new.iloc[:, :60])


def test_an_empty_sample_or_one_on_another_scale_is_unassigned(study):
    found, new, _ = study
    rescaled = 2 ** new.iloc[0] if found.model.recipe.scale == "log" else np.log2(new.iloc[0] + 1)
    answer = kvote.classify(found.model, pd.DataFrame([rescaled, rescaled * np.nan], ["a", "b"]))
    assert answer["cluster"].tolist() == ["unassigned"] * 2
    assert "scale" in answer["note"][0]


def test_a_known_batch_is_removed_from_new_samples():
    found = kvote.discover(case("batch_effect"), batch="batch", null_replicates=0)
    answer = kvote.classify(found.model, case("batch_effect"))
    assert answer["cluster"].tolist() == found.labels.tolist()


def test_a_small_unlogged_panel_classifies_its_own_samples():
    values = 2 ** (planted([20, 20], genes=30, shift=2)[0] / 2 - 0.5)
    found = kvote.discover(values, null_replicates=0)
    assert found.model.recipe.scale == "intensity"
    assert (values.max(axis=1) < 50).any()
    assert kvote.classify(found.model, values)["cluster"].tolist() == list(found.labels)


@pytest.mark.parametrize("corner", ["sample", ""])
def test_the_models_genes_settle_the_orientation(study, tmp_path, corner):
    found, new, expected = study
    new[:1].to_csv(tmp_path / "one.csv", index_label=corner)
    assert kvote.classify(found.model, tmp_path / "one.csv")["cluster"].tolist() == expected[:1]


def test_a_missing_batch_is_noted():
    found = kvote.discover(case("batch_effect"), batch="batch", null_replicates=0)
    notes = kvote.classify(found.model, case("batch_effect").expression)["note"]
    assert notes.str.contains("no batch was removed").all()


def test_ensembl_ids_match_without_their_versions():
    folder = ROOT / "tests/fixtures/reported/classify-ensembl-versions"
    found, truth = (
        kvote.discover(folder / "train.tsv"),
        pd.read_csv(folder / "truth.tsv", sep="\t", index_col=0)["group"],
    )
    calls = kvote.classify(found.model, folder / "new.tsv").set_index("sample")["cluster"]
    assert calls.map(truth.groupby(found.labels).first()).tolist() == truth[calls.index].tolist()


def test_genes_match_through_symbols_on_either_side():
    values, groups = planted([20, 12])
    probes = kvote.Dataset.from_frame(values.add_suffix("_at"))
    probes.genes["symbol"] = values.columns.str.upper()
    for training, new in ((probes, values), (values, probes)):
        model = kvote.discover(training, k=2, null_replicates=0).model
        assert kvote.classify(model, new)["cluster"].tolist() == list(groups + 1)


@pytest.mark.parametrize(
    ("algorithm", "metric"),
    [("pam", "manhattan"), ("hierarchical-average", "spearman"), ("nmf", "euclidean")],
)
def test_other_methods_classify_their_own_samples(algorithm, metric, tmp_path):
    values = planted([14, 10, 8], genes=100)[0]
    found = kvote.discover(
        values,
        k=3,
        algorithms=[algorithm],
        metric=metric,
        indices=["silhouette"],
        null_replicates=0,
    )
    found.model.save(tmp_path / "model.json")
    assert kvote.classify(tmp_path / "model.json", values)["cluster"].tolist() == list(found.labels)


def test_every_level_classifies_though_its_genes_were_not_prepared():
    values, groups = planted([48, 40], genes=600, shift=4)
    inner = (groups == 0) & (np.arange(88) % 4 < 2)
    values.loc[inner, values.columns[2:200:3]] += 2.2
    found = kvote.discover(values[::2], genes={"most_variable": 300})
    assert list(found.levels) == [2, 3]
    for k in found.levels:
        calls = kvote.classify(found.model, values, level=k)["cluster"]
        assert calls.tolist() == list(found.levels[k].repeat(2))
    with pytest.raises(kvote.InputError, match="Choose from: 2, 3"):
        kvote.classify(found.model, values, level=4)

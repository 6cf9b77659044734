import json

import numpy as np
import pandas as pd
import pytest

import kvote
from builders import case, planted
from places import ROOT

RELEASED = ROOT / "tests/fixtures/released"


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


def test_a_model_of_format_1_still_opens():
    answer = kvote.classify(RELEASED / "model-1.json", case("clean"))
    assert answer["cluster"].value_counts().to_dict() == {1: 10, 2: 8, 3: 6}


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 3}, "later kvote"), ({"centroids": [[1]]}, "not a whole")],
)
def test_a_model_that_cannot_be_used_says_why(tmp_path, change, message):
    saved = json.loads((RELEASED / "model-1.json").read_text())
    (tmp_path / "model.json").write_text(json.dumps(saved | change))
    with pytest.raises(kvote.InputError, match=message):
        kvote.classify(tmp_path / "model.json", case("clean"))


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

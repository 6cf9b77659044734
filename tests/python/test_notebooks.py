"""kvote as it is used from a notebook."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn.utils.estimator_checks import parametrize_with_checks

import kvote
from builders import case, planted

VALUES, GROUPS = planted([12, 10, 8], genes=80)
SHEET = GROUPS.map("type {}".format).to_frame("kind")


def as_anndata():
    return pytest.importorskip("anndata").AnnData(csr_matrix(VALUES), SHEET)


@pytest.mark.parametrize(
    "call",
    [
        lambda **keys: kvote.discover(VALUES, samples=SHEET[::-1], **keys),
        lambda **keys: kvote.discover(VALUES.to_numpy(), samples=SHEET, **keys),
        lambda **keys: kvote.discover(as_anndata(), **keys),
    ],
    ids=["frame", "array", "anndata"],
)
def test_each_kind_of_input_gives_the_same_answer(call):
    found = call(class_="kind", null_replicates=0)
    assert found.labels.to_dict() == (GROUPS + 1).to_dict()
    assert found.splits.set_index("k")["ari"][3] == 1


def test_python_warns_of_a_batch_as_the_workflow_does():
    assert "looks like a batch" in " ".join(kvote.discover(case("batch_effect")).warnings)


def test_a_saved_run_loads_whole_and_overwrites_only_itself(tmp_path):
    found = kvote.discover(VALUES, samples=SHEET, k=3, resamples=5)
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures/mine.png").write_text("mine")
    found.save(tmp_path)
    loaded = kvote.Run.load(tmp_path)
    assert (loaded.summary, loaded.details.keys()) == (found.summary, found.details.keys())
    pd.testing.assert_frame_equal(loaded.levels, found.levels)
    assert kvote.classify(loaded.model, VALUES)["cluster"].tolist() == found.labels.tolist()

    kvote.discover(VALUES, k=2, resamples=0, save_model=False).save(tmp_path)
    assert not [*tmp_path.glob("model.json"), *tmp_path.glob("resampling/*/*")]
    assert (tmp_path / "figures/mine.png").read_text() == "mine"
    (tmp_path / "model.json").write_text("mine")
    with pytest.raises(kvote.InputError, match=r"model\.json would be overwritten"):
        found.save(tmp_path)
    assert (tmp_path / "model.json").read_text() == "mine"


def test_the_estimator_fits_and_predicts():
    estimator = kvote.KVote().fit(VALUES[::2])
    assert estimator.n_clusters_ == 3
    np.testing.assert_array_equal(estimator.labels_, GROUPS[::2])
    np.testing.assert_array_equal(estimator.predict(VALUES[1::2]), GROUPS[1::2])


@pytest.mark.slow
@parametrize_with_checks([kvote.KVote()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)

"""The rest of a study: outside labels, any k, endpoints, signatures, merged cohorts and AnnData."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.survfunc import survdiff

import kvote
from builders import planted, write_matrix
from cohorts import elsewhere
from kvote.explain.cox import concordance
from studies import same

VALUES, GROUPS = planted([40, 30, 20], shift=2)
RNG = np.random.default_rng(0)
SHEET = pd.DataFrame(
    {
        "type": GROUPS.map({0: "Big", 1: "Middle", 2: "Small"}),
        "side": RNG.choice(["left", "right"], 90),
        "os_months": RNG.exponential(40 / 3.0**GROUPS).round(1) + 0.1,
        "dead": RNG.integers(0, 4, 90).clip(0, 1),
        "t": RNG.exponential(9, 90),
        "relapse": 1,
    }
)
OS = {"time": "os_months", "event": "dead"}


@pytest.mark.parametrize("labels", ["type", SHEET["type"][::-1], SHEET["type"].tolist()])
def test_outside_labels_get_a_whole_study(labels, tmp_path):
    found = kvote.describe(VALUES, labels, samples=SHEET, survival=OS)
    assert (found.k, found.verdict) == (3, "distinct")
    assert found.assignments["name"].tolist() == SHEET["type"].tolist()
    assert kvote.classify(found.model, VALUES)["name"].tolist() == SHEET["type"].tolist()
    assert found.cox["name"].tolist() == ["Middle", "Small"]
    if isinstance(labels, str):
        found.save(tmp_path)
        assert "3 groups, as labelled" in (tmp_path / "report.html").read_text()
        assert kvote.Run.load(tmp_path).labels.equals(found.labels)


def test_arbitrary_labels_have_no_gap_and_unlabelled_samples_are_left_out():
    found = kvote.describe(VALUES, SHEET["side"][:70])
    assert (found.k, found.verdict, len(found.labels)) == (2, "continuous", 70)


@pytest.mark.parametrize(
    ("labels", "message"),
    [([1, 2], "each of the 90"), (["a"] * 90, "from 2 to"), (pd.Series([1, 2]), "id once")],
)
def test_unusable_labels_say_why(labels, message):
    with pytest.raises(kvote.InputError, match=message):
        kvote.describe(VALUES, labels)


@pytest.mark.parametrize("vote", ["soft", "margin"])
def test_any_k_is_explained_on_request(vote, tmp_path):
    found = kvote.discover(VALUES, samples=SHEET, class_=["type", "side"], vote=vote, resamples=0)
    assert found.class_agreement.query("k == 3")["ari"].round().tolist() == [1, 0]
    for k in 2, 7:
        assert found.at(k).labels.tolist() == found.partitions[k].tolist()
        assert found.at(k).markers["cluster"].nunique() == k
    assert found.at(7).at(3).labels.tolist() == found.labels.tolist()
    found.save(tmp_path)
    assert kvote.Run.load(tmp_path).at(7).labels.tolist() == found.partitions[7].tolist()
    with pytest.raises(kvote.InputError, match="Choose from: 2, 3"):
        found.at(50)


def test_several_endpoints_with_a_reference_and_a_time_to_censor(tmp_path):
    survival = {
        "OS": OS | {"reference": "small", "censor": 30},
        "PFS": {"time": "t", "event": "relapse", "unit": "years", "reference": "Huge"},
    }
    found = kvote.describe(VALUES, "type", samples=SHEET, survival=survival)
    assert found.cox["endpoint"].tolist() == ["OS", "OS", "PFS", "PFS"]
    assert found.cox["name"].tolist() == ["Big", "Middle", "Middle", "Small"]
    assert [tests.unit for tests in found.endpoints] == ["months", "years"]
    assert found.survival.query("endpoint == 'OS'")["time"].max() == 30
    assert any("'Huge' was not used" in warning for warning in found.warnings)
    rows = SHEET[:70]
    times, events = rows["os_months"].clip(upper=30), rows["dead"] * (rows["os_months"] <= 30)
    assert found.pairwise["p_value"][0] == pytest.approx(survdiff(times, events, rows["type"])[1])
    assert found.figure("survival").axes[0].get_ylabel() == "Overall survival"
    assert found.figure("survival-PFS").axes[0].get_xlabel() == "Years"
    found.save(tmp_path)
    assert kvote.Run.load(tmp_path).endpoints == found.endpoints


def test_the_c_index_follows_its_definition():
    rng = np.random.default_rng(0)
    time, event, risk = rng.integers(1, 9, 40), rng.integers(0, 2, 40), rng.integers(0, 4, 40)
    is_first = event[:, None] & ((time[:, None] < time) | ((time[:, None] == time) & (1 - event)))
    expected = ((np.sign(risk[:, None] - risk) + 1) / 2)[is_first == 1].mean()
    found = concordance(pd.DataFrame({"time": time, "event": event}), risk.astype(float))
    assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("is_special", [True, False])
def test_a_signature_is_compared_with_random_lists(is_special):
    rng, risk = np.random.default_rng(0), np.arange(100) % 2
    values = rng.normal(8, 1, 600) + rng.normal(size=(100, 600))
    values[:, :20] += 2 * risk[:, None]
    values[:, 20:] += 2 * np.outer(risk, rng.normal(size=580)) * (not is_special)
    sheet = pd.DataFrame({"time": rng.exponential(4.0**risk), "event": 1})
    survival, listed = {"time": "time", "event": "event"}, list(range(20))
    found = kvote.discover(values, samples=sheet, survival=survival, genes=listed, k=2)
    assert (found.survival_tests.random_lists_as_good < 5) == is_special
    assert any("random gene lists" in warning for warning in found.warnings) != is_special


def test_cohorts_on_different_scales_are_merged(tmp_path):
    first, second = (2 ** VALUES[::2]).round(), elsewhere(VALUES[1::2]).iloc[:, :20:-1]
    paths = [
        write_matrix(tmp_path / name, part)
        for name, part in zip("ab", (first, second), strict=True)
    ]
    SHEET.assign(cohort="own").to_csv(tmp_path / "sheet.csv", index_label="sample")
    for data, sheet in (paths, tmp_path / "sheet.csv"), ([first, second], SHEET):
        found = kvote.discover(data, samples=sheet)
        assert same(GROUPS[found.labels.index], found.labels)
        tests = found.associations.set_index("column")["fdr"]
        assert tests["type"] < 0.001 and tests["cohort"] > 0.5
    with pytest.raises(kvote.InputError, match="several cohorts have the samples"):
        kvote.discover([VALUES, VALUES])
    with pytest.raises(kvote.InputError, match="shares only 0 genes"):
        kvote.discover([first, second.add_prefix("x")])


def test_an_anndatas_layer_is_read_and_the_results_are_written_back(tmp_path):
    adata = pytest.importorskip("anndata").AnnData(VALUES * 0, layers={"logs": VALUES.to_numpy()})
    found = kvote.discover(adata, layer="logs", gene_sets={"any": VALUES.columns[:9]})
    found.named({1: "Big"}).annotate(adata)
    assert adata.obs["kvote_cluster"].astype(int).tolist() == (GROUPS + 1).tolist()
    assert adata.obs["kvote_name"].iloc[0] == "Big"
    assert adata.obsm["kvote_programs"].shape == (90, 2) and "kvote_set_scores" in adata.obsm
    assert adata.varm["kvote_loadings"].shape == (200, 2)
    adata.write_h5ad(tmp_path / "a.h5ad")
    assert kvote.read_dataset(tmp_path / "a.h5ad", layer="logs").expression.equals(VALUES)
    with pytest.raises(kvote.InputError, match="logs"):
        kvote.discover(adata, layer="counts")


@pytest.mark.parametrize("metric", ["pearson", "manhattan"])
def test_a_metric_alone_is_enough(metric):
    assert same(GROUPS, kvote.discover(VALUES, metric=metric).labels)

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cosine

import kvote
from builders import planted, write_matrix
from cohorts import elsewhere, shuffled
from kvote.cli import main
from kvote.model.replication import group_evidence
from kvote.model.signature import Signature
from report.studies import nested
from studies import nearly_always, same


@pytest.fixture(scope="module")
def study():
    values, groups = planted([50, 40, 30], genes=300, shift=2)
    found = kvote.discover(values[::2], k=3, null_replicates=0)
    return found, elsewhere(values[1::2]), groups[1::2] + 1


def test_planted_groups_replicate_on_another_platform(study):
    found, cohort, groups = study
    result = kvote.validate(found.named({2: "Basal"}).model, cohort)
    assert (result.replicated, result.verdict) == (True, "distinct")
    assert result.assignments["cluster"].tolist() == groups.tolist()
    assert result.groups["name"].tolist() == ["", "Basal", ""]
    assert result.groups["samples"].tolist() == [25, 20, 15]
    assert (result.groups[["in_group_proportion", "marker_agreement"]] > 0.8).all(axis=None)


def test_shuffled_genes_do_not_validate(study):
    found, cohort, _ = study
    result = kvote.validate(found.model, shuffled(cohort))
    assert (result.replicated, result.verdict) == (False, "absent")
    assert (result.assignments["cluster"] == "unassigned").mean() >= 0.9


def test_a_cohort_of_one_group_validates_nothing(study):
    found, cohort, groups = study
    assert not kvote.validate(found.model, cohort[groups == 2]).groups["replicated"].any()


@pytest.mark.parametrize("shape", ["normal", "uniform"])
def test_a_cut_gradient_recurs_but_is_not_distinct(shape):
    rng = np.random.default_rng(0)
    loadings, baseline = rng.normal(size=200), rng.normal(8, 1.5, 200)

    def cohort():
        places = getattr(rng, shape)(size=(80, 1))
        return pd.DataFrame(
            baseline + places / places.std() * loadings + rng.normal(size=(80, 200))
        )

    model = kvote.discover(cohort(), k=2, null_replicates=0).model
    results = [kvote.validate(model, elsewhere(cohort(), seed)) for seed in range(10)]
    assert [it.verdict for it in results].count("overlapping") >= 9
    assert min(it.groups["marker_agreement"].min() for it in results) > 0.8


def test_a_cohort_in_the_settings_gets_its_tables(study, tmp_path):
    _, cohort, groups = study
    time = np.random.default_rng(0).exponential(4.0**groups)
    sheet = pd.DataFrame({"kind": groups.map("k{}".format), "months": time, "died": 1})
    sheet.to_csv(tmp_path / "sheet.csv", index_label="sample")
    other = {
        "expression": write_matrix(tmp_path / "other.tsv", cohort),
        "samples": tmp_path / "sheet.csv",
        "class": "kind",
        "survival": {"time": "months", "event": "died"},
    }
    training = planted([50, 40, 30], genes=300, shift=2)[0][::2]
    found = kvote.discover(training, k=3, null_replicates=0, resamples=0, validate={"b": other})
    found.save(tmp_path / "run")
    saved = kvote.Run.load(tmp_path / "run")
    facts = saved.explanation["validation"]["b"]
    assert (facts["replicated"], facts["assigned"]) == (True, 60)
    assert facts["survival"]["p_value"] < 0.001
    assert saved.details["validation/b/associations"]["column"].tolist() == ["kind"]
    assert found.named({1: "A"}).details["validation/b/groups"]["name"].tolist() == ["A", "", ""]
    assert len(saved.details["validation/b/cox"]) >= 2
    heatmap = saved.details["validation/b/marker_expression"]
    assert set(heatmap["gene"]) == set(found.marker_expression["gene"])
    assert heatmap.loc[heatmap["cluster"] == heatmap["sample"].map(groups), "z"].mean() > 0.5


@pytest.mark.parametrize("names", [["../b"], ["b", "B"]])
def test_cohort_names_must_make_folders(study, names):
    with pytest.raises(kvote.InputError, match="validate"):
        kvote.discover(study[1], validate={name: {"expression": "b.tsv"} for name in names})


def test_the_command_prints_the_groups_and_the_answer(study, tmp_path, capsys):
    found, cohort, _ = study
    found.model.save(tmp_path / "model.json")
    matrix = write_matrix(tmp_path / "other.tsv", cohort)
    assert main(["validate", str(tmp_path / "model.json"), matrix, "--out", str(tmp_path)]) == 0
    assert len(pd.read_csv(tmp_path / "assignments.tsv")) == 60
    printed = capsys.readouterr()
    assert printed.out.count("\tTrue\t") == 3
    assert printed.err.startswith("All 3 clusters recur as distinct")


def test_the_statistics_match_their_definitions():
    values, groups = planted([12, 9], genes=40, shift=0.7)
    signature = Signature.fit(values.to_numpy(), groups.to_numpy() + 1)
    cohort = planted([12, 9], genes=40, shift=0.7, seed=1)[0].to_numpy()
    table = group_evidence(signature, cohort, groups.to_numpy(), np.ones(21, bool))
    neighbours = (np.corrcoef(cohort - cohort.mean(axis=0)) - 2 * np.eye(21)).argmax(axis=1)
    same = pd.Series(groups.to_numpy()[neighbours] == groups).groupby(groups).mean()
    assert table["in_group_proportion"].tolist() == pytest.approx(same.tolist(), abs=1e-4)
    axis = values[:12].mean() - values[12:].mean()
    difference = cohort[:12].mean(axis=0) - cohort[12:].mean(axis=0)
    assert table["marker_agreement"][0] == pytest.approx(1 - cosine(axis, difference), abs=1e-4)


def test_real_groups_in_other_genes_do_not_validate():
    model = kvote.discover(planted([30, 30], genes=300)[0], k=2, null_replicates=0).model
    rng = np.random.default_rng(1)
    cohorts = (
        rng.normal(size=(2, 300)).repeat(30, axis=0) * 2 + rng.normal(8, 1, (60, 300))
        for _ in range(10)
    )
    frames = (pd.DataFrame(it).add_prefix("g") for it in cohorts)
    assert sum(kvote.validate(model, it).verdict == "absent" for it in frames) >= 9


def test_a_run_without_clusters_has_nothing_to_validate():
    values = planted([60], shift=0)[0]
    result = kvote.validate(kvote.discover(values[:30]).model, values[30:])
    assert not result.replicated
    assert "nothing to validate" in result.answer


def test_a_cohorts_own_batches_are_removed(study):
    found, cohort, groups = study
    sheet = pd.DataFrame({"plate": np.tile(["a", "b"], 30)}, cohort.index)
    cohort = cohort + np.outer(sheet["plate"] == "a", np.random.default_rng(5).normal(0, 8, 300))
    result = kvote.validate(found.model, cohort, samples=sheet, batch="plate")
    assert result.assignments["cluster"].tolist() == groups.tolist()


@pytest.mark.parametrize("n", [3, 5])
def test_too_few_samples_cannot_tell(study, n):
    found, cohort, _ = study
    result = kvote.validate(found.model, cohort[:: 60 // n])
    assert (result.verdict, result.replicated) == ("cannot tell", False)


def test_a_missing_cluster_is_absent_and_the_others_recur(study):
    found, cohort, groups = study
    result = kvote.validate(found.model, cohort[groups < 3])
    assert result.groups["verdict"].tolist() == ["distinct", "distinct", "absent"]
    assert result.answer.startswith("2 of 3 clusters recur")


def test_a_signatures_clusters_are_called_by_the_signature():
    def is_right(rng):
        values, groups = planted([60, 60], genes=600, shift=1.5, seed=rng.integers(99))
        listed = [f"g{j}" for j in range(0, 60, 3)]  # all are raised in the first group
        model = kvote.discover(values[::2], genes=listed, k=2, null_replicates=0).model
        cohort, groups = elsewhere(values[1::2]), groups[1::2]
        scrambled = cohort.assign(**{gene: rng.permutation(cohort[gene]) for gene in listed})
        real, false = kvote.validate(model, cohort), kvote.validate(model, scrambled)
        return same(groups, real.assignments["nearest"]) and false.verdict == "absent"

    assert nearly_always(is_right)


def test_every_level_is_validated_with_the_studys_columns_and_a_bad_cohort_fails_alone(tmp_path):
    (frame, sheet), (other, other_sheet) = nested(96, 1), nested(64, 2)
    cohorts = {
        "frame": {"expression": other, "samples": other_sheet},
        "alien": other.add_prefix("mouse_"),
        "absent": tmp_path / "absent.tsv",
    }
    survival = {"time": "months", "event": "dead", "adjust": ["age"]}
    found = kvote.discover(frame, samples=sheet, survival=survival, validate=cohorts, resamples=0)
    found.save(tmp_path / "run")
    for run in found, kvote.Run.load(tmp_path / "run"):
        for k in run.levels:
            cohort = run.at(k).cohorts["frame"]
            assert (len(cohort.groups), cohort.verdict) == (k, "distinct")
            assert "age" in cohort.cox["term"].tolist()
        assert "too few genes in common" in run.validations["alien"].answer
        assert [warning.split(":")[0] for warning in run.warnings[-2:]] == ["alien", "absent"]


def test_the_samples_of_one_subject_count_once(study):
    found, cohort, groups = study
    result = kvote.validate(found.model, cohort, samples=groups.to_frame("who"), subject="who")
    assert result.verdict == "cannot tell"

"""Markers, pathways, Cox models and names. Expected values come from R: see reference.R."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import kvote
from builders import oracle, planted
from kvote.arrays import Matrix
from kvote.explain.cox import cox_model
from kvote.explain.gene_sets import read_gene_sets
from kvote.explain.markers import ClusterSums
from kvote.explain.pathways import Pathways
from places import ORACLE

PLAIN = {"null_replicates": 0, "algorithms": ["kmeans"], "indices": ["silhouette"]}


def sums_of(values, labels):
    members = (labels == np.unique(labels)[:, None]).astype(float)
    return ClusterSums(
        members.sum(axis=1, keepdims=True), members @ values, members @ values**2, None, 0, True
    )


def test_contrasts_with_the_rest_and_with_siblings_match_scipy():
    values = np.random.default_rng(0).normal(size=(24, 30))
    labels = np.repeat([1, 2, 3], [12, 7, 5])
    rest, siblings = (
        sums_of(values, labels).contrast(np.array(it)) for it in ([0, 0, 0], [0, 1, 1])
    )
    for found, others in ((rest, labels != 2), (siblings, labels == 3)):
        expected = stats.ttest_ind(values[labels == 2], values[others])
        np.testing.assert_allclose(found.t[1], expected.statistic)
        np.testing.assert_allclose(found.fdr[1], stats.false_discovery_control(expected.pvalue))
    assert np.isnan(siblings.t[0]).all()


def test_planted_markers_rank_first_and_every_gene_is_exported():
    found = kvote.discover(planted([14, 12, 10], genes=80)[0], k=3, **PLAIN)
    best = found.markers.query("direction == 'higher' and rank <= 20")
    assert (best["gene"].str[1:].astype(int) % 4 == best["cluster"] - 1).all()
    assert found.genes.groupby("cluster")["gene"].nunique().tolist() == [80] * 3


@pytest.mark.parametrize("level", [5, 100, 5000])
def test_the_fold_change_of_counts_is_not_shrunk(level):
    rng = np.random.default_rng(level)
    means = np.tile(rng.lognormal(5, 1, 1000), (60, 1))
    means[:, :20] = level
    means[:32, :20] *= 2**2.5
    means[:32, 20:60] *= 3
    means[32:, 60:120] *= 3
    counts = pd.DataFrame(rng.poisson(means * rng.uniform(0.5, 2, (60, 1))))
    genes = kvote.discover(counts, k=2, **PLAIN).genes.query("cluster == 1").set_index("gene")
    assert genes.loc[map(str, range(20)), "log2_fold_change"].mean() == pytest.approx(2.5, abs=0.15)


def test_a_split_by_a_handful_of_genes_is_flagged_and_a_broad_one_is_not():
    values, groups = planted([20, 20], genes=600, shift=0)
    values.loc[groups == 0, ["g1", "g2", "g3"]] += 20
    assert "handful of genes" in " ".join(kvote.discover(values, k=2, **PLAIN).warnings)
    broad = planted([20, 20], genes=600)[0].sample(frac=1, random_state=0)
    assert not kvote.discover(broad, k=2, **PLAIN).warnings


def test_pathways_match_limma():
    scores, expected = oracle("r_camera.scores.tsv")["t"], oracle("r_camera.tsv")
    genes = scores.index.to_numpy(str)
    matrix = Matrix(
        np.zeros((1, len(genes))), np.array(["s"]), genes, np.char.multiply(genes, 0), genes
    )
    pathways = Pathways(read_gene_sets([str(ORACLE / "r_camera.gmt")]), matrix)
    found = pathways.enrichment(scores.to_numpy()[None]).set_index("gene_set").loc[expected.index]
    np.testing.assert_allclose(found[["p_value", "fdr"]], expected[["PValue", "FDR"]], rtol=1e-9)
    assert (
        found["direction"].tolist()
        == expected["Direction"].map({"Up": "higher", "Down": "lower"}).tolist()
    )


def test_gene_sets_match_in_any_case_and_foreign_ids_are_refused(tmp_path):
    values, file = planted([14, 12], genes=90)[0], tmp_path / "sets.gmt"
    file.write_text(
        "".join(
            f"set{n}\tna\t" + "\t".join(f"G{it}" for it in range(n, 120, 3)) + "\n"
            for n in range(3)
        )
    )
    found = kvote.discover(values, k=2, gene_sets=file, **PLAIN)
    assert found.enrichment.groupby("cluster")["gene_set"].first().tolist() == ["set0", "set1"]
    assert found.gene_sets == {"sets": 3, "tested": 3, "genes": 120, "matched": 90}
    with pytest.raises(kvote.InputError, match="only 0 of their 120 genes"):
        kvote.discover(values.add_prefix("x"), k=2, gene_sets=file, **PLAIN)


def test_the_cox_model_matches_r():
    patients, expected = oracle("r_cox.patients.tsv"), oracle("r_cox.tsv")
    table, facts = cox_model(patients[["cluster", "time", "event"]], patients[["age", "stage"]])
    assert table["term"].tolist() == ["cluster 2", "cluster 3", "age", "stage: late"]
    columns = ["hazard_ratio", "lower", "upper", "p_value"]
    np.testing.assert_allclose(table[columns], expected[columns], rtol=1e-5)
    assert facts["adjusted_p_value"] == pytest.approx(expected["adjusted"].iloc[0], rel=1e-5)
    np.testing.assert_allclose(table["proportional_p_value"], expected["zph"], rtol=1e-4)


def test_a_cluster_without_events_gets_no_hazard_ratio_but_the_others_do():
    patients = oracle("r_cox.patients.tsv")
    patients.loc[patients["cluster"] == 3, "event"] = 0
    table, facts = cox_model(patients[["cluster", "time", "event"]], patients[["age"]])
    assert table["hazard_ratio"].isna().tolist() == [False, True, False]
    assert facts["adjusted_p_value"] < 1e-6


def test_hazard_ratios_are_against_the_first_cluster_with_an_event():
    patients = oracle("r_cox.patients.tsv")
    patients.loc[patients["cluster"] == 1, "event"] = 0
    table, facts = cox_model(patients[["cluster", "time", "event"]], patients[["age"]])
    assert (facts["reference"], table["term"].tolist()) == (2, ["cluster 1", "cluster 3", "age"])
    np.testing.assert_allclose(table["hazard_ratio"], [np.nan, 0.42704035, 1.03370139], rtol=1e-3)


def test_a_clinical_column_behind_the_survival_difference_is_named_unasked():
    rng = np.random.default_rng(0)
    values, groups = planted([100, 100], genes=60)
    late = rng.random(200) < np.where(groups, 0.8, 0.2)
    sheet = pd.DataFrame({"stage": np.where(late, "late", "early"), "event": 1}, values.index)
    sheet["months"] = rng.exponential(np.where(late, 10, 35)).round(1)
    found = kvote.discover(
        values, samples=sheet, k=2, survival={"time": "months", "event": "event"}, **PLAIN
    )
    survival = found.summary["survival"]
    assert survival["p_value"] < 0.01 < 0.05 < survival["confounded_p_value"]
    assert "follow 'stage', which also predicts survival" in found.warnings[0]


def test_a_name_stays_with_its_group_or_is_dropped():
    values, groups = planted([14, 12, 10], genes=80)
    first = kvote.discover(values, k=3, **PLAIN)
    names = {
        "By id": {"id": first.clusters["id"][0]},
        "By genes": {"markers": ["G1", "g5"], "colour": "#112233"},
    }
    same = kvote.discover(values, k=3, names=names, **PLAIN)
    assert same.clusters["name"].tolist() == ["By id", "By genes", ""]
    assert same.clusters["colour"][1] == "#112233"
    fewer = kvote.discover(values[6:], k=3, names=names, **PLAIN)  # the sizes change places
    assert fewer.clusters["name"].tolist() == ["By genes", "", ""]
    assert set(fewer.labels[groups[6:] == 1]) == {1}
    assert "'By id' was not used" in fewer.warnings[-1]
    assert first.named({3: "Third"}).clusters["name"].tolist() == ["", "", "Third"]
    assert set(first.clusters["name"]) == {""}


def test_the_heatmap_shows_the_genes_asked_for():
    values = planted([14, 12], genes=80)[0]
    found = kvote.discover(values, k=2, heatmap={"genes": ["g7", "G3"]}, **PLAIN)
    assert found.marker_expression["gene"].unique().tolist() == ["g7", "g3"]
    with pytest.raises(kvote.InputError, match=r"heatmap\.genes.*'TP53'"):
        kvote.discover(values, k=2, heatmap={"genes": ["TP53"]}, **PLAIN)


def test_a_subject_counts_once_in_survival_and_associations():
    rng = np.random.default_rng(0)
    values, groups = planted([60, 60], genes=60)
    patient = groups.groupby(groups).cumcount() // 3 + 20 * groups
    patients = pd.DataFrame({"months": rng.exponential(20, 40), "age": rng.normal(60, 9, 40)})
    sheet = patients.loc[patient].set_index(values.index).assign(event=1, patient=patient)
    study = {"k": 2, "survival": {"time": "months", "event": "event", "adjust": ["age", "AGE"]}}
    found = kvote.discover(values, samples=sheet, subject="patient", **study, **PLAIN)
    once = ~patient.duplicated()
    expected = kvote.discover(values[once], samples=sheet[once], **study, **PLAIN)
    for key in ("p_value", "adjusted_p_value", "cox_samples"):
        assert found.summary["survival"][key] == pytest.approx(expected.summary["survival"][key])
    ages = [it.associations.set_index("column")["p_value"]["age"] for it in (found, expected)]
    assert ages[0] == pytest.approx(ages[1])


def test_the_cox_model_says_what_it_leaves_out():
    patients = oracle("r_cox.patients.tsv")
    covariates = patients[["age"]].assign(months=patients["age"] * 12)
    covariates.iloc[:3, 0] = np.nan
    notes = " ".join(cox_model(patients[["cluster", "time", "event"]], covariates)[1]["cox_notes"])
    assert "leaves out 3 samples with no value for 'age'" in notes
    assert "already decide months" in notes


def test_any_small_cohort_gets_a_cox_model_or_a_reason():
    for seed in range(60):
        rng = np.random.default_rng(seed)
        columns = {"cluster": rng.integers(1, 5, 9), "time": rng.integers(1, 5, 9) * 1.0}
        patients = pd.DataFrame(columns | {"event": rng.random(9) < 0.7})
        table, facts = cox_model(patients, pd.DataFrame({"age": rng.normal(size=9)}))
        assert len(table) or "No Cox model" in facts["cox_notes"][-1]

"""The sheets, follow-up and columns of tests/fixtures/reported, as its README describes them."""

import pandas as pd
import pytest
from scipy.stats import CensoredData, logrank

from kvote import InputError, read_dataset
from kvote.read.follow_up import read_follow_up
from kvote.read.sheet import typed
from places import CASES

REPORTED = CASES.parent / "reported"


def case(name, matrix="matrix*", sheet="samples*"):
    folder = REPORTED / name
    return read_dataset(next(folder.glob(matrix)), next(folder.glob(sheet), None))


def test_a_row_counter_loses_to_the_ids():
    sheet = pd.read_csv(REPORTED / "sheet-joined-by-row-number" / "samples.csv", dtype=str)
    found = case("sheet-joined-by-row-number").column("group")
    assert found.to_dict() == sheet.set_index("mouse")["group"].to_dict()


def test_text_stays_as_typed():
    table = typed(case("sheet-text").samples)
    assert table.iloc[:2].to_numpy().tolist() == [["IFN-γ", "+", 9000], ["IL-1β", "-", 517]]  # noqa: RUF001
    assert list(case("class-named-null").column("genotype")) == ["wt", "null"] * 8


@pytest.mark.parametrize(
    ("files", "column", "values", "note"),
    [
        (["tcga-barcode-lengths"], "stage", "123" * 6, "by patient"),
        (["sheet-two-rows-a-patient"], "stage", "123" * 6, "set aside: 'treatment_type'"),
        (["sheet-samples-in-columns"], "strain", "abc" * 4, "transposed"),
        (["geo-ids-written-differently", "matrix*", "series*"], "arm", "012" * 3, "accession"),
        (["bam-paths", "fc*", "sheet*"], "grp", "ab" * 4, "longer ids"),
        (["cls-letter-case", "*gct", "*cls"], "class", ["Tumor"] * 4 + ["Normal"] * 4, "position"),
    ],
)
def test_joins(files, column, values, note):
    dataset = case(*files)
    assert list(dataset.column(column)) == list(values)
    assert note in " ".join(dataset.notes)


def test_a_patient_file_gives_survival_and_the_patient():
    samples = case("cbioportal-patient-file", "cbio*", "data*").samples
    assert list(samples["PATIENT_ID"] + "-01") == list(samples.index)
    assert len(read_follow_up(samples, "OS_MONTHS", "OS_STATUS")[0]) == 8


@pytest.mark.parametrize(
    ("file", "second"),
    [
        ("packed", {"Age": "51", "Gender": "F", "Stage": "II"}),
        (
            "nokey",
            {"characteristics_ch1": "Normal", "age": "51", "characteristics_ch1 (2)": "female"},
        ),
        ("cr", {"grp": "b", "er": "neg", "description": "line one line two"}),
        ("keycolon", {"dfs event (0:censored, 1:relapse)": "1", "dfs time": "2"}),
    ],
)
def test_geo_characteristics(file, second):
    samples = case("geo-characteristics", f"geo_{file}.txt").samples.drop(columns="title")
    assert samples.iloc[1].to_dict() == second
    assert samples.notna().all(axis=None)


def test_time_in_two_columns():
    samples = case("survival-time-in-two-columns").samples
    table, notes = read_follow_up(samples, "days_to_death", "vital_status")
    assert (len(table), table["event"].sum()) == (60, 29)
    assert "days_to_last_follow_up" in notes[1]
    groups = table.iloc[::2], table.iloc[1::2]  # as planted
    curves = [CensoredData.right_censored(g["time"], g["event"] == 0) for g in groups]
    assert f"{logrank(*curves).pvalue:.0e}" == "4e-06"
    with pytest.raises(InputError, match="31 samples without an event"):
        read_follow_up(samples[["days_to_death", "vital_status"]], "days_to_death", "vital_status")


def test_a_negative_time_is_named():
    table, notes = read_follow_up(case("survival-negative-time").samples, "time", "status")
    assert len(table) == 23
    assert "'P01'" in notes[1]


def test_status_words():
    table, _ = read_follow_up(case("survival-status-words").samples, "time", "status")
    assert (len(table), table["event"].sum()) == (24, 13)


@pytest.mark.parametrize(
    ("files", "shape", "sample", "gene", "assay"),
    [
        (["survival-columns-as-genes"], (80, 22), "TCGA-Z0-Q000", "LNQ0", None),
        (["row-counter-as-sample"], (12, 180), "P01", "QG1", None),
        (["cuffdiff-variance-as-samples"], (6, 120), "leaf1_count", "QG1", None),
        (["proteomics-several-measures"], (8, 110), "LFQ intensity liv1", "PRQ0", "proteomics"),
        (["diann", "report*"], (8, 60), r"D:\raw\T1.raw", "P10000", "proteomics"),
        (["numbered-samples-with-calls"], (10, 100), "1", "Q00000_at", None),
        (["long-table"], (12, 30), "P01", "QG1", "ct"),
    ],
)
def test_columns(files, shape, sample, gene, assay):
    dataset = case(*files)
    assert dataset.expression.shape == shape
    assert (dataset.samples.index[0], dataset.genes.index[0]) == (sample, gene)
    assert dataset.source["assay"] == assay


def test_follow_up_among_genes_is_kept_as_annotations():
    assert list(case("survival-columns-as-genes").samples) == ["futime", "fustat"]


@pytest.mark.parametrize(
    ("file", "classes"),
    [("comment", "a,b,a,b"), ("weights", "a,b,a,b"), ("tab_q", "a x,b,b,b")],
)
def test_arff(file, classes):
    dataset = case("arff-spec", f"{file}.arff")
    assert dataset.expression.shape == (4, 3)
    assert list(dataset.column("class")) == classes.split(",")

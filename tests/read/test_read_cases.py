"""The reading half of each difficult case."""

import csv

import numpy as np
import pytest

from kvote import InputError, read_dataset
from places import CASES


def case(name):
    sheet = CASES / name / "samples.tsv"
    return read_dataset(next((CASES / name).glob("matrix*")), sheet if sheet.exists() else None)


def truth(name):
    with (CASES / name / "truth.tsv").open(encoding="utf-8") as file:
        return {row[0]: row[1] for row in list(csv.reader(file, delimiter="\t"))[1:]}


READABLE = sorted(
    {path.parent.name for path in CASES.glob("*/truth.tsv")}
    - {"duplicate_sample_ids", "r_mangled_ids"}
)


@pytest.mark.parametrize("name", READABLE)
def test_samples_are_the_planted_ones(name):
    dataset = case(name)
    assert sorted(dataset.expression.index) == sorted(truth(name))
    assert dataset.samples.index.equals(dataset.expression.index)
    assert dataset.genes.index.equals(dataset.expression.columns)


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("clean", "subtype"),
        ("tricky_sample_ids", "subtype"),
        ("geo_shifted_characteristics", "subtype"),
        ("transposed_cumida", "type"),
    ],
)
def test_classes_reach_their_samples(name, column):
    assert case(name).column(column).to_dict() == truth(name)


def test_missing_and_infinite_values_are_counted():
    assert case("missing_values").describe()["n_missing"] == 94
    values = case("inf_values").expression.to_numpy()
    assert (np.isneginf(values).sum(), np.isposinf(values).sum()) == (10, 2)


def test_gene_ids_stay_as_written():
    dataset = case("duplicate_genes")
    ids = list(dataset.expression.columns)
    assert [ids.count(each) for each in ("G001", "1-Mar", "")] == [3, 2, 2]
    assert "'1-Mar'" in " ".join(dataset.notes)


def test_repeated_sample_is_named():
    with pytest.raises(InputError, match="'S01'"):
        case("duplicate_sample_ids")


def test_r_names_match_the_sheet():
    dataset = case("r_mangled_ids")
    assert dataset.column("subtype").value_counts().to_dict() == {"A": 10, "B": 8, "C": 6}
    assert dataset.column("subtype")["TCGA.ZZ.9021.01"] == "C"
    assert "R's renaming" in " ".join(dataset.notes)


def test_unmatched_ids_are_named_on_both_sides():
    dataset = case("sheet_mismatch")
    assert dataset.source["samples_not_in_sheet"] == ["S05", "S17"]
    assert sorted(dataset.source["sheet_ids_not_in_matrix"]) == ["S90", "S91"]
    assert dataset.column("subtype").dropna().to_dict().items() < truth("sheet_mismatch").items()


def test_annotation_columns_are_listed():
    dataset = case("annotation_columns")
    assert dataset.source["columns_set_aside"] == ["Entrez_Gene_Id", "Description", "Length"]
    assert dataset.genes["description"].iloc[0] == "made-up protein 0, 5' end #0"


def test_decimal_commas():
    assert list(case("semicolon_decimal_comma").expression["G001"][:2]) == [12.952, 12.453]


def test_shifted_characteristics_leave_gaps():
    dataset = case("geo_shifted_characteristics")
    assert dataset.column("grade").isna().sum() == 5
    assert dataset.column("note").iloc[0] == "ratio 1:2"

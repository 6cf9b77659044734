"""What is particular to workbooks, ARFF, GCT and h5ad."""

import datetime
import sys

import numpy as np
import pytest
import xlsxwriter

from kvote import InputError, read_dataset

MATRIX = [["gene", 101, "b"], ["g1", 1.234, 5], [datetime.date(2020, 3, 1), 3, None]]


def workbook(path, corner=(0, 0), **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "d-mmm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(corner[0] + at, corner[1], row)
    return path


def test_one_workbook_holds_matrix_and_sheet(tmp_path):
    sheet = [["sample", "class"], [101, "x"], ["b", "y"]]
    path = workbook(tmp_path / "a.xlsx", (2, 1), about=[["Read me"]], empty=[], m=MATRIX, s=sheet)
    dataset = read_dataset(path, path)
    assert dataset.column("class").to_dict() == {"101": "x", "b": "y"}
    assert dataset.expression.loc["101"].to_dict() == {"g1": 1.234, "2020-03-01": 3}
    assert "dates" in " ".join(dataset.notes)


def test_two_matrices_need_the_setting(tmp_path):
    path = workbook(tmp_path / "a.xlsx", raw=MATRIX, norm=MATRIX[:2])
    with pytest.raises(InputError, match=r"`worksheet`.*'raw', 'norm'"):
        read_dataset(path)
    assert read_dataset(path, worksheet="Norm").expression.shape == (2, 1)


def test_workbook_errors_give_the_row(tmp_path):
    path = workbook(tmp_path / "a.xlsx", (2, 0), m=[*MATRIX, ["g3", "high", 1]])
    with pytest.raises(InputError, match="line 6, column 2"):
        read_dataset(path)


def test_a_far_stray_cell_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "gene")
        sheet.write("XFD1048576", 1)
    with pytest.raises(InputError, match="cells in a worksheet"):
        read_dataset(tmp_path / "a.xlsx")


def test_arff_quotes_gaps_and_sparse_rows(read):
    dataset = read(
        "% about\n@RELATION r\n@attribute id string\n@attribute 'g 1' real\n"
        "@attribute 'g 1' NUMERIC\n@attribute class{1, 0}\n@data\n"
        "'a, \\'b',1.5,?,0\n% note\n{0 'c, d', 2 7}\n"
    )
    np.testing.assert_array_equal(dataset.expression, [[1.5, np.nan], [0, 7]])
    assert list(dataset.genes.index) == ["g 1", "g 1"]
    assert dataset.column("class").to_dict() == {"a, 'b": "0", "c, d": "1"}


def test_gct_minus_666_is_missing_only_in_metadata(read):
    dataset = read("#1.3\n1|2|1|1\nid|pr_gene_symbol|a|b\ndose|-666|5|-666\ng|TP53|-666|1\n")
    assert list(dataset.expression["g"]) == [-666, 1]
    assert dataset.column("dose").dropna().to_dict() == {"a": "5"}
    assert list(dataset.genes["symbol"]) == ["TP53"]


def test_h5ad_without_anndata_names_the_extra(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "anndata", None)
    with pytest.raises(InputError, match=r"kvote\[h5ad\]"):
        read("x", name="a.h5ad")

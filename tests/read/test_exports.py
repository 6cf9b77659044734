"""Instruments' exports, headers of several rows, and cells of several lines."""

import io
import sys

import numpy as np
import pandas as pd
import pytest

from kvote import read_dataset
from kvote.cli import main
from places import CASES

REPORTED = CASES.parent / "reported"


@pytest.mark.parametrize(
    ("file", "shape", "first"),
    [
        ("olink-long-export/npx.csv", (12, 32), 1.9),
        ("olink-long-export/npx_with_counts.csv", (12, 32), 1.9),
        ("olink-wide-export/npx.csv", (24, 48), 8.13),
        ("qpcr-header-in-three-rows/chip.csv", (16, 24), 17.05),
        ("matrix-cell-with-line-break/matrix.csv", (12, 32), 8.93),
    ],
)
def test_reported_exports(file, shape, first):
    dataset = read_dataset(REPORTED / file)
    values = dataset.expression
    assert (values.shape, values.index[0], values.columns[0]) == (shape, "S01", "KLV1")
    assert values.iloc[0, 0] == first
    assert (dataset.source["assay"] == "ct") == file.startswith("qpcr")


@pytest.mark.parametrize("sheet", ["sheet.csv", "sheet.xlsx"])
def test_a_sheet_headed_by_geo_fields(sheet):
    folder = REPORTED / "sheet-header-of-geo-fields"
    samples = read_dataset(folder / "matrix.tsv", folder / sheet).samples
    assert samples[["group", "age"]].iloc[0].tolist() == ["case", "76"]
    assert samples.notna().all(axis=None)


def test_an_id_that_the_terminal_cannot_show_is_escaped(monkeypatch):
    terminal = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(terminal, "ascii"))
    assert main(["inspect", str(REPORTED / "non-ascii-id-in-ascii-terminal" / "matrix.tsv")]) == 0
    assert rb"KLV-\u03b3" in terminal.getvalue()


@pytest.mark.parametrize(
    ("header", "samples"),
    [
        ("group|wt|wt|ko|ko\ngene|a|b|c|d\n", ["a", "b", "c", "d"]),
        ("|wt||ko|\ngene|r1|r2|r1|r2\n", ["wt r1", "wt r2", "ko r1", "ko r2"]),
        ("gene|wt|wt|ko|ko\n|r1|r2|r1|r2\n", ["wt r1", "wt r2", "ko r1", "ko r2"]),
        ("gene|a|a|b|b\n|counts|RPKM|counts|RPKM\n", ["a counts", "b counts"]),
    ],
)
def test_a_header_of_two_rows(read, header, samples):
    values = read(header + "g1|1|2|3|4\ng2|5|6|7|8\n").expression
    assert (list(values.index), list(values.columns)) == (samples, ["g1", "g2"])


def test_rows_that_describe_the_assays_above_and_below_the_samples(read):
    dataset = read(
        "Panel|One|One|Two|Two|One\nAssay|IL6|TNF|CCL2|IL8|Plate ID\n\n"
        "a|1.5|2|3|4|p1\nb|5|6.5|7|8|p2\n\nLOD|1|1|1|1|\nNormalization|IPC|IPC|IPC|IPC|\n"
    )
    assert dataset.expression.loc["b"].to_dict() == {"IL6": 5, "TNF": 6.5, "CCL2": 7, "IL8": 8}
    assert dataset.source["rows_set_aside"] == ["LOD", "Normalization"]


def test_a_failed_well_does_not_enter_the_mean_of_replicates(read):
    header = "Chamber,Sample,,FAM-MGB,,Ct,\nID,Name,Type,Name,Type,Value,Call\n"
    wells = [
        ("a", "g", 20),
        ("a", "g", 999),
        ("a", "h", 21),
        ("a", "h", 22),
        ("b", "g", 999),
        ("b", "h", 23),
    ]
    rows = "".join(f"w{n},{s},Unknown,{g},Test,{ct},Pass\n" for n, (s, g, ct) in enumerate(wells))
    np.testing.assert_array_equal(read(header + rows).expression, [[20, 21.5], [999, 23]])


@pytest.mark.parametrize("note", ["one\ntwo", "one, two\n\nthree, four", 'a "b"\nc', "end\n"])
@pytest.mark.parametrize("place", [0, 2])
def test_a_quoted_cell_may_span_lines(read, note, place):
    table = pd.DataFrame({"A": [1.5, 2.5], "B": [3, 4]}, pd.Index(["g1", "g2"], name="gene"))
    expected = table.T.to_numpy()
    table.insert(place, "description", note)
    np.testing.assert_array_equal(read(table.to_csv()).expression, expected)

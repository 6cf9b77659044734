"""Bad input gives one line with the file, the place and a remedy."""

import gzip

import pytest

from kvote import InputError, read_dataset
from kvote.limits import LIMITS
from kvote.read import text

GOOD = "gene|A|B\ng1|1|2\ng2|3|4\n"
GEO = "!Series_title|x\n!Sample_geo_accession|GSM1\n!series_matrix_table_begin\nID_REF|GSM1\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        ("gene|A|B\n", "no rows"),
        (GOOD + "g3|5", "line 4: the header has 3 cells, but this line has 2"),
        (GOOD + "g3|5|6|7\n", "line 4: the header has 3 cells, but this line has 4"),
        (GOOD + "\ng3|5|high\n", r"line 5, column 3 \('B'\): 'high' is not a number"),
        (GOOD + "g3|5|1-2\n", "'1-2' is not a number"),
        (GOOD + "g3|5.5|2,5\ng4|1.5|1\n", "line 4, column 3.*decimal mark"),
        (GOOD + GOOD, "line 4, column 2"),
        ("gene|A||B\ng|1|2|3\n", "sample 2 has no id"),
        ("gene|A\ng|1.5|2.5\n", "lack a name"),
        ("TP53|1.5|2\nMYC|3|4\n", "line 1: this looks like values"),
        ("sample|class\na|x\nb|y\n", "no column holds numbers"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull"),
        ("<!DOCTYPE html>\n<html>", "web page"),
        (gzip.compress(GOOD.encode(), mtime=0)[:-9], "whole"),
        (GEO + "!series_matrix_table_end\n", "no expression values"),
        (GEO + "p|1\n", "ends before"),
        ("#1.2\n3|1\nName|Description|A\ng|d|1\n", "line 2: 3 genes are declared"),
        ("#1.2\n1|2\nName|Description|A\ng|d|1\n", "line 2: 2 samples are declared"),
        ("#1.2\n900000|90000\nName|Description|A\n", "limit of 1,500,000,000 cells"),
        ("2 2 1\n# a b\n0 1\n", "Give it as `samples`"),
    ],
)
def test_bad_matrix(read, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content)
    assert "matrix.txt" in str(caught.value)
    assert "\n" not in str(caught.value)


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(InputError, match=r"absent\.tsv: no such file"):
        read_dataset(tmp_path / "absent.tsv")
    with pytest.raises(InputError, match="not a file"):
        read_dataset(tmp_path)


@pytest.mark.parametrize(
    "settings",
    [
        {"orient": "auto"},
        {"orientation": "sideways"},
        {"format": "pdf"},
        {"separator": "ab"},
        {"decimal": ";"},
        {"encoding": "runes"},
        {"annotation_columns": ["Z"]},
        {"worksheet": ["a"]},
        {"checksum": "abc"},
        {"checksum": "0" * 64},
    ],
)
def test_bad_setting(read, settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        read(GOOD, **settings)


@pytest.mark.parametrize("limit", ["samples", "genes", "cells", "lines", "characters in a line"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setitem(LIMITS, limit, 1)
    with pytest.raises(InputError, match=f"limit of 1 {limit}"):
        read(GOOD)


def test_an_oversized_file_is_refused_from_its_start(read, monkeypatch):
    monkeypatch.setattr(text, "_FORECAST_BYTES", 1000)
    monkeypatch.setitem(LIMITS, "cells", 50_000)
    with pytest.raises(InputError, match="limit of 50,000 cells"):
        read(GOOD + "g|1|2\n" * 1000 + "a broken row\n" + "g|1|2\n" * 100_000)

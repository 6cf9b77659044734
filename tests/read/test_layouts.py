"""One matrix, as tools and people save it."""

import bz2
import gzip
import lzma
import zipfile
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kvote import InputError, read_dataset
from kvote.read.text import read_lines

CLEAN = "gene|A|Bü|C\ng1|1.5|2|-3\ng2|4|1234.25|6\n"
VALUES = [[1.5, 4], [2, 1234.25], [-3, 6]]


def check(dataset):
    assert dataset.expression.to_numpy().tolist() == VALUES
    assert list(dataset.expression.index) == ["A", "Bü", "C"]
    assert list(dataset.expression.columns) == ["g1", "g2"]


LAYOUTS = {
    "commas": CLEAN.replace("|", ","),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.strip(),
    "trailing tabs": CLEAN.replace("\n", "||\n"),
    "trailing tabs on rows": "gene|A|Bü|C\ng1|1.5|2|-3|\ng2|4|1234.25|6|\n",
    "blank rows": "\n|||\n" + CLEAN.replace("\n", "\n|||\n\n"),
    "stray spaces": CLEAN.replace("|", " | "),
    "title": "Table S1. Expression, normalised\n\n" + CLEAN,
    "padded title": "Table S1|||\n" + CLEAN,
    "title with a comma": "Exported Monday, 9:00\n" + CLEAN.replace("|", ","),
    "groups above": "|tumour||normal\n" + CLEAN,
    "empty first column": "|gene|A|Bü|C\n|g1|1.5|2|-3\n|g2|4|1234.25|6\n",
    "comments": "# made by a tool\n#version 2\n" + CLEAN + "# end\n",
    "commented header": "#" + CLEAN,
    "european": "sep=;\ngene;A;Bü;C\ng1;1,5;2;\u22123\ng2;4;1.234,25;6\n",
    "quoted decimal commas": 'gene,A,Bü,C\ng1,"1,5",2,-3\ng2,4,"1234,25",6\n',
    "thousands commas": CLEAN.replace("1234", "1,234"),
    "thousands spaces": CLEAN.replace("1234", "1\u00a0234"),
    "exponents": CLEAN.replace("1234.25", "1.23425E+03"),
    "all quoted": '"gene","A","Bü","C"\n"g1","1.5","2","-3"\n"g2","4","1234.25","6"\n',
    "R write.table": '"A" "Bü" "C"\n"g1" 1.5 2 -3\n"g2" 4 1234.25 6\n',
    "R table saved by Excel": "A|Bü|C|\ng1|1.5|2|-3\ng2|4|1234.25|6\n",
    "R row numbers": '"","gene","A","Bü","C"\n"1","g1",1.5,2,-3\n"2","g2",4,1234.25,6\n',
    "pandas index": ",probe,A,Bü,C\n0,g1,1.5,2,-3\n1,g2,4,1234.25,6\n",
    "aligned": "gene  A   Bü      C\ng1    1.5 2       -3\ng2    4   1234.25 6\n",
    "ids last": "A|Bü|C|gene\n1.5|2|-3|g1\n4|1234.25|6|g2\n",
    "htseq": CLEAN + "__no_feature|9|9|9\n__ambiguous|1|1|1\n",
    "star": CLEAN.replace("g1", "N_unmapped|9|9|9\ng1"),
    "totals": "gene|A|Bü|C|Total\ng1|1.5|2|-3|0.5\ng2|4|1234.25|6|9\nTotal|1|2|3|4\n",
    "salmon": "gene_id|gene_name|A|Bü|C\ng1|X|1.5|2|-3\ng2|Y|4|1234.25|6\n",
    "rsem": "gene_id|transcript_id(s)|A|Bü|C\ng1|t1,t2|1.5|2|-3\ng2|t3|4|1234.25|6\n",
    "featurecounts": "Geneid,Chr,Start,End,Strand,Length,A,Bü,C\n"
    "g1,1;1,5;9,7;12,+;+,6,1.5,2,-3\ng2,2,5,9,-,5,4,1234.25,6\n",
    "statistics": "id|A|Bü|C|log2FoldChange|adj.P.Val\ng1|1.5|2|-3|1|.1\ng2|4|1234.25|6|2|.2\n",
    "detection": "ID_REF|A|Detection Pval|Bü|Detection Pval|C|Detection Pval\n"
    "g1|1.5|0|2|0|-3|0\ng2|4|0|1234.25|0|6|0\n",
    "second header": CLEAN.replace("g1", "Composite Element REF|signal|signal|signal\ng1"),
    "units": CLEAN.replace("g1", "|(log2)||\ng1"),
    "stray quote": 'gene|note|A|Bü|C\ng1|"5 prime|1.5|2|-3\ng2|3" end|4|1234.25|6\n',
    "samples in rows": "sample_id|g1|g2|class\nA|1.5|4|0\nBü|2|1234.25|1\nC|-3|6|1\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(read, layout):
    check(read(LAYOUTS[layout]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encoding(write, encoding):
    check(read_dataset(write(CLEAN, encoding=encoding)))


@pytest.mark.parametrize("name", ["Ü12", "é", "µ±°", "Öß", "東京", "Пётр", "naïve—1"])
def test_utf8_is_never_taken_for_windows_text(read, name):
    assert read(CLEAN.replace("Bü", name)).samples.index[1] == name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_accents_may_first_appear_late(write, encoding):
    path = write("gene|A\r\n" + f"{'g' * 1000}|1\r\n" * 1100 + "é|2", encoding=encoding)
    assert list(read_dataset(path).genes.index[-2:]) == ["g" * 1000, "é"]


@given(st.text(st.characters(categories=["L", "Sm"]), min_size=1, max_size=5), st.integers(8, 40))
def test_utf8_is_always_utf8_wherever_a_block_ends(tmp_path_factory, word, block):
    path = tmp_path_factory.getbasetemp() / "words.txt"
    path.write_bytes(f"first\r\n\r\nIFN-{word}\r\nlast".encode())
    with (
        mock.patch("kvote.limits.BLOCK_BYTES", block),
        mock.patch("kvote.read.text.BLOCK_BYTES", block),
    ):
        assert list(read_lines(path)) == [(1, "first"), (3, f"IFN-{word}"), (4, "last")]


def test_a_long_read_reports_progress(read, monkeypatch, caplog):
    monkeypatch.setattr("kvote.limits.SECONDS_BETWEEN_MESSAGES", -1)
    with caplog.at_level("INFO", "kvote.progress"):
        read(CLEAN)
    assert "Reading matrix.txt" in caplog.text


def test_grouped_counts_show_their_mark(read):
    rows = "".join(f"g{n}|{n + 1}|{n + 1},500\n" for n in range(30))
    assert read("gene|A1|A2\n" + rows).expression["g1"].tolist() == [2, 2500]


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("BZ2", bz2), ("xz", lzma)])
def test_compression(read, suffix, module):
    check(read(module.compress(CLEAN.replace("|", ",").encode()), name=f"m.csv.{suffix}"))
    check(read(module.compress(CLEAN.encode())))


def test_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "m.zip", "w") as archive:
        archive.writestr("m.csv", CLEAN.replace("|", ","))
    check(read_dataset(tmp_path / "m.zip"))


@pytest.mark.parametrize("text", ["gene|A|B\ng|1,234|567\n", "gene;A;B\ng;1.234;567\n"])
def test_ambiguous_marks_need_the_setting(read, text):
    with pytest.raises(InputError, match=r"line 2, column 2.*`decimal`"):
        read(text)
    assert {read(text, decimal=mark).expression.iloc[0, 0] for mark in ".,"} == {1.234, 1234}


def test_the_mark_is_judged_where_it_first_appears(read):
    text = "gene;A;B\n" + f"g;1;{'0' * 1000}\n" * 2500 + "h;2,5;3\n"
    assert read(text).expression.iloc[0, -1] == 2.5


def test_missing_words_apply_only_to_values(read):
    dataset = read("gene|NA|B\nNA|NA|n/a\nnull||#N/A\n007|1|2\n")
    assert list(dataset.genes.index) == ["NA", "null", "007"]
    assert np.isnan(dataset.expression.loc["NA"]).tolist() == [True, True, False]


def test_a_row_of_classes_describes_the_samples(read):
    dataset = read(CLEAN.replace("g1", "class|0|1|1\ng1"))
    check(dataset)
    assert list(dataset.column("class")) == ["0", "1", "1"]


def test_names_among_the_values_are_not_annotations(read):
    assert read("gene|Case|Treatment\ng|1|2\n").expression.shape == (2, 1)
    assert read("samples|TP53|GC|PVALB\ns|1|2|3\n").expression.shape == (1, 3)


def test_an_oddly_named_id_column_is_not_a_sample(read):
    rows = "".join(f"g{n}|{5000 + n}|1.5|2.5|3.5\n" for n in range(12))
    assert read("gene|EG|A|B|C\n" + rows).source["columns_set_aside"] == ["EG"]


def test_a_bare_list_of_counts_is_one_sample(read):
    dataset = read("A1BG|5\nA2M|7\n__no_feature|9\n", name="liver.counts.txt")
    assert dataset.expression.to_dict("index") == {"liver": {"A1BG": 5, "A2M": 7}}


def test_a_table_without_ids_keeps_its_first_column(read):
    assert read("S1|S2|S3\n1|2|3\n4|5|6\n").expression.loc["S1"].tolist() == [1, 4]


@pytest.mark.parametrize(
    ("text", "sheet", "samples"),
    [
        ("x|a|b\nc|1|2\n", None, ["a", "b"]),
        ("x|a|b\nc|1|2\n", "id|class\nc|A\n", ["c"]),
        ("|ENSG00000000003|ENSG00000000005\nc|1|2\n", None, ["c"]),
        ("|TP53|KRT5|RPL3|XYZ\nc|1|2|3|4\n", None, ["c"]),
        ("|a|b\nGSM1|1|2\n", None, ["GSM1"]),
        ("sample|TCGA-1|TCGA-2\nc|1|2\n", None, ["TCGA-1", "TCGA-2"]),
        ("id|a|b|label\nc|1|2|x\n", None, ["c"]),
        ("id|1|2\n" + "".join(f"{n}|1|2\n" for n in range(9)), "id|class\n1|A\n2|B\n", ["1", "2"]),
    ],
)
def test_orientation(read, text, sheet, samples):
    assert list(read(text, sheet).samples.index) == samples


@pytest.mark.parametrize("text", ["gene|a|b\nGSM1|1|2\n", "sample|a|b\nc|1|2\n"])
def test_doubtful_orientation_needs_the_setting(read, text):
    with pytest.raises(InputError, match="`orientation`"):
        read(text)
    assert read(text, orientation="Samples_In_Rows").expression.shape == (1, 2)

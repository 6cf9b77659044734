"""Sample sheets, gene annotation tables and gene lists."""

import pytest

from kvote import InputError
from kvote.read.load import read_gene_list
from kvote.read.names import match_ids
from places import DATA

MATRIX = "gene|a|b|c\ng1|1|2|3\nENSG01.5|4|5|6\n"
GEO = (
    "!Series_title|x\n!Sample_title|c|b|a\n!Sample_geo_accession|GSM1|GSM2|GSM3\n"
    "!Sample_characteristics_ch1|class: NA|class: y|class: x\n!series_matrix_table_begin\n"
)


@pytest.mark.parametrize(
    "sheet",
    [
        "sample,class\nb,y\na,x\nc,NA\n",
        "Samples of 2020\n\n Sample ; CLASS \r\n\r\n b ; y \r\n;\r\na;x\r\nc\r\n",
        "Exported Monday, 9:00\nsample,class,age\nb,y,1\na,x,2\n",
        '"class"\n"b" "y"\n"a" "x"\n',
        ",class\nb,y\na,x\n",
        "class|library\ny|B\nx|A\n",
        "#Patient|Sample|Class\n#1|1|1\nPATIENT_ID|SAMPLE_ID|CLASS\np|a|x\np|b|y\n",
        'sample,note,class\na,"two\nlines",x\nb,,y\nb,,y\n',
        GEO,
    ],
)
def test_sheet_layout(read, sheet):
    assert read(MATRIX, sheet).column("class").dropna().to_dict() == {"a": "x", "b": "y"}


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("sample,class\nq,x\n", "do not match.*`sample_column`"),
        ("sample,class\na,x\na,y\n", "'a' is repeated"),
        ("a,x\nb,y\nc,y\n", "not a header"),
        ('sample,class\na,"x\nb,y\n', "line 2: a quote"),
        ("2 2 1\n# x y\n0 1\n", "2 labels for the matrix's 3 samples"),
    ],
)
def test_bad_sheet(read, sheet, message):
    with pytest.raises(InputError, match=rf"sheet\.txt.*{message}"):
        read(MATRIX, sheet)


def test_sample_column_decides(read):
    sheet = "sample,control,class\na,b,x\nb,a,y\n"
    assert read(MATRIX, sheet, sample_column="Control").column("class")["a"] == "y"


def test_decimal_commas_become_points(read):
    assert list(read(MATRIX, "id;time\na;1,5\nb;2\nc;10,25\n").column("time")) == [
        "1.5",
        "2",
        "10.25",
    ]


def test_unknown_column_lists_the_others(read):
    with pytest.raises(InputError, match=r"sheet\.txt.*'grade'.*'class'"):
        read(MATRIX, "id,class\na,x\n").column("grade")


@pytest.mark.parametrize("labels", ["0 1 1", "x y y", "p q q", "1 2 2"])
def test_cls_labels(read, labels):
    assert list(read(MATRIX, f"3 2 1\n# x y\n{labels}\n").column("class")) == ["x", "y", "y"]


def test_respelled_ids_match_only_one_to_one():
    assert match_ids(["X1.a", "b-1"], ["1 a", "b.1"]).keys() == {"X1.a", "b-1"}
    assert match_ids(["run/s1.bam", "e\u0301"], ["s1", "é"]).keys() == {"run/s1.bam", "e\u0301"}
    assert match_ids(["a.1"], ["a-1", "a 1"]) == {}
    assert match_ids(["a-1", "001"], ["a 1", "1"]) == {}


@pytest.mark.parametrize(
    "table",
    [
        "#ID = probe\nID|Gene Title|Gene Symbol\nENSG01|kinase|K1\nq|x|y\n!platform_table_end\n",
        "SYMBOL,GENENAME,ENSEMBL\nK1,kinase,ENSG01.4\n",
        "ID|gene_assignment\nENSG01.5|NM_1 // K1 // kinase // 1p\ng1|---\n",
    ],
)
def test_annotation_table(read, write, table):
    genes = read(MATRIX, annotation=write(table, "genes.txt")).genes
    assert genes[["symbol", "description"]].to_numpy().tolist() == [["", ""], ["K1", "kinase"]]


def test_annotation_table_of_another_platform(read, write):
    with pytest.raises(InputError, match=r"genes\.txt.*gene ids"):
        read(MATRIX, annotation=write("id,symbol\nq,Q\n", "genes.txt"))


@pytest.mark.parametrize(
    "text",
    ["A\nNA\nA\n", "# list\nGene ID;score\nA;1\nNA;2\n", "A, NA", '"","x"\n"1","A"\n"2","NA"'],
)
def test_gene_list(write, text):
    assert read_gene_list(write(text)) == ["A", "NA"]


def test_bundled_gene_list():
    genes = read_gene_list(DATA / "leukaemia" / "informative_genes.tsv")
    assert (len(genes), genes[0]) == (50, "U22376")

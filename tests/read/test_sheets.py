"""Sample sheets, gene annotation tables and gene lists."""

import pandas as pd
import pytest

from kvote import InputError, read_dataset
from kvote.prepare.gene_lists import read_gene_columns
from kvote.read.names import match_ids
from kvote.read.sheet import sample_frame, typed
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
    [
        "A\nNA\nA\n",
        "# list\nGene ID;score\nA;1\nNA;2\n",
        "A, NA",
        "p,gene\n0.1,A\n0.2,NA\nTotal\n",
        "```\nA\nNA\n```",
        '"","x"\n"1","A"\n"2","NA"',
    ],
)
def test_gene_list(write, text):
    assert read_gene_columns(write(text))[0] == ["A", "NA"]


def test_bundled_gene_list():
    genes = read_gene_columns(DATA / "leukaemia" / "informative_genes.tsv")[0]
    assert (len(genes), genes[0]) == (50, "U22376")


def joined(read, ids, sheet):
    matrix = "gene|" + "|".join(ids) + "\ng" + "|1" * len(ids)
    return read(matrix, sheet).samples.fillna("")


@pytest.mark.parametrize(
    ("ids", "sheet", "classes"),
    [
        ("1 2 3", ",mouse,class\n1,3,z\n2,1,x\n3,2,y\n", "xyz"),
        ("1 2", ",mouse,class\n1,3,z\n2,1,x\n3,2,y\n4,4,z\n", "xy"),
        ("1 2 3 4", "id,1,2,3,4\nbatch,1,1,2,2\nday,2,3,1,3\nclass,x,y,z,z\n", "xyzz"),
        ("1 2 3", ",class\n1,x\n2,y\n3,z\n", "xyz"),
        ("1 2 3", "cage,sample,class\n1,3,z\n2,1,x\n3,2,y\n", "xyz"),
        ("TCGA.AA.0001.01A TCGA.AA.0002.01B", "id,class\nTCGA-AA-0002,y\nTCGA-AA-0001,x\n", "xy"),
        ("TCGA-AA-0001 TCGA-AA-0002", "id,class\nTCGA-AA-0002-01,y\nTCGA-AA-0001-01,x\n", "xy"),
        ("TCGA-AA-0001-01A-11R", "id,class\nTCGA-AA-0001-01A-21D,x\nTCGA-AA-0001-11A,y\n", "x"),
        # A normal sample is not its patient's tumour.
        (
            "TCGA-AA-0001-01A TCGA-AA-0001-11A TCGA-AA-0002-01A",
            "patient,sample,class\nTCGA-AA-0001,TCGA-AA-0001-01,x\nTCGA-AA-0002,TCGA-AA-0002-01,y\n",
            ["x", "", "y"],
        ),
        ("P1_T P1_N P10_T", "patient,class\nP1,x\nP10,y\n", "xxy"),
        ("GSM1_a GSM12_b", "run,class\nSRR5_GSM12,y\nSRR6_GSM1,x\n", "xy"),
        ("s/T1/quant.sf s/T2/quant.sf", "file,class\nr/T2.fq.gz,y\nr/T1.fq.gz,x\n", "xy"),
        ("S1 S1_b S2", "id,class\nS1,x\nS2,y\n", ["x", "", "y"]),
        ("mouse_1 mouse_2", "mouse,class\n2,y\n1,x\n", "xy"),
        ("P1 P2 P3", "patient,class,drug\nP1,x,a\nP1,,b\nP2,y,a\nP2,z,b\nP3,z,a\n", ["x", "", "z"]),
    ],
)
def test_join(read, ids, sheet, classes):
    assert list(joined(read, ids.split(), sheet)["class"]) == list(classes)


@pytest.mark.parametrize(
    ("ids", "sheet", "message"),
    [
        ("1 2 3", "cage,mouse,class\n1,3,z\n2,1,x\n3,2,y\n", "`sample_column`"),
        ("T_1 T_2 N_1 N_2", "id,class\n1,x\n2,x\n3,y\n4,y\n", "do not match"),
        ("T_1 T_2", ",class\n1,x\n2,y\n", "do not match"),
        ("T_1 T_2", "id,class\nN_1,x\nN_2,y\n", "do not match"),
        ("a b c", "id,class,sex\na,x,F\na,y,F\nb,y,M\nc,y,M\n", "'a' is repeated"),
    ],
)
def test_doubtful_join_is_refused(read, ids, sheet, message):
    with pytest.raises(InputError, match=message):
        joined(read, ids.split(), sheet)


@pytest.mark.parametrize("step", [1, -1])
def test_a_patients_sheet_joins_through_a_samples_sheet(write, step):
    sheets = [
        write("PATIENT_ID|OS\nq|2\np|1\n", "patients.txt"),
        write("PATIENT_ID|SAMPLE_ID|SITE\np|a|x\np|b|y\nq|c|x\n", "samples.txt"),
    ]
    assert read_dataset(write(MATRIX), sheets[::step]).samples.to_dict("list") == {
        "PATIENT_ID": list("ppq"),
        "SITE": list("xyx"),
        "OS": list("112"),
    }


def test_sheets_of_different_samples_share_their_columns(write):
    sheets = [write("id,class\na,x\n", "1.csv"), write("id,class\nb,X\nc,y\n", "2.csv")]
    dataset = read_dataset(write(MATRIX), sheets)
    assert list(dataset.column("class")) == list("XXy")
    assert dataset.source["samples_not_in_sheet"] == []


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("+|-|NA|null|None", "+|-||null|None"),
        ("1.5|-|null|[Not Available]|'--", "1.5||||"),
        ("1|1.0|2|unknown", "1|1|2|unknown"),
        ("9,000|517|1 200", "9000|517|1200"),
        ("9,000|1,200", "9,000|1,200"),
        ("0,5|1,200", "0.5|1.200"),
        ("\uff11.\uff15|2", "1.5|2"),
        ("01|02|1E5", "01|02|1E5"),
        ("1 years|2 years|3 years|4 years|5 years|6 years|unknown", "1|2|3|4|5|6|"),
        ("Tumor|tumor|Tumor|Stage I|stageI|Stage  I", "Tumor|Tumor|Tumor|Stage I|Stage I|Stage I"),
        ("AA|Aa|aa", "AA|Aa|aa"),
        ("M|m|M|F", "M|M|M|F"),
    ],
)
def test_a_column_has_one_form(cells, expected):
    for step in (1, -1):
        column = cells.split("|")[::step]
        frame, _ = sample_frame([("x", column)], list(map(str, range(len(column)))))
        assert list(frame["x"].fillna("")) == expected.split("|")[::step]


def test_typed():
    ages = [*"123456", ">89", None]
    samples = pd.DataFrame({"age": ages, "plate": ages, "grade": list("11223311")})
    table = typed(samples, ["plate"])
    assert table.dtypes.tolist() == [float, "str", "str"]
    assert (table["age"].count(), table["age"].sum()) == (6, 21)

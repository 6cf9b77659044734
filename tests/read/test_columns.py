"""Columns that are not samples or genes, in the layouts of the tools that write them."""

import numpy as np
import pandas as pd
import pytest

from kvote import InputError, read_dataset

NAMES = ["A", "A_2", "B1", "B2"]
GENES = [f"Q{n}" for n in range(40)]
RNG = np.random.default_rng(0)
VALUES = np.exp(RNG.normal(8, 2, (40, 1)) + RNG.normal(0, 0.3, (40, 4))).round(2)


def each(template, values=None):
    values = VALUES[::-1] if values is None else values
    return {template.format(name): values[:, at] for at, name in enumerate(NAMES)}


def others(*templates):
    return {name: cells for template in templates for name, cells in each(template).items()}


@pytest.fixture
def load(tmp_path):
    def load(columns, sheet=None, **settings):
        pd.DataFrame(columns).to_csv(tmp_path / "m.tsv", sep="\t", index=False)
        return read_dataset(tmp_path / "m.tsv", sheet, **settings)

    return load


MAXQUANT = {
    "Protein IDs": GENES, "Gene names": GENES, "Number of proteins": 1, "Peptides": 3,
    **others("Peptides {}", "Razor + unique peptides {}", "Sequence coverage {} [%]"),
    "Mol. weight [kDa]": 50.5, "Score": 300.1, "Intensity": 1e9, "iBAQ": 1e8, "iBAQ peptides": 9,
    **others("Intensity {}", "iBAQ {}", "MS/MS count {}"),
    **each("LFQ intensity {}", VALUES),
    "Reverse": "", "Potential contaminant": "", "id": range(40), "Peptide IDs": ["1;2", "3"] * 20,
    "Oxidation (M) site IDs": "",
}  # fmt: skip
TOOLS = {
    "MaxQuant": (MAXQUANT, "proteomics"),
    "MaxQuant without LFQ": (
        {"Protein IDs": GENES, "Score": 3.5, "Intensity": 1e9} | each("Intensity {}", VALUES),
        "proteomics",
    ),
    "FragPipe": (
        {"Protein": GENES, "Protein Probability": 1.0, "Combined Spectral Count": 7}
        | others("{} Spectral Count", "{} Unique Spectral Count", "{} Intensity")
        | others("{} MaxLFQ Unique Intensity", "{} MaxLFQ Total Intensity")
        | each("{} MaxLFQ Intensity", VALUES),
        "proteomics",
    ),
    "DIA-NN": (
        {"Protein.Group": GENES, "N.Sequences": 2} | each("/data/{}.d", VALUES), "proteomics"),
    "Cuffdiff": (
        {"tracking_id": GENES, "class_code": "-", "length": "-", "coverage": "-"}
        | each("{}_FPKM", VALUES) | others("{}_conf_lo", "{}_conf_hi"),
        None,
    ),
    "RSEM": (
        {"gene_id": GENES} | others("{}.TPM", "FPKM_{}") | each("{}.expected_count", VALUES), None),
    "Illumina": ({"ID_REF": GENES} | each("{}.AVG_Signal", VALUES) | others("{}.BEAD_STDEV"), None),
    "bare names": ({"gene": GENES} | each("{}", VALUES) | others("{}_SD"), None),
    "an average": ({"gene": GENES} | each("{}", VALUES) | {"mean_B": VALUES[:, 3]}, None),
    "a score": ({"gene": GENES, "rank": RNG.integers(1, 5, 40)} | each("{}", VALUES), None),
    "a filtered counter": ({"X": range(3, 123, 3), "gene": GENES} | each("{}", VALUES), None),
}  # fmt: skip


@pytest.mark.parametrize("tool", TOOLS)
def test_one_column_a_sample(load, write, tool):
    columns, assay = TOOLS[tool]
    dataset = load(columns, write("sample,class\nB1,y\nB2,z\nA,w\nA_2,x\n"))
    np.testing.assert_array_equal(dataset.expression.T, VALUES)
    assert list(dataset.genes.index) == GENES
    assert list(dataset.column("class")) == list("wxyz")
    assert dataset.source["assay"] == assay


def test_decoys_and_contaminants_are_not_proteins(load):
    changes = {"Protein IDs": ["CON__P1", *GENES[1:]], "Reverse": [""] * 39 + ["+"]}
    assert list(load(MAXQUANT | changes).genes.index) == GENES[1:-1]


def test_a_sample_may_be_named_like_a_measure(load):
    names = ["Norm_1", "Total_1", "CT_1", "Tum_1"]
    columns = {f"{m} {name}": VALUES[:, 0] for m in ("iBAQ", "LFQ intensity") for name in names}
    found = load({"Protein IDs": GENES} | columns).samples.index
    assert list(found) == [f"LFQ intensity {name}" for name in names]


def test_another_measure_can_be_chosen(load):
    assert load(MAXQUANT, annotation_columns="LFQ*").samples.index[0] == "iBAQ A"


def test_one_sample_with_several_measures(load):
    dataset = load({"gene_id": GENES, "length": 9, "TPM": 1.5, "expected_count": VALUES[:, 0]})
    assert dataset.expression.loc["m"].tolist() == VALUES[:, 0].tolist()


@pytest.mark.parametrize(
    "names",
    [
        ["CT_1", "CT_2", "KO_1", "KO_2"],
        ["a_count", "b_count", "a_2_count", "b_2_count"],
        ["CT_1", "CT_2", "SD_1", "SD_2"],
        ["CT_a1", "CT_a2", "SD_a1", "SD_a2"],
        ["p1", "p2", "p1_norm", "p2_norm"],
        ["ip1", "ip2", "ip1_total", "ip2_total"],
        ["liver", "heart", "lung", "blood"],
        ["signal_1", "signal_2", "noise_1", "noise_2"],
        ["Ct1", "Ct2", "Ct3", "X"],
    ],
)
def test_samples_with_suggestive_names_stay(load, names):
    dataset = load({"gene": GENES} | dict(zip(names, VALUES.T, strict=True)))
    assert (list(dataset.samples.index), dataset.source["assay"]) == (names, None)


@pytest.mark.parametrize("seed", range(5))
def test_odd_samples_at_the_edge_stay(load, seed):
    rng = np.random.default_rng(seed)
    means = np.exp(rng.normal(4, 2, 40))
    columns = {f"S{n}": rng.poisson(means) for n in range(8)}
    odd = {
        "shallow": rng.poisson(means / 30),
        "blood": rng.poisson(means * rng.lognormal(0, 2, 40)),
    }
    assert len(load({"gene": GENES} | columns | odd).samples) == 10


def test_clinical_columns_among_genes(load):
    genes = {name: RNG.normal(8, 1, 40) for name in ["ALB", *GENES, "TPM1", "TPM2", "CPM"]}
    before = {"id": [f"p{n}" for n in range(40)], "purity": RNG.random(40), "sex": ["F", "M"] * 20}
    dataset = load(before | genes | {"OS": [0, 1] * 20, "OS.time": RNG.random(40)})
    assert list(dataset.genes.index) == list(genes)
    assert set(dataset.samples) == {"purity", "sex", "OS", "OS.time"}


@pytest.mark.parametrize("header", [("Sample Name", "Target Name", "CT"), ("Var2", "gene", "x")])
@pytest.mark.parametrize("order", [0, 1])
def test_long_table(load, header, order):
    rows = [
        (name, gene, VALUES[g, s]) for s, name in enumerate(NAMES) for g, gene in enumerate(GENES)
    ]
    table = pd.DataFrame(rows, columns=header).sort_values(header[order])
    dataset = load(table.assign(arm=table[header[0]].str[0]))
    np.testing.assert_array_equal(dataset.expression.loc[NAMES, GENES].T, VALUES)
    assert list(dataset.column("arm")[NAMES]) == list("AABB")


def test_a_long_table_whose_first_rows_are_one_sample(load):
    genes = [f"Q{n}" for n in range(400)]
    table = {"gene": genes * 2, "variable": ["a"] * 400 + ["b"] * 400, "value": RNG.random(800)}
    assert load(table).expression.shape == (2, 400)


def test_only_replicate_wells_are_averaged(read):
    text = "Well,Sample,Target,Cq\nA1,1,g,20\nA2,1,g,21\nA3,2,g,Undetermined\nA4,2,h,30\nA5,,,\n"
    np.testing.assert_array_equal(read(text).expression, [[20.5, np.nan], [np.nan, 30]])
    with pytest.raises(InputError, match="'g' has several values in sample '1'"):
        read(text.replace("Cq", "TPM"))

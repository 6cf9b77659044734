"""One identity for each gene: spellings, the human table, annotations and chromosomes."""

import lzma

import numpy as np
import pandas as pd
import pytest

import kvote
from builders import planted, prepared
from kvote.genes import human
from kvote.genes.identity import human_genes, resolve
from kvote.prepare.sex import sex_roles
from kvote.report.methods import methods_paragraph
from places import DATA, ROOT

REPORTED = ROOT / "tests/fixtures/reported"
QUICK = {"k": 2, "null_replicates": 0}
TP53 = ["TP53", "tp53", "TP53|7157", "TP53 (7157)", "ENSG00000141510.16", "ENSG00000141510_TP53"]
TP53 += ["TP53_ENSG00000141510", "7157", "NM_000546.6", "ENST00000269305.9", "WRAP53 /// TP53"]


def symbols_of(ids):
    frame = pd.DataFrame(np.ones((2, len(ids))), ["a", "b"], ids)
    return kvote.Dataset.from_frame(frame).genes["symbol"].tolist()


@pytest.mark.parametrize("wanted", TP53)
def test_every_spelling_finds_every_other(wanted):
    for own in TP53:
        assert resolve([wanted, "ABSENT"], ["EGFR", own, "TP53BP1"]) == [[1], []], own


def test_close_names_stay_apart():
    assert resolve(["ACTB", "actb"], ["Actb", "ACTB", "ACTB /// POTEE"]) == [[1, 2], [0, 1, 2]]
    assert resolve(["NM_000546"], ["NM_001126112", "NM_000546.6"]) == [[1]]
    assert resolve(["at", "AKT", "A|1"], ["1007_s_at", "AKT_pS473", "B|1"]) == [[], [], []]


def test_ids_get_their_symbols():
    ids = ["ENSG00000141510.16", "1956", "NM_000546", "OLD|7157", "?|7157", "chr1|7157", "p_at"]
    assert symbols_of(ids) == ["TP53", "EGFR", "TP53", "OLD", "", "", ""]


def test_row_numbers_are_not_entrez_ids():
    rng = np.random.default_rng(0)
    some = [rng.choice(rows, 300, replace=False) for rows in (2000, 20_000, 60_000)]
    for numbers in (range(1, 9000), range(1001, 1100), *some):
        assert not human_genes(list(map(str, numbers)))
    rows, symbols = ["1", "2", "3"], ["EGFR", "X", "A2M"]
    assert resolve(["2"], rows, symbols) == [[1]]
    assert resolve(["2", "1956"], rows, symbols) == [[2], [0]]


def test_symbols_do_not_open_the_table():
    human.genes_by.cache_clear()
    assert symbols_of(["TP53", "HLA-A"]) == ["", ""]
    assert resolve(["TP53", "ABSENT"], ["TP53", "HLA-A"]) == [[0], []]
    assert not human.genes_by.cache_info().currsize


def test_the_table_is_small_and_of_the_stated_version():
    with lzma.open(human.TABLE, "rt") as table:
        assert next(table) == f"# {human.SOURCE}\n"
        assert tuple(next(table).split()) == human.COLUMNS
    assert human.TABLE.stat().st_size < 2e6


def test_the_users_symbol_wins_and_an_annotations_ids_give_symbols(tmp_path):
    matrix, table = tmp_path / "matrix.csv", tmp_path / "table.csv"
    matrix.write_text("id,symbol,a,b\n7157,OWN,1,2\n1956,,3,4\n672,,5,6\np_at,,7,8\n")
    table.write_text("id,symbol,Entrez Gene\n672,GIVEN,\np_at,,2099\n")
    dataset = kvote.read_dataset(matrix, annotation=str(table))
    assert dataset.genes["symbol"].tolist() == ["OWN", "EGFR", "GIVEN", "ESR1"]


def test_counts_with_ensembl_ids_need_no_setting():
    genes = dict(list(human.genes_by("ensembl").items())[2000:2200])
    symbols = [gene.symbol for gene in genes.values()]
    values, groups = planted([14, 12])
    sets = {"first": symbols[::3], "second": symbols[1::3]}
    found = kvote.discover(values.set_axis(list(genes), axis=1), gene_sets=sets, **QUICK)
    assert set(found.markers["symbol"]) <= set(symbols)
    assert found.enrichment.groupby("cluster")["gene_set"].first().tolist() == list(sets)
    assert human.SOURCE in methods_paragraph(found)
    calls = kvote.classify(found.model, values.set_axis(symbols, axis=1))
    assert calls["cluster"].tolist() == list(groups + 1)


def test_y_genes_come_from_the_table_without_those_shared_with_x():
    ids = ["MIR9985", "ENSG00000165246", "CD99", "HEY", "DDX3X /// DDX3Y", "UTY (7404)"]
    roles = sex_roles(pd.DataFrame({"symbol": ""}, ids), False)
    assert roles.tolist() == ["other", "other", "", "", "other", "male"]
    entrez = pd.DataFrame(np.ones((2, 3)), ["a", "b"], ["7503", "6192", "7157"])
    assert sex_roles(kvote.Dataset.from_frame(entrez).genes, False).tolist() == ["xist", "male", ""]


def methylation(folder, annotation):
    """Both sexes and no subtypes. The first 140 of the 3,000 probes are on X."""
    rng, female = np.random.default_rng(0), np.arange(40) % 2
    logits = rng.normal(0, 2, 3000) + rng.normal(0, 0.3, (40, 3000))
    logits[:, :140] = np.where(female[:, None], 0, -3) + rng.normal(0, 0.3, (40, 140))
    probes = pd.Index([f"cg{number:08d}" for number in range(3000)], name="ID")
    betas = pd.DataFrame(1 / (1 + np.exp(-logits.T)), probes).add_prefix("s")
    betas.round(3).to_csv(folder / "betas.csv")
    columns = {name: [x] * 140 + [other] * 2860 for name, (x, other) in annotation.items()}
    pd.DataFrame(columns, probes).to_csv(folder / "platform.csv")
    return kvote.read_dataset(folder / "betas.csv", annotation=str(folder / "platform.csv"))


def test_methylation_does_not_split_by_sex(tmp_path):
    assert kvote.discover(methylation(tmp_path, {"Symbol": "AB", "CHR": "X7"})).k == 1


@pytest.mark.parametrize(
    "annotation",
    [
        {"CpG_chrm": ("chrX", "chr7")},
        {"Chromosome_36": ("23", "7")},
        {"UCSC_RefGene_Name": ("AR;AR", "EGFR")},
    ],
)
def test_probes_on_x_are_left_out(tmp_path, annotation):
    facts = prepared(methylation(tmp_path, annotation)).facts
    assert len(facts["sex_genes"]) == 140
    assert "chromosome" not in " ".join(facts["warnings"])


def test_unknown_chromosomes_are_warned_of(tmp_path):
    dataset = methylation(tmp_path, {"Symbol": ("G1", "G2")})
    assert "No chromosome is known for 3,000" in " ".join(prepared(dataset).facts["warnings"])
    assert "chromosome" not in " ".join(prepared(dataset, sex_genes="keep").facts["warnings"])


def test_a_model_matches_ids_in_another_column():
    folder = REPORTED / "classify-ids-in-another-column"
    calls = kvote.classify(kvote.discover(folder / "train.tsv", **QUICK).model, folder / "new.csv")
    assert sorted(calls["cluster"]) == [1] * 5 + [2] * 5


def test_a_list_is_read_from_the_column_that_matches():
    folder = REPORTED / "gene-list-symbols-in-later-column"
    done = prepared(kvote.read_dataset(folder / "matrix.tsv"), genes={"file": folder / "genes.csv"})
    assert len(done.layer.prepared.genes) == 30
    assert not done.layer.provenance.warnings


@pytest.mark.parametrize("form", ["{0}|{1}", "{0} ({1})", "ENSG90000{1}|{0}", "{0} /// Z{1}"])
def test_a_symbol_inside_an_id_matches(form):
    folder = REPORTED / "symbol-inside-gene-id"
    values = pd.read_csv(folder / "matrix.tsv", sep="\t", index_col=0).T
    found = kvote.discover(
        values.rename(columns=lambda gene: form.format(*gene.split("|"))),
        genes={"file": folder / "genes.txt"},
        gene_sets=folder / "sets.gmt",
        **QUICK,
    )
    assert (found.preparation["n_genes"], found.gene_sets["tested"]) == (40, 2)
    calls = kvote.classify(found.model, values.rename(columns=lambda gene: gene.split("|")[0]))
    assert calls["cluster"].tolist() == list(found.labels)


def test_bundled_probes_have_symbols():
    folder = DATA / "leukaemia"
    annotation = str(folder / "annotation.tsv.gz")
    genes = kvote.read_dataset(folder / "expression.tsv.gz", annotation=annotation).genes
    assert genes.loc[["M23197", "X95735"], "symbol"].tolist() == ["CD33", "ZYX"]

"""Gene sets in each of their forms."""

from pathlib import Path

import pytest

import kvote
from builders import planted
from kvote.explain.gene_sets import read_gene_sets
from kvote.settings.config import Entry, anchored, named_files
from places import ROOT

QUICK = {"k": 2, "null_replicates": 0}
SETS = {"up": ["TP53", "MYC", "CD4"], "down": ["EGFR", "KIT"]}
LONG = "up|TP53\nup|MYC\nup|CD4\ndown|EGFR\ndown|KIT"


def read(folder, name, text):
    (folder / name).write_text(text.replace("|", "\t"))
    return read_gene_sets([str(folder / name)])


@pytest.mark.parametrize(
    ("name", "text", "description"),
    [
        ("s.gmt", "up|It rises|TP53|MYC|CD4\ndown|na|EGFR|KIT|", "It rises"),
        ("s.gmt", "up|CUSTOM|TP53|MYC|CD4\ndown|CUSTOM|EGFR|KIT", "CUSTOM"),
        ("s.gmt", "up|GO:0001|TP53|MYC|CD4\ndown|GO:0002|EGFR|KIT", "GO:0001"),
        ("s.gmt", "up|3|TP53|MYC|CD4\ndown|2|EGFR|KIT", "3"),
        ("s.gmt", "up|TP53|MYC|CD4\ndown|EGFR|KIT", ""),
        ("s.gmt", "up|TP53,1.0|MYC,-0.5|CD4,1\ndown|EGFR,1e-3|KIT,2", ""),
        ("s.txt", "up||TP53,1.0|MYC,0.5|CD4,1\ndown||EGFR,1|KIT,2", ""),
        ("s.gmx", "up|down\nIt rises|na\nTP53|EGFR\nMYC|KIT\nCD4", "It rises"),
        ("s.gmx", "up|down\nTP53|EGFR\nMYC|KIT\nCD4|", ""),
        ("s.csv", "down,up\nEGFR,TP53\nKIT,MYC\n,CD4", ""),
        ("s.csv", "up,down\nna,na\nTP53,EGFR\nMYC,KIT\nCD4,", ""),
        ("s.tsv", LONG, ""),
        ("s.tsv", f"My sets\nterm|gene\n{LONG}", ""),
        ("s.csv", "gene,weight,set\nTP53,1,up\nMYC,1,up\nCD4,1,up\nEGFR,1,down\nKIT,1,down", ""),
        ("s.tsv", "name|description|genes\nup|It rises|TP53, MYC, CD4\ndown||EGFR;KIT", "It rises"),
    ],
)
def test_each_form_gives_the_same_sets(tmp_path, name, text, description):
    sets = read(tmp_path, name, text)
    assert {name: gene_set.genes for name, gene_set in sets.items()} == SETS
    assert sets["up"].description == description


@pytest.mark.parametrize(
    ("text", "message"),
    [("A1|B1|C1\nA2|B2|C2\nA3|B3|C3", r"`\.gmt` for rows"), ("TP53\nMYC", "no gene set")],
)
def test_an_unclear_file_is_refused(tmp_path, text, message):
    with pytest.raises(kvote.InputError, match=message):
        read(tmp_path, "sets.txt", text)


@pytest.mark.parametrize(
    ("case", "sizes"),
    [
        ("gene-sets-as-long-table", [12] * 3),
        ("gene-sets-in-columns", [13] * 9),
        ("gene-sets-without-description", [5, 8, 12]),
    ],
)
def test_reported_files(case, sizes):
    folder = ROOT / "tests/fixtures/reported" / case
    found = kvote.discover(folder / "matrix.tsv", gene_sets=next(folder.glob("sets.*")), **QUICK)
    assert sorted(found.enrichment.query("cluster == 1")["genes"]) == sizes
    if case == "gene-sets-in-columns":
        assert "PROGRAM_1" in found.enrichment.groupby("cluster")["gene_set"].first().tolist()


def test_a_description_reaches_the_table_and_the_report(tmp_path):
    values, file = planted([14, 12], genes=90)[0], tmp_path / "sets.gmt"
    rows = [["a", "Raised <early>", *values.columns[::3]], ["b", "na", *values.columns[1::3]]]
    file.write_text("\n".join(map("\t".join, rows)))
    found = kvote.discover(values, gene_sets=file, **QUICK)
    assert found.enrichment.query("gene_set == 'a'")["description"].unique() == ["Raised <early>"]
    found.save(tmp_path / "run")
    page = (tmp_path / "run/report.html").read_text()
    assert "Raised &lt;early&gt;" in page
    assert '"small">nan' not in page


def test_a_mappings_genes_are_not_paths():
    sets = {"file": ["TP53"], "samples": [7157], "empty": []}
    entry = Entry.checked({"expression": "m.tsv", "gene_sets": sets}).model_dump()
    assert entry["gene_sets"] == sets | {"samples": ["7157"]}
    assert anchored(entry, Path("/study"))["gene_sets"] == entry["gene_sets"]
    assert [location for location, _ in named_files(entry)] == ["m.tsv"]

"""The default workflow on the bundled data: both papers, `discover` and Golub's test samples."""

import re

import pandas as pd
import pytest

from builders import snakemake, summary
from kvote.tables import read_table
from places import DATA, ROOT

pytestmark = pytest.mark.slow

LEUKAEMIA = "datasets/leukaemia/bolshakova2006"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundled")
    snakemake(folder)
    assert "Nothing to be done" in snakemake(folder)
    return folder / "results"


@pytest.fixture(scope="module")
def claims(results):
    return read_table(results / "papers/claims.tsv")


def classes(dataset):
    return pd.read_csv(DATA / dataset / "samples.tsv", sep="\t", index_col=0)["class"]


def clusters(results, dataset, protocol, algorithm, k):
    table = read_table(results / f"datasets/{dataset}/{protocol}/partitions.tsv")
    table = table[(table["algorithm"] == algorithm) & (table["k"] == k)]
    names = table["sample"].map(classes(dataset))
    return [group.value_counts().to_dict() for _, group in names.groupby(table["cluster"])]


def claim(claims, text, protocol="bolshakova2006"):
    return claims.set_index(["claim", "protocol"]).loc[text, protocol]


def test_leukaemia_hierarchical_is_the_published_split(results):
    found = clusters(results, "leukaemia", "bolshakova2006", "hierarchical-complete", 3)
    assert found == [{"ALL": 27, "AML": 2}, {"AML": 5}, {"AML": 4}]


def test_cns_hierarchical_isolates_the_normal_cerebella(results):
    assert {"Ncer": 4} in clusters(results, "cns", "bolshakova2006", "hierarchical-complete", 4)


def test_colon_without_the_t_test_is_the_published_row(results, claims):
    table = read_table(results / "papers/raza2014/table2.tsv").set_index(["Dataset", "Protocol"])
    row = table.loc["colon", "raza2014"]
    assert row["K-means":"EM"].tolist() == ["71/29", "98/2", "69/31", "69/31"]
    assert table["ARI is"].tolist() == ["independent", "circular"] * 5
    for algorithm in ("k-means", "density-based", "EM"):
        found = claim(claims, f"Cluster sizes in percent for colon, {algorithm}", "raza2014")
        assert found["share_ten_starts"] > 0.5


def test_most_seeds_give_the_published_leukaemia_kmeans_split(results, claims):
    run = results / LEUKAEMIA
    known = classes("leukaemia")[read_table(run / "partitions.tsv")["sample"].unique()].to_numpy()
    sweep = read_table(run / "sweep/partitions.tsv")
    sweep = sweep.query("starts == 1 and algorithm == 'kmeans' and k == 2")
    splits = [
        pd.crosstab([labels.split()], known).to_numpy().tolist() for labels in sweep["labels"]
    ]
    share = splits.count([[27, 1], [0, 10]]) / 30
    assert share > 0.5
    reported = claim(claims, "The leukaemia clusters, k-means")["share_one_start"]
    assert reported == pytest.approx(share, abs=0.001)


def test_the_vote_reproduces_for_leukaemia_but_not_for_cns(claims):
    leukaemia = claim(claims, "The vote picks k = 2 for leukaemia")
    assert (leukaemia["verdict"], leukaemia["seeds"]) == ("reproduced", 30)
    assert leukaemia["share_one_start"] > 0.5
    cns = claim(claims, "k = 4 is best for CNS, by the vote over all algorithms")
    assert cns["verdict"] == "not reproduced"


def test_each_claim_has_one_row_whose_links_lead_somewhere(results, claims):
    assert len(claims) == claims["claim"].nunique() == 63
    page, index = ((results / it).read_text() for it in ("papers/claims.html", "index.html"))
    for path, anchor in re.findall(r'href="\.\./([^"#]+)#?([^"]*)"', page):
        assert (results / path).exists() and (not anchor or f'id="{anchor}"' in index)
    for text in page, index:
        assert "reproduce only without the t-test" in text and "Ncer, normal cerebellum" in text
    row = claim(claims, "Cluster sizes in percent for colon, k-means", "raza2014")
    assert row[["ours", "other_ours", "other_verdict"]].tolist() == [
        "71/29",
        "79/21",
        "not reproduced",
    ]


def test_stand_ins_are_labelled_and_never_compared(claims):
    theirs = claims[claims["dataset"].str.contains("breast|lung|ovarian|prostate")]
    assert theirs["dataset"].str.contains("stand-in").all()
    assert set(theirs["verdict"]) == {"not comparable"}


def test_table_7_ranks_tables_4_and_5(results):
    four, five, seven = (
        read_table(results / f"papers/bolshakova2006/table{n}.tsv", text=True) for n in (4, 5, 7)
    )

    def numbers(table):
        return table.filter(like="n=").map(lambda cell: float(cell.rstrip("*")))

    votes, scores = numbers(seven).to_numpy(), read_table(results / LEUKAEMIA / "indices.tsv")
    for first, (table, index, sign) in enumerate(
        [(four, "c_index", -1), (five, "goodman_kruskal", 1)]
    ):
        values = pd.DataFrame(scores[scores["index"] == index]["value"].to_numpy().reshape(3, 9))
        assert numbers(table).to_numpy() == pytest.approx(values.to_numpy(), abs=0.00005)
        assert ((sign * values).rank(axis=1).to_numpy() == votes[first:6:2]).all()
    assert votes[6] == pytest.approx(votes[:6].mean(axis=0), abs=0.005)
    assert four.set_index("Clustering").loc["Complete linkage", "n=3"].endswith("*")


def test_the_index_shows_every_figure_and_links_only_to_what_exists(results):
    links = re.findall(r'(?:href|src)="([^"#:]+)"', (results / "index.html").read_text())
    assert all((results / link).is_file() for link in links)
    figures = {str(it.relative_to(results)) for it in results.glob("papers/*/*.png")}
    assert len(figures) == 5
    assert figures <= set(links)
    assert sum(link.endswith("discover/report.html") for link in links) == 7


def test_golubs_test_samples_fall_in_the_cluster_of_their_class(results):
    run, known = results / "datasets/leukaemia/golub1999", classes("leukaemia")
    training = read_table(run / "assignments.tsv", text=True).set_index("sample")["cluster"]
    meaning = known[training.index].groupby(training).agg(lambda names: names.mode()[0])
    new = read_table(run / "classified.tsv", text=True).set_index("sample")["cluster"]
    assert (len(training), len(new)) == (38, 34)
    assert (new.map(meaning) == known[new.index]).sum() >= 31


def test_the_normal_cerebella_are_not_discarded(results):
    assert not [it for it in summary(results.parent, "cns")["outliers"] if it.startswith("Ncer")]


def test_a_report_of_200_samples_can_be_emailed(results):
    assert (results / "datasets/lung/discover/report.html").stat().st_size < 5e6


def test_the_manual_counts_the_verdicts_correctly(claims):
    page = (ROOT / "docs/papers.md").read_text()
    for paper, verdicts in claims.groupby("paper")["verdict"]:
        counts = [
            (verdicts == it).sum() for it in ("reproduced", "not reproduced", "not comparable")
        ]
        assert f"| `{paper}` | {' | '.join(map(str, counts))} |" in page

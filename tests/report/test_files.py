"""What the report stage leaves in a run's folder, and what the pages say."""

import html
import re
from dataclasses import replace

import pandas as pd
import pytest
from pypdf import PdfReader

import kvote
from builders import planted
from kvote.report import workbook
from kvote.report.headline import belief, heading, survival_finding, tie
from kvote.report.html import decimal, p_statement, with_code
from kvote.report.index import write_index
from kvote.report.levels import matches_class, unproven
from kvote.report.methods import methods_paragraph, references
from kvote.report.page import write_report
from report.studies import CLASS, TRICKY


def sheets(path):
    return pd.read_excel(path, None, engine="calamine", dtype=object, keep_default_na=False)


def text_of(path):
    return html.unescape(re.sub("<[^>]*>", "", path.read_text(encoding="utf-8")))


def test_the_shared_runs_have_each_verdict(study, gradient, noise):
    assert [it.run.verdict for it in (study, gradient, noise)] == ["distinct", "continuous", "none"]
    assert (study.run.summary["levels"], study.run.outliers) == ([2, 4, 8], ["s200"])


def test_three_levels_of_200_samples_are_small_and_name_no_folder(study, results):
    assert (study.folder / "report.html").stat().st_size <= 3e6
    page = (study.folder / "report.html").read_text(encoding="utf-8")
    assert str(results.parent) not in page


def test_a_loaded_run_gives_the_same_page(noise, tmp_path):
    write_report(tmp_path, noise.run)
    assert (tmp_path / "report.html").read_bytes() == (noise.folder / "report.html").read_bytes()


def test_the_headline_has_the_plain_names_and_other_levels_have_folders(study, noise):
    def drawn(folder):
        return {it.stem for it in folder.glob("*.png")} & {it.stem for it in folder.glob("*.pdf")}

    always = {"null", "votes", "index_curves", "consensus", "consensus_cdf", "splits", "dendrogram"}
    of_a_level = {"components", "silhouettes", "markers", "survival", "forest"}
    of_a_level |= {"flow", "pathways", "set_scores"}
    figures = study.folder / "figures"
    assert drawn(figures) == always | of_a_level | {"programs"}
    for k in {2, 4, 8} - {study.run.best_k}:
        assert drawn(figures / f"k{k}") == of_a_level
    assert drawn(figures / "validation/second.cohort") == {"markers", "survival", "forest"}
    assert drawn(noise.folder / "figures") == always | {"components"}


def test_pdf_figures_embed_truetype_and_keep_awkward_text(study):
    for file in study.folder.rglob("*.pdf"):
        for font in PdfReader(file).pages[0]["/Resources"]["/Font"].values():
            assert "/FontFile2" in font.get_object()["/DescendantFonts"][0]["/FontDescriptor"]
    text = PdfReader(study.folder / "figures/markers.pdf").pages[0].extract_text()
    assert CLASS in text


def test_a_figure_leaves_its_caveats_to_the_caption(gradient):
    text = PdfReader(gradient.folder / "figures/survival.pdf").pages[0].extract_text()
    assert "Log-rank" in text and "gap" not in text
    page = (gradient.folder / "report.html").read_text(encoding="utf-8")
    assert not re.search('class="doubt">No gap', page)


def test_a_finer_split_without_a_gap_is_named_at_its_level_only(study):
    tree = study.run.tree.copy()
    tree.loc[tree["group"] == "1", "verdict"] = "continuous"
    run = replace(study.run, tree=tree)
    first, second = sorted(tree.loc[tree["parent"] == "1", "cluster"])
    assert unproven(run.at(2)) == ""
    assert f"between clusters {first} and {second} showed no clear gap" in unproven(run.at(4))
    assert unproven(run.at(8)) == ""


def test_the_workbook_has_every_level_and_keeps_text_as_text(study, tmp_path):
    book, run = sheets(study.folder / "results.xlsx"), study.run
    pd.testing.assert_frame_equal(book["assignments"], run.assignments.fillna("").astype(object))
    assert set(TRICKY) <= set(book["assignments"]["sample"])
    for k in run.explained:
        sheet = book["markers" if k == run.best_k else f"markers k{k}"]
        assert sheet["gene"].tolist() == run.at(k).markers["gene"].tolist()
    assert len(book["cohort1 assignments"]) == 64
    assert book["samples"]["age"].tolist() == run.sheet["age"].astype(float).tolist()
    assert set(book["samples"][CLASS]) == set(TRICKY[:4])
    for name in "ab":
        workbook.write_workbook(tmp_path / name, {"tree": run.tree})
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_table_beyond_excels_limits_goes_on_in_further_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 2)
    monkeypatch.setattr(workbook, "MOST_COLUMNS", 2)
    table = pd.DataFrame({"a": [1, 2, 3], "b": [4, 5, 6], "c": [7, 8, 9]})
    workbook.write_workbook(tmp_path / "book.xlsx", {"long": table})
    found = {name: it.to_numpy().tolist() for name, it in sheets(tmp_path / "book.xlsx").items()}
    assert list(found) == ["long", "long (2)", "long (3)", "long (4)"]
    assert list(found.values()) == [[[1, 4], [2, 5]], [[3, 6]], [[7], [8]], [[9]]]


def test_the_methods_can_go_into_a_paper(study):
    paragraph = methods_paragraph(study.run)
    assert not re.search(r"`|\(0 raised\)|(\b[\d,]+) most variable of \1\b|  ", paragraph)
    for topic in "16 samples that took no part", "adjusted for age", "gene sets", "second.cohort":
        assert topic in paragraph
    listed = " ".join(references(study.run, paragraph))
    for author, year in re.findall(r"\((\w+)[\w .]* ((?:19|20)\d\d)\)", paragraph):
        assert re.search(rf"{author} [^()]*\({year}\)", listed)


def test_new_samples_are_matched_to_their_clusters_commonest_class(study):
    level = study.run.at(4)
    assert matches_class(level).tolist() == [True] * 16
    calls = level.classified.assign(cluster=["unassigned", *[1] * 15])
    level = replace(level, by_level={4: replace(level.level, classified=calls)})
    commonest = level.classes[level.labels.index[level.labels == 1]].mode()[0]
    expected = (level.classes[level.classified["sample"][1:]] == commonest).sum()
    assert (matches_class(level).sum(), len(matches_class(level))) == (expected, 16)


def test_a_circular_protocol_is_not_believed(tmp_path):
    frame, labels = planted([10, 10])
    settings = {"k": 2, "resamples": 0, "circular": True, "class": "type"}
    run = kvote.discover(frame, samples=labels.to_frame("type"), **settings)
    assert run.agreement["circular"].all()
    assert "Not on this evidence" in run._repr_html_()
    assert "without clusters. This is circular" in run._repr_html_()


def answering(run, **changes):
    """The run, as if it had found three distinct groups without a warning."""
    plain = {"k": 3, "best_k": 3, "verdict": "distinct", "warnings": [], "fragile": False}
    levels = {3: replace(run.level, warnings=[])}
    choice = replace(run.choice, **plain | changes)
    return replace(run, choice=choice, by_level=levels, preparation={"warnings": []})


@pytest.mark.parametrize(
    ("changes", "cohorts", "title", "word"),
    [
        ({}, [], "3 distinct groups", "Yes"),
        ({}, ["absent"], "3 distinct groups", "Only in this cohort"),
        ({}, ["distinct", "absent"], "3 distinct groups", "Only in part"),
        ({"chains": [[1, 2]]}, [], "3 groups, some touching", "Yes, but some touch"),
        ({"fragile": True}, [], "3 distinct groups", "Yes, but not their number"),
        ({"verdict": None}, [], "3 groups, by vote", "Not tested"),
        ({"verdict": "none", "forced": True}, [], "3 groups, as requested", "No"),
        ({"verdict": "none", "k": 1}, [], "No groups", "No"),
        (
            {"verdict": "none", "k": 1, "too_few": True},
            [],
            "Too few samples to tell",
            "Cannot tell",
        ),
        (
            {"verdict": "continuous", "k": 1},
            ["overlapping"],
            "Variation, but no distinct groups",
            "As overlapping subtypes",
        ),
    ],
)
def test_the_answer_in_words(study, changes, cohorts, title, word):
    (cohort,) = study.run.validations.values()
    validations = {
        f"c{i}": replace(cohort, outcome=replace(cohort.outcome, k=3, verdict=verdict))
        for i, verdict in enumerate(cohorts)
    }
    run = replace(answering(study.run, **changes), validations=validations)
    assert (heading(run.choice), belief(run).word) == (title, word)


@pytest.mark.parametrize(("second", "is_tie"), [(0.39, True), (0.3, False)])
def test_a_close_vote_is_a_tie(study, second, is_tie):
    run = answering(study.run, runner_up=2, mean_votes={"2": second, "3": 0.41})
    assert ("a tie between 3 and 2" in tie(run.choice)) == is_tie


@pytest.mark.parametrize(
    ("plain", "adjusted", "words"),
    [(0.005, 0.36, "but not after"), (0.005, 0.01, "even after"), (0.3, 0.01, "but it does after")],
)
def test_survival_is_stated_with_its_adjustment(study, plain, adjusted, words):
    facts = {"p_value": plain, "adjusted_p_value": adjusted, "adjusted_for": ["age"]}
    tests = replace(study.run.survival_tests, **facts, confounded_p_value=None, complete_p_value=0)
    assert f"{words} allowing for age" in survival_finding(tests, {})


def test_a_notebook_gets_an_escaped_summary(study, noise):
    shown = study.run._repr_html_()
    assert "&lt;b&gt;Basal" in shown
    assert "<b>" not in shown
    assert "Cluster (k = 8)" in study.run.at(8)._repr_html_()
    assert "<table>" not in noise.run._repr_html_()


@pytest.mark.parametrize("failed", ["study", "study/discover"])
def test_the_index_names_a_failure_and_hides_its_earlier_results(results, study, failed):
    write_index(results, {"study": {"protocols": ["discover"]}}, {failed: "line 3: <bad> cell"})
    assert f"{failed} failed" in text_of(results / "index.html")
    assert "line 3: <bad> cell" in text_of(results / "index.html")
    assert "report.html" not in (results / "index.html").read_text(encoding="utf-8")


def test_the_index_appears_when_nothing_else_did(tmp_path):
    write_index(tmp_path / "results", {"a": {"protocols": ["discover"]}}, {"papers": "No data."})
    assert "Not finished" in text_of(tmp_path / "results" / "index.html")


def test_numbers_and_code_as_a_reader_wants_them():
    assert [*map(p_statement, (0.0312, 2.5e-7, 0.0))] == ["p = 0.031", "p = 2.5e-7", "p < 1e-16"]
    assert [decimal(value) for value in (-0.001, float("inf"))] == ["0.00", "∞"]
    assert with_code("Set `<k>`.") == "Set <code>&lt;k&gt;</code>."


def test_one_level_leads_to_every_other_and_keeps_its_names(study):
    run = study.run
    other = next(k for k in run.summary["levels"] if k != run.best_k)
    level = run.at(other).named({1: "First"})
    assert level.clusters["name"][0] == level.at(other).clusters["name"][0] == "First"
    assert level.at(run.best_k).markers is run.markers
    with pytest.raises(kvote.InputError, match="must be text"):
        run.named({1: 5})

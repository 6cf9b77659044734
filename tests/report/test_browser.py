"""The pages as a reader meets them, in a headless browser."""

import io
import re
import shutil
import zipfile
from xml.etree import ElementTree

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from pypdf import PdfReader

import kvote
from builders import call, planted
from kvote.files import write_json, write_text
from kvote.report.index import write_claims, write_index
from kvote.report.methods import methods_paragraph
from kvote.tables import write_table
from report.studies import TRICKY, save

pytestmark = pytest.mark.slow

PHONE = {"width": 360, "height": 740}
ROWS = "#sample-table tbody tr"
BROKEN_WORDS = """() => {
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  const range = document.createRange(), broken = [];
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/[a-z]{4,}/gi)) {
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      const lines = new Set([...range.getClientRects()].map((box) => Math.round(box.top)));
      if (lines.size > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""
CLAIMS = pd.DataFrame(
    {
        "paper": "p",
        "source": "Table 1",
        "claim": ["k = 2 is best", "<b>k</b> = 4 is best", "Index values"] * 10,
        "dataset": "study",
        "datasets": "study",
        "protocol": "discover",
        "table": "table1",
        "other_protocol": "later",
        "other_ours": "4",
        "other_verdict": "not reproduced",
        "published": "2",
        "ours": "3",
        "verdict": ["reproduced", "not reproduced", "not comparable"] * 10,
        "seeds": pd.array([30, 30, None] * 10, "Int64"),
        "reason": "holds for 23 of 30 seeds, but not the seed shown",
    }
)


@pytest.fixture
def page(browser):
    """A page that fails the test on any console message, script error or network request."""
    context, problems = browser.new_context(offline=True), []
    context.set_default_timeout(30_000)
    page = context.new_page()
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda it: it.url.startswith("http") and problems.append(it.url))
    yield page
    context.close()
    assert problems == []


@pytest.fixture
def sent(page, study, tmp_path):
    """The study's report, away from its folder."""
    return visit(page, shutil.copy(study.folder / "report.html", tmp_path / "sent.html"))


@pytest.fixture(scope="module")
def large(results):
    run = kvote.discover(planted([900, 700, 400], genes=40)[0], k=3, resamples=0, null_replicates=0)
    return save(run, results, "large")


@pytest.fixture(scope="module")
def pages(results, study, gradient, noise, large):
    """Every kind of page. The index has a failed run, an unfinished one and a paper."""
    papers, columns = results / "papers", [f"n={k}" for k in range(2, 16)]
    write_table(
        papers / "ours.tsv", pd.DataFrame([["0.1000*"] * 14 + ["last"]], None, [*columns, "z"])
    )
    write_text(papers / "theirs.tsv", "k\tscore\n2\t<b>x</b>\n")
    item = {"name": "table1", "title": "Table 1", "caption": "Scores.", "table": "papers/ours.tsv"}
    items = [item | {"published": "papers/theirs.tsv", "figure": "papers/absent.png"}]
    about = {"paper": "p", "title": "P", "summary": ["Half of it holds."], "terms": "A is a."}
    write_json(papers / "contents.json", [about | {"items": items}])
    write_table(papers / "claims.tsv", CLAIMS)
    write_claims(papers / "claims.html", CLAIMS, [about])
    reports = {"study": study, "gradient": gradient, "noise": noise, "large": large}
    datasets = {name: {"protocols": ["discover"]} for name in reports}
    datasets["study"] = {"title": "<b>title</b>", "protocols": ["discover", "later", "broken"]}
    write_index(results, datasets, {"study/broken": "long" * 50})
    files = {name: it.folder / "report.html" for name, it in reports.items()}
    return files | {"index": results / "index.html", "claims": papers / "claims.html"}


def visit(page, file):
    page.goto(file.as_uri())
    if file.name not in ("index.html", "claims.html"):
        page.wait_for_selector(ROWS)
    return page


def column(page, number, rows=ROWS):
    return [it.strip() for it in page.locator(f"{rows} > :nth-child({number})").all_text_contents()]


def downloaded(page, selector):
    with page.expect_download() as waiting:
        page.locator(selector).locator("visible=true").first.click()
    return waiting.value.path().read_bytes()


def workbook(page, selector):
    file = io.BytesIO(downloaded(page, selector))
    with zipfile.ZipFile(file) as archive:  # reading checks each checksum
        for name in archive.namelist():
            assert ElementTree.fromstring(archive.read(name)).find(".//{*}f") is None
    return pd.read_excel(file, None, engine="calamine", dtype=object, keep_default_na=False)


def printed(page):
    sheets = PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    return [" ".join(sheet.extract_text().split()) for sheet in sheets]


def test_the_first_screen_answers_without_statistics(sent, study):
    assert sent.inner_text("h1") == f"{study.run.k} distinct groups"
    assert "Yes, with care" in sent.inner_text("#belief")
    assert f"In second.cohort, {study.run.k} of {study.run.k} recur" in sent.inner_text("#belief")
    assert "p =" not in sent.inner_text(".questions")
    expect(sent.locator(".questions")).to_be_in_viewport(ratio=1)
    for text in "follow the column 'plate'", "s200":
        assert text in sent.inner_text("#answer")
    order = sent.eval_on_selector_all("section", "all => all.map(it => it.id)")
    assert order.index("markers") < order.index("validation") < order.index("evidence")


@pytest.mark.parametrize("k", [2, 4, 8])
def test_the_switch_moves_the_whole_page(sent, study, k):
    level = study.run.at(k)
    sent.click(f".switch [data-k='{k}']")
    clusters = [*level.labels, *level.classified["cluster"]]
    assert [it.split()[0] for it in column(sent, 2)] == list(map(str, clusters))
    assert column(sent, 4)[:20] == [f"{it:.2f}" for it in level.confidence[:20]]
    fills = sent.eval_on_selector_all("circle", "all => all.map(it => it.getAttribute('fill'))")
    colours = level.clusters.set_index("cluster")["colour"]
    assert fills == level.labels.drop(level.outliers).map(colours).tolist()
    assert column(sent, 2, "#groups tbody tr:visible") == list(map(str, level.clusters["size"]))
    assert set(sent.locator("h2 .tag:visible").all_inner_texts()) == {f"{k} groups"}
    folder = "" if k == level.best_k else f"k{k}/"
    expect(sent.locator("#markers figure:visible")).to_have_attribute(
        "data-figure", f"{folder}markers"
    )
    assert column(sent, 1, "#survival [aria-label='Cox model']:visible tbody tr") == [
        *level.cox["term"]
    ]
    assert sent.locator(".cohort:visible table").first.locator("tbody tr").count() == k

    sent.click(f"{ROWS}:has(td:text-is('s13')) a")
    opened = sent.locator(":focus").locator("..")
    markers = level.markers.query("direction == 'higher' and rank <= 10")
    expected = markers.loc[markers["cluster"] == level.labels["s13"], "gene"].tolist()
    assert opened.locator("table").first.locator("td:first-child").all_inner_texts() == expected


def test_another_k_hides_what_does_not_follow(sent, study):
    sent.select_option("#other-k", "5")
    assert column(sent, 2)[:201] == list(map(str, study.run.partitions[5]))
    assert "not part of the answer" in sent.inner_text("#groups")
    assert "Not tested" in sent.inner_text("#belief") and "Yes" not in sent.inner_text("#belief")
    assert not sent.locator("#markers, #survival, #annotations").locator("visible=true").count()


def test_the_tree_leads_to_a_group_and_back_restores_the_level_and_search(sent, pages):
    sent.click(".tree a[href^='#cluster-8-5']")
    expect(sent.locator("#cluster-8-5 table").first).to_be_in_viewport()
    sent.fill("#sample", "S18")
    sent.click(".switch [data-k='4']")
    sent.go_back()
    expect(sent.locator(".switch [aria-pressed=true]")).to_have_text("8")
    sent.goto(pages["index"].as_uri())
    sent.go_back()
    expect(sent.locator(ROWS)).to_have_count(11)
    expect(sent.locator(".switch [aria-pressed=true]")).to_have_text("8")
    assert sent.input_value("#sample") == "S18"


def test_new_samples_can_be_found_and_the_table_filtered_by_cluster(sent, study):
    sent.fill("#sample", "s216")
    assert column(sent, 3) == ["new sample"]
    sent.click(".switch [data-k='4']")
    assert "16 of 16 match their known class" in sent.inner_text("#new-samples")
    sent.fill("#sample", "train")
    sent.select_option("#cluster", "3")
    labels = study.run.at(4).labels
    assert column(sent, 1) == labels.index[labels == 3].tolist()


def test_misclassified_samples_are_marked(sent, study):
    sent.click(".switch [data-k='2']")
    sent.click("text=only the misclassified >> visible=true")
    level = study.run.at(2)
    commonest = level.classes.groupby(level.labels.drop(level.outliers)).agg(
        lambda it: it.mode()[0]
    )
    calls = level.classified.set_index("sample")["cluster"]
    wrong = calls.index[calls.map(commonest) != level.classes[calls.index]]
    assert len(wrong) and column(sent, 1) == wrong.tolist()


def test_every_gene_is_found_exactly_and_shown_in_every_cluster(sent, study):
    rows, status = "#gene-list tbody tr", "#gene-list [role=status]"
    for k in 2, 8:
        sent.click(f".switch [data-k='{k}']")
        sent.fill("#gene", "G12")  # which g120 and nine more contain
        expected = study.run.at(k).genes.query("gene == 'g12'")
        (table,) = workbook(sent, "#gene-list [data-save]").values()
        assert column(sent, 1, rows) == ["g12"] * k
        assert table["FDR"].tolist() == pytest.approx(expected["fdr"].clip(1e-17), 0.051, 0)
        assert table["Log2 fold change"].tolist() == pytest.approx(
            expected["difference"], abs=0.006
        )
    sent.click(".switch [data-k='2']")
    sent.fill("#gene", study.run.at(2).genes.nlargest(1, "fdr")["gene"].item())
    assert "was measured, but is not a marker" in sent.inner_text(status)
    sent.fill("#gene", "299")
    assert "“299” was not measured" in sent.inner_text(status)


def test_a_gene_is_found_by_its_symbol_and_beyond_the_pages_room(page, tmp_path, monkeypatch):
    monkeypatch.setattr("kvote.report.gene_search.MIN_VALUES", 40)
    monkeypatch.setattr("kvote.report.embedded.MAX_BYTES", 0)
    frame = planted([10, 10])[0]
    ranked = kvote.discover(frame, k=2).genes.set_index("gene")["t"].abs().sort_values().index
    frame = frame.rename(columns={ranked[-1]: "NM_000125.3", ranked[0]: "NM_000546"})
    visit(page, save(kvote.discover(frame, k=2), tmp_path, "a").folder / "report.html")
    for query, answer in (
        ("esr1", "is higher in"),
        ("NM_000125", "is higher"),
        ("TP53", "genes.tsv"),
    ):
        page.fill("#gene", query)
        assert answer in page.inner_text("#gene-list [role=status]")


def test_libreoffice_opens_the_workbook_and_a_table_made_by_the_page(sent, study, tmp_path):
    (tmp_path / "page.xlsx").write_bytes(downloaded(sent, "#samples [data-save]"))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["localc", profile, "--headless", "--convert-to", "ods", "--outdir", tmp_path]
    call([*convert, tmp_path / "page.xlsx", study.folder / "results.xlsx"])
    for name, sheet, ids in ("page", "samples", "Sample"), ("results", "samples", "sample"):
        table = pd.read_excel(tmp_path / f"{name}.ods", sheet, engine="calamine", dtype=object)
        assert table[ids].tolist()[: len(TRICKY)] == TRICKY
        assert table["age"].tolist() == study.run.sheet["age"].astype(float).tolist()


def test_users_text_stays_text(sent):
    assert set(TRICKY) <= set(column(sent, 1))
    assert sent.locator("b:not(.group > b), i, u").count() == 0
    for text in "<b>title</b>", "<b>Basal</b>", "Only <i>an</i> example.", "<u>RAISED</u>":
        assert text in sent.inner_text("main")


def test_tables_and_figures_can_be_taken_from_a_lone_report(sent, study):
    sent.click(".switch [data-k='8']")
    (markers,) = workbook(sent, "#markers [data-sheet]").values()
    saved = study.run.at(8).markers
    assert markers["gene"].tolist() == saved["gene"].tolist()
    assert markers["p_value"].tolist() == pytest.approx(saved["p_value"].tolist(), rel=1e-5, abs=0)
    (samples,) = workbook(sent, "#samples [data-save]").values()
    assert samples["Sample"].tolist()[: len(TRICKY)] == TRICKY
    assert samples["age"].tolist() == study.run.sheet["age"].astype(float).tolist()
    (counts,) = workbook(sent, "#annotations [data-shown]").values()
    assert (set(counts.columns[1:]), counts.iloc[:, 1:].sum().sum()) == (set(TRICKY[:4]), 200)
    assert {"summary", "assignments", "cohort1 groups"} <= set(
        workbook(sent, "#methods [data-sheet]")
    )
    for button in "#markers [data-sheet]", "#samples [data-save]", "#markers [data-png]":
        with sent.expect_download() as waiting:
            sent.locator(button).locator("visible=true").first.click()
        assert waiting.value.suggested_filename.startswith(study.run.setup.dataset)
    figure = sent.get_attribute("#markers figure:visible", "data-figure")
    for suffix, button in ("png", "[data-png]"), ("pdf", "a[download]"):
        expected = study.folder / "figures" / f"{figure}.{suffix}"
        assert downloaded(sent, f"#markers {button}") == expected.read_bytes()


def test_the_methods_can_be_copied(sent, study):
    sent.click("#copy")
    sent.focus("#sample")
    sent.keyboard.press("ControlOrMeta+v")
    assert sent.input_value("#sample") == methods_paragraph(study.run)


def test_the_keyboard_keeps_its_place(sent):
    sent.keyboard.press("Tab")
    sent.keyboard.press("Tab")
    sent.keyboard.press("Enter")
    expect(sent.locator(".switch [aria-pressed=true]:focus")).to_have_text("4")
    sent.fill("#sample", "s18")
    sent.focus("#sample-table th button")
    for first in "s18", "s189":
        sent.keyboard.press("Enter")
        assert (column(sent, 1)[0], sent.inner_text(":focus")) == (first, "Sample")


def test_the_pressed_button_shows_in_forced_colours(sent):
    sent.emulate_media(forced_colors="active")
    fills = "all => all.map(it => getComputedStyle(it).backgroundColor)"
    assert len(set(sent.eval_on_selector_all(".switch button", fills))) == 2


def test_a_gradient_is_explained_and_marked(page, gradient):
    visit(page, gradient.folder / "report.html")
    assert page.inner_text("h1") == "Variation, but no distinct groups"
    assert page.inner_text(".switch [aria-pressed=true]") == str(gradient.run.best_k)
    assert column(page, 2) == list(map(str, gradient.run.partitions[gradient.run.best_k]))
    assert re.search(r"1 gene program.*with a high P1", page.inner_text(".questions dd"))
    assert "overlapping subtypes" in page.inner_text(".questions")
    assert page.inner_text("main").count("No gap separates") == 1
    for section in "#programs", "#markers", "#survival":
        assert page.locator(f"{section} figure:visible").count()


def test_noise_is_one_group_and_supports_nothing(page, noise):
    visit(page, noise.folder / "report.html")
    assert page.inner_text("h1") == "No groups"
    assert {page.inner_text(".switch [aria-pressed=true]"), *column(page, 2)} == {"1"}
    assert "Stand-in" in page.inner_text("#answer")
    assert "also support" not in page.inner_text("main").lower()
    assert page.locator("#markers, #annotations, #survival").count() == 0


def test_2000_samples_can_all_be_reached(page, large):
    visit(page, large.folder / "report.html")
    assert "Not tested" in page.inner_text("#belief")
    assert page.locator("circle").count() == 2000
    page.fill("#sample", "s1999")
    assert column(page, 2) == [str(large.run.labels["s1999"])]
    page.fill("#sample", "")
    page.click("#samples [data-more]")
    assert page.locator(ROWS).count() == 2000


def test_print_has_every_cluster_its_headings_and_the_filter(sent, study):
    sent.click(".switch [data-k='8']")
    sent.fill("#sample", "train")
    sheets = printed(sent)
    for cluster in range(1, 9):
        assert f"Cluster {cluster} of 8 has" in " ".join(sheets)
    assert "Filtered by “train”: 201 of 217" in " ".join(sheets).replace("ﬁ", "fi")
    with_rows = [sheet for sheet in sheets if sheet.count(" train") > 10]
    assert len(with_rows) > 1
    assert all("Silhouette" in sheet for sheet in with_rows)


def test_the_index_links_everything_and_prints_every_column(page, pages):
    visit(page, pages["index"])
    for text in (
        "<b>title</b>",
        "<b>x</b>",
        "Not finished",
        "study/broken failed",
        "10 not reproduced",
    ):
        assert text in page.inner_text("main")
    assert "last" in " ".join(printed(page))
    page.click("text=No groups")
    assert page.url == pages["noise"].as_uri()


def test_the_claims_keep_their_heading_verdicts_and_reasons(page, pages):
    visit(page, pages["index"]).click("text=30 claims")
    page.locator("tbody tr").last.scroll_into_view_if_needed()
    expect(page.locator("thead th").first).to_be_in_viewport()
    page.set_viewport_size(PHONE)
    page.check("#only-not-reproduced")
    row = page.locator("tbody tr:visible").first
    row.scroll_into_view_if_needed()
    expect(row.locator(".mark")).to_be_in_viewport(ratio=1)
    for text in "not reproduced", "23 of 30 seeds":
        assert text in row.inner_text()


def test_a_phone_reaches_every_section_and_enlarges_figures(sent):
    sent.set_viewport_size(PHONE)
    sent.click("#menu")
    for link in sent.locator("#sections a").all():
        expect(link).to_be_in_viewport(ratio=1)
    sent.click("#sections >> text=Markers")
    sent.click("#markers img:visible")
    assert sent.locator("dialog img").bounding_box()["width"] > 2 * PHONE["width"]
    sent.keyboard.press("Escape")
    expect(sent.locator("dialog")).to_be_hidden()


def test_an_enlarged_figure_is_not_printed_and_closes_on_back(sent):
    sent.click("#markers img:visible")
    sent.emulate_media(media="print")
    expect(sent.locator("dialog")).to_be_hidden()
    sent.emulate_media(media="screen")
    expect(sent.locator("dialog")).to_be_visible()
    sent.go_back()
    expect(sent.locator("dialog")).to_be_hidden()
    assert "sent.html" in sent.url


def test_a_phone_keeps_the_labels_of_a_wide_table(sent):
    sent.set_viewport_size(PHONE)
    sent.locator(ROWS).first.locator("td").last.scroll_into_view_if_needed()
    assert sent.eval_on_selector("#sample-list .scroll", "it => it.scrollLeft") > 100
    expect(sent.locator(ROWS).first.locator("td").first).to_be_in_viewport(ratio=0.9)


@pytest.mark.parametrize("media", ["screen", "print"])
def test_no_word_breaks_in_the_middle(sent, media):
    sent.set_viewport_size(PHONE if media == "screen" else {"width": 690, "height": 1000})
    sent.emulate_media(media=media)
    assert sent.evaluate(BROKEN_WORDS) == []


def test_the_level_switch_is_reached_from_anywhere(sent):
    sent.click(".switch [data-k='2']")
    sent.focus("#samples [data-next-level]")
    for key, k in ("Enter", "4"), ("]", "8"), ("[", "4"):
        sent.keyboard.press(key)
        expect(sent.locator(".switch [aria-pressed=true]")).to_have_text(k)
        expect(sent.locator("#samples :focus")).to_be_in_viewport()


def test_only_a_report_beside_its_index_links_to_it(sent, pages):
    expect(sent.locator("#up")).to_be_hidden()
    visit(sent, pages["study"]).click("#up a")
    assert sent.url == pages["index"].as_uri()


def test_a_claim_leads_to_its_table_and_its_run(page, pages):
    assert "Half of it holds." in visit(page, pages["claims"]).inner_text(".summary")
    assert "4, so not reproduced there" in page.inner_text("tbody tr")
    page.click("text=our table")
    expect(page.locator(":target")).to_contain_text("Table 1")
    visit(page, pages["claims"]).click("tbody a:text-is('study')")
    assert page.url == pages["study"].as_uri()


@pytest.mark.parametrize("name", ["study", "gradient", "noise", "large", "index", "claims"])
def test_every_page_is_accessible_in_both_themes_and_fits_a_phone(page, pages, name):
    visit(page, pages[name])
    if page.locator("#sample").count():
        page.fill("#sample", "s19")  # a few rows do for all, and are checked much sooner
    page.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
    for scheme, size in ("light", page.viewport_size), ("dark", PHONE):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        found = Axe().run(page)
        assert not found.violations_count, found.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") == size["width"]

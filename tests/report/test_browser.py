"""The pages as a reader meets them, in a headless browser."""

import io
import shutil
import zipfile
from xml.etree import ElementTree

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from pypdf import PdfReader

import kvote
from builders import planted
from kvote.files import write_json, write_text
from kvote.report.index import write_claims, write_index
from kvote.report.methods import methods_paragraph
from kvote.tables import write_table
from report.studies import TRICKY, save

pytestmark = pytest.mark.slow

PHONE = {"width": 360, "height": 740}
ROWS = "#sample-table tbody tr"
CLAIMS = pd.DataFrame(
    {
        "paper": "p",
        "source": "Table 1",
        "claim": ["k = 2 is best", "<b>k</b> = 4 is best", "Index values"] * 10,
        "dataset": "study",
        "protocol": "discover",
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
    context.set_default_timeout(10_000)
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
    item = {"title": "Table 1", "caption": "Scores.", "table": "papers/ours.tsv"}
    items = [item | {"published": "papers/theirs.tsv", "figure": "papers/absent.png"}]
    write_json(papers / "contents.json", [{"paper": "p", "title": "P", "items": items}])
    write_table(papers / "claims.tsv", CLAIMS)
    write_claims(papers / "claims.html", CLAIMS, {"p": "P"})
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
    assert "In second.cohort, 8 of 8 recur" in sent.inner_text("#belief")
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
    assert set(sent.locator("h2 .tag:visible").all_inner_texts()) == {
        f"{each} groups" for each in (k, level.best_k)
    }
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


def test_new_samples_and_any_marker_can_be_found(sent, study):
    sent.fill("#sample", "s216")
    assert column(sent, 3) == ["new sample"]
    sent.click(".switch [data-k='4']")
    assert "16 of 16 match their known class" in sent.inner_text("#new-samples")
    row = study.run.at(4).markers.iloc[-1]
    sent.fill("#gene", row["gene"].upper())
    found = sent.locator("#gene-list tbody tr").all_inner_texts()
    assert any(
        it.split()[:6] == [row["gene"], "4", "lower", "all", "others", str(row["rank"])]
        for it in found
    )
    sent.fill("#gene", "nothing")
    assert "not among the markers" in sent.inner_text("#gene-list")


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
    (counts,) = workbook(sent, "#annotations [data-shown]").values()
    assert (set(counts.columns[1:]), counts.iloc[:, 1:].sum().sum()) == (set(TRICKY[:4]), 200)
    assert {"summary", "assignments", "cohort1 groups"} <= set(
        workbook(sent, "#methods [data-sheet]")
    )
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
    for section in "#markers", "#survival":
        assert "No gap separates" in page.inner_text(section)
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

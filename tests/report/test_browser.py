"""The pages as a reader meets them, in a headless browser."""

import shutil

import pytest

from kvote.files import write_json, write_text
from kvote.report.index import write_index
from kvote.tables import read_table
from report.synthetic import TRICKY

pytestmark = pytest.mark.slow

DATASETS = {
    "study": {"title": "<b>title</b>", "protocols": ["discover", "later"]},
    "noise": {"stand_in": True, "protocols": ["discover"]},
}
ROWS = "#sample-table tbody tr"


@pytest.fixture
def page(browser):
    """A page that fails the test on any console message, script error or network request."""
    page, problems = browser.new_context(offline=True).new_page(), []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
    yield page
    page.context.close()
    assert problems == []


def column(page, number):
    return page.locator(f"{ROWS} td:nth-child({number})").all_text_contents()


def test_a_report_works_away_from_its_folder(page, folder, tmp_path):
    page.goto(shutil.copy(folder / "report.html", tmp_path / "sent.html").as_uri())
    assert page.inner_text("h1") == "3 groups of samples"
    tiles = page.locator(".tiles").bounding_box()
    assert tiles["y"] + tiles["height"] < page.viewport_size["height"]
    assert page.locator(".tiles b").all_text_contents()[:2] == ["p = 0.02", "k = 2"]
    assert page.locator("figure img").count() == 11
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")


def test_switching_k(page, folder):
    page.goto((folder / "report.html").as_uri())
    expected = read_table(folder / "assignments.tsv", text=True)
    page.click("button[data-k='5']")
    assert page.locator(".view:visible").get_attribute("data-k") == "5"
    assert column(page, 2)[1:] == expected["k5"][1:].tolist()
    assert column(page, 2)[0].startswith("outlier")
    fills = page.eval_on_selector_all(
        "#explore-map circle", "c => c.map(e => e.getAttribute('fill'))"
    )
    assert (len(fills), len(set(fills))) == (200, 5)


def test_searching_and_sorting(page, folder):
    page.goto((folder / "report.html").as_uri())
    page.fill("#search", "S18")
    assert sorted(column(page, 1)) == ["s18", *(f"s18{digit}" for digit in range(10))]
    page.click("#sample-table th button")
    assert column(page, 1)[:2] == ["s18", "s180"]
    page.fill("#search", "nobody")
    assert page.inner_text("#matches") == "0 of 201 samples"


def test_users_text_stays_text(page, folder):
    page.goto((folder / "report.html").as_uri())
    assert set(TRICKY) <= set(column(page, 1))
    assert page.locator("b:not(.tiles b), i").count() == 0
    for text in "<b>title</b>", "<b>type</b>", "Only <i>an</i> example.", "<i>new</i>":
        assert text in page.inner_text("main")


def test_without_groups_the_best_split_can_still_be_seen(page, folder_without_groups):
    page.goto((folder_without_groups / "report.html").as_uri())
    assert page.inner_text("h1") == "No evidence of groups"
    assert "Stand-in" in page.inner_text("#answer")
    assert page.locator(".view:visible").get_attribute("data-k") == "3"
    assert set(column(page, 2)[1:]) == {"1"}
    assert page.locator("#markers, #annotations, #survival").count() == 0


def test_the_index_links_the_reports_and_shows_the_papers(page, results, folder):
    write_text(results / "papers" / "ours.tsv", "k\tscore\n2\t0.10*\n3\t<b>x</b>\n")
    write_text(results / "papers" / "theirs.tsv", "k\tscore\n2\t0.77\n")
    item = {"title": "Table 1", "caption": "Scores.", "table": "papers/ours.tsv"}
    items = [item | {"published": "papers/theirs.tsv", "figure": "papers/absent.png"}]
    write_json(results / "papers" / "contents.json", [{"paper": "p", "title": "P", "items": items}])
    write_index(results, DATASETS)
    page.goto((results / "index.html").as_uri())
    assert page.locator("td strong").all_text_contents() == ["0.10"]
    for text in "<b>title</b>", "<b>x</b>", "0.77", "Not finished", "Stand-in":
        assert text in page.inner_text("main")
    page.click("text=3 groups of samples")
    assert page.url == (folder / "report.html").as_uri()


def test_no_page_is_wider_than_a_phone(page, results, folder, folder_without_groups):
    write_index(results, DATASETS, {"study/later": "long" * 50})
    page.set_viewport_size({"width": 360, "height": 740})
    for file in results.rglob("*.html"):
        page.goto(file.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360

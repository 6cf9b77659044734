"""The report's script and styles in Firefox, which is driven through its own Marionette."""

import shutil

import pandas as pd
import pytest

from report.studies import TRICKY

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def firefox(downloads, tmp_path_factory):
    from marionette_driver.marionette import Marionette

    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "these tests need Firefox"
    prefs = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    log = str(tmp_path_factory.mktemp("firefox") / "log")
    client = Marionette(bin=program, headless=True, prefs=prefs, gecko_log=log)
    client.start_session()
    client.timeout.implicit = 10
    yield client
    client.quit(in_app=False, clean=True)


class Page:
    def __init__(self, client):
        self.client = client

    def __getitem__(self, selector):
        return self.client.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(it => it.innerText)"
        return self.client.execute_script(script, [selector])

    def until(self, holds):
        from marionette_driver import Wait

        return Wait(self.client, timeout=20).until(lambda _: holds())


@pytest.fixture
def page(firefox, study):
    firefox.navigate("about:blank")
    firefox.navigate((study.folder / "report.html").as_uri())
    page = Page(firefox)
    page.until(lambda: page.texts("#sample-table tbody tr"))
    return page


def test_the_switch_the_verdict_and_the_searches(page, study):
    page[".switch [data-k='4']"].click()
    assert "In second.cohort, 4 of 4 recur" in page["#belief"].text
    page["#gene"].send_keys("G12")
    assert page.texts("#gene-list tbody td:first-child") == ["g12"] * 4
    page["#sample"].send_keys("train")
    page["#cluster [value='3']"].click()
    labels = study.run.at(4).labels
    assert page.texts("#sample-table tbody td:first-child") == labels.index[labels == 3].tolist()
    page["#samples [data-next-level]"].send_keys("]")
    assert page[".switch [aria-pressed=true]"].text == "8"


def test_back_closes_an_enlarged_figure(page):
    page["#programs img"].click()
    assert page["dialog"].is_displayed()
    page.client.execute_script("history.back()")
    page.until(lambda: not page["dialog"].is_displayed())
    assert page.client.get_url().endswith("report.html")


def test_a_table_is_downloaded(page, downloads):
    page["#samples [data-save]"].click()
    (file,) = page.until(
        lambda: (
            not [*downloads.glob("*.part")]
            and [it for it in downloads.glob("*.xlsx") if it.stat().st_size]
        )
    )
    table = pd.read_excel(file, engine="calamine", dtype=object)
    assert table["Sample"].tolist()[: len(TRICKY)] == TRICKY

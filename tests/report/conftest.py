import shutil

import pytest
from playwright.sync_api import sync_playwright

from report.synthetic import ABOUT, save_report, save_run


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    return tmp_path_factory.mktemp("results")


@pytest.fixture(scope="session")
def folder(results):
    """A finished run on 200 samples in three groups, with awkward text everywhere."""
    folder = results / "datasets" / "study" / "discover"
    save_run(folder, n=200, largest_k=10)
    save_report(folder, **ABOUT)
    return folder


@pytest.fixture(scope="session")
def folder_without_groups(results):
    """A finished run on nine samples whose answer is k = 1, without classes or survival."""
    folder = results / "datasets" / "noise" / "discover"
    save_run(folder, n=9, k=1, largest_k=3, columns={})
    save_report(folder, stand_in=True)
    return folder


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "the browser tests need chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)

"""A few real runs, made once, that between them have everything a page can show."""

import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import kvote
from builders import planted
from report.studies import QUICK, save, subtypes


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    return tmp_path_factory.mktemp("results")


@pytest.fixture(scope="session")
def study(results, tmp_path_factory):
    """200 samples at three levels, with an outlier, a batch, and awkward text everywhere."""
    return save(subtypes(tmp_path_factory.mktemp("inputs")), results, "study")


@pytest.fixture(scope="session")
def gradient(results):
    rng = np.random.default_rng(0)
    along = rng.uniform(-2, 2, 80)
    frame = planted([80])[0] + np.outer(along, rng.normal(size=200))
    sheet = pd.DataFrame({"time": rng.exponential(np.exp(along)), "dead": 1})
    survival = {"time": "time", "event": "dead"}
    run = kvote.discover(frame, samples=sheet.set_index(frame.index), survival=survival, **QUICK)
    return save(run, results, "gradient")


@pytest.fixture(scope="session")
def noise(results):
    return save(kvote.discover(planted([30])[0], stand_in=True, **QUICK), results, "noise")


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "the browser tests need chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)

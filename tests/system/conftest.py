"""Tests of installing, scheduling and faults. They are slow, and some need root."""

import os

import pytest

from builders import snakemake, tables, write_config
from places import CASES


@pytest.fixture(scope="session")
def as_root():
    if os.geteuid():
        pytest.skip("this test makes namespaces, which needs root")


@pytest.fixture(scope="session")
def datasets():
    small = {"algorithms": ["spectral", "kmeans"], "k": {"max": 3}}
    study = {"expression": str(CASES / "clean/matrix.tsv"), "protocols": {"discover": small}}
    return {"study": study | {"samples": str(CASES / "clean/samples.tsv")}}


@pytest.fixture(scope="session")
def clean_run(tmp_path_factory, datasets):
    """The tables of an undisturbed local run."""
    folder = tmp_path_factory.mktemp("clean")
    write_config(folder, datasets)
    snakemake(folder)
    return tables(folder)

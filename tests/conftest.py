import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("kvote", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("kvote")


def pytest_collection_modifyitems(items):
    if not os.environ.get("KVOTE_SLOW_TESTS"):
        skip = pytest.mark.skip(
            reason="set KVOTE_SLOW_TESTS=1 for workflow, browser and system tests"
        )
        for item in items:
            if item.get_closest_marker("slow") or item.path.parent.name == "system":
                item.add_marker(skip)


def outside_folder(variable, what):
    """Public files that cannot be distributed with kvote."""
    folder = os.environ.get(variable)
    if not folder or not Path(folder).is_dir():
        pytest.skip(f"set {variable} to a folder of {what}")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def formats_folder():
    return outside_folder("KVOTE_FORMATS", "example files with a manifest.tsv")


@pytest.fixture(scope="session")
def benchmark_folder():
    return outside_folder("KVOTE_BENCHMARK", "labelled datasets with an index.tsv")

import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("kvote", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("kvote")


@pytest.fixture(scope="session")
def formats_folder():
    """Public example files, which cannot be distributed with kvote."""
    folder = os.environ.get("KVOTE_FORMATS")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set KVOTE_FORMATS to a folder of example files with a manifest.tsv")
    return Path(folder).resolve()

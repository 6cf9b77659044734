import pytest

from kvote import read_dataset


@pytest.fixture
def write(tmp_path):
    """Save text, in which | stands for a tab, or bytes."""

    def write(content, name="matrix.txt", encoding="utf-8"):
        if isinstance(content, str):
            content = content.replace("|", "\t").encode(encoding)
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write


@pytest.fixture
def read(write):
    def read(matrix, sheet=None, name="matrix.txt", **settings):
        return read_dataset(write(matrix, name), sheet and write(sheet, "sheet.txt"), **settings)

    return read

"""Check that a file can be read, and recognise its format."""

import re
from itertools import islice
from pathlib import Path

from kvote.errors import InputError
from kvote.read.limits import check_limit
from kvote.read.messages import reason
from kvote.read.registry import FORMATS
from kvote.read.settings import Settings
from kvote.read.text import is_packed, read_lines

_OPENING_LINES = 200
_IMPOSTORS = {
    rb"version https://git-lfs": "is a Git LFS pointer, not the data. Run `git lfs pull`.",
    rb"/annex/objects/": "is a git-annex pointer, not the data. Run `git annex get`.",
    rb"\s*<(!doctype html|html)": "is a web page, not the data. Download the raw file.",
    rb"%%MatrixMarket": "is a Matrix Market file, which has no ids. Save it as h5ad or a table.",
}
_EMPTY = "the file is empty. Check that it was saved or downloaded whole."
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def detect_format(path: Path, settings: Settings) -> str:
    """The `format` setting; else a binary format's suffix, the opening text, or the suffix."""
    if _check_file(path).startswith(_OLD_EXCEL):  # many .xls files are text, so no suffix says so
        return settings.format or "xlsx"
    if settings.format:
        return settings.format
    suffix = (path.with_suffix("") if is_packed(path) else path).suffix.lower()
    by_suffix = next((name for name, f in FORMATS.items() if suffix in f.suffixes), "delimited")
    if FORMATS[by_suffix].binary:
        return by_suffix
    lines = islice(read_lines(path, settings.encoding), _OPENING_LINES)
    opening = "".join(text[:1000].strip(" ") + "\n" for _, text in lines)
    if not opening:
        raise InputError(_EMPTY)
    for name, entry in FORMATS.items():
        if entry.signature and re.match(entry.signature, opening, re.IGNORECASE):
            return name
    return by_suffix


def _check_file(path: Path) -> bytes:
    """Refuse what cannot be data, and return the first bytes."""
    try:
        if not path.is_file():
            problem = "this is not a file" if path.exists() else "no such file"
            raise InputError(f"{problem}. Check the path.")
        check_limit("bytes", path.stat().st_size)
        with path.open("rb") as file:
            start = file.read(100)
    except OSError as error:
        raise InputError(f"cannot be opened ({reason(error)}). Check the path.") from None
    if not start:
        raise InputError(_EMPTY)
    for pattern, message in _IMPOSTORS.items():
        if re.match(pattern, start, re.IGNORECASE):
            raise InputError(f"this {message}")
    return start

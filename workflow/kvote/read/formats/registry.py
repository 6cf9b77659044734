"""The supported formats, and how a file's format is recognised."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from kvote.download import WEB_PAGE
from kvote.errors import InputError, reason
from kvote.limits import check_limit
from kvote.read.cells import delimit
from kvote.read.formats import arff, genepattern, geo, h5ad, maf, workbook
from kvote.read.grid import Grid, Sheet
from kvote.read.layout import read_grid
from kvote.read.sheet import read_text_table
from kvote.read.text import first_bytes, read_lines
from kvote.settings.reading import FormatName, Reading

_OPENING_LINES = 200
_NOT_DATA = {
    rb"version https://git-lfs": "is a Git LFS pointer, not the data. Run `git lfs pull`.",
    rb"/annex/objects/": "is a git-annex pointer, not the data. Run `git annex get`.",
    WEB_PAGE: "is a web page, not the data. Download the raw file.",
    rb"%%MatrixMarket": "is a Matrix Market file, which has no ids. Save it as h5ad or a table.",
}
_EMPTY = "the file is empty. Check that it was saved or downloaded whole."


@dataclass(frozen=True)
class Format:
    """A format's readers, and how to recognise it."""

    read_matrix: Callable[[Path, Reading], Grid] | None
    read_sheet: Callable[[Path, Reading], Sheet] | None = None
    suffixes: tuple[str, ...] = ()
    signature: str | None = None
    """A regular expression for the start of the text."""
    magic: tuple[bytes, ...] = ()
    """The first bytes of a binary format."""


def read_delimited(path: Path, settings: Reading) -> Grid:
    """Read a table of numbers, in either orientation."""
    lines, separator = delimit(read_lines(path, settings.encoding), settings.separator)
    return read_grid(lines, separator, settings, stem=path.name.split(".")[0])


def read_delimited_sheet(path: Path, settings: Reading) -> Sheet:
    """Read a table of text."""
    lines, separator = delimit(read_lines(path, settings.encoding), settings.separator)
    return geo.with_geo_fields(read_text_table(lines, separator))


FORMATS: dict[FormatName, Format] = {
    "delimited": Format(read_delimited, read_delimited_sheet),
    "xlsx": Format(
        workbook.read_workbook,
        workbook.read_workbook_sheet,
        (".xlsx", ".xlsm", ".xlsb", ".ods"),
        magic=(b"PK\3\4", b"\xd0\xcf\x11\xe0"),
    ),
    "geo": Format(geo.read_geo, geo.read_geo_sheet, signature=r'"?!(series_|sample_.*\n"?!)'),
    "gct": Format(genepattern.read_gct, None, (".gct",), r'"?#1\.[23]"?[\s,;]*\n'),
    "res": Format(
        genepattern.read_res, None, (".res",), r"description\taccession\t.*\n.*\n\d+\s*\n"
    ),
    "arff": Format(arff.read_arff, None, (".arff",), r"(%.*\n)*@relation\s"),
    "h5ad": Format(h5ad.read_h5ad, None, (".h5ad",), magic=(b"\x89HDF",)),
    "maf": Format(maf.read_maf, None, (".maf",), maf.SIGNATURE),
    "cls": Format(None, genepattern.read_cls, (".cls",), r"\d+\s+\d+\s+1\s*\n#"),
}


def detect_format(path: Path, settings: Reading) -> FormatName:
    """The `format` setting; else a binary format's first bytes, the opening text, or the suffix."""
    start = _check_file(path)
    if settings.format:
        return settings.format
    suffix = Path(re.sub(r"\.(gz|bz2|xz|zip)$", "", path.name.lower())).suffix
    for name, entry in FORMATS.items():
        if entry.magic and (start.startswith(entry.magic) or suffix in entry.suffixes):
            return name
    lines = islice(read_lines(path, settings.encoding), _OPENING_LINES)
    opening = "".join(text[:1000].strip(" ") + "\n" for _, text in lines)
    if not opening:
        raise InputError(_EMPTY)
    for name, entry in FORMATS.items():
        if entry.signature and re.match(entry.signature, opening, re.IGNORECASE):
            return name
    return next((name for name, entry in FORMATS.items() if suffix in entry.suffixes), "delimited")


def _check_file(path: Path) -> bytes:
    """Refuse what cannot be data, and return the first bytes."""
    try:
        if not path.is_file():
            problem = "this is not a file" if path.exists() else "no such file"
            raise InputError(f"{problem}. Check the path.")
        check_limit("bytes", path.stat().st_size)
        start = first_bytes(path)
    except OSError as error:
        raise InputError(f"cannot be opened ({reason(error)}). Check the path.") from None
    if not start:
        raise InputError(_EMPTY)
    for pattern, message in _NOT_DATA.items():
        if re.match(pattern, start, re.IGNORECASE):
            raise InputError(f"this {message}")
    return start

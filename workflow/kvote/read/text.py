"""Turn a file, compressed or not, into bytes or numbered lines."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from charset_normalizer import from_bytes

from kvote.errors import InputError, quoted, reason
from kvote.read.limits import LIMITS, check_limit

Line = tuple[int, str]
"""A line's number in the file, from 1, and its text."""

_PROBE_BYTES = 2**20
_FORECAST_BYTES = 2**26
_FORECAST_MARGIN = 1.2
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
_NOT_TEXT = "Save it as UTF-8 text, give it its real suffix (.xlsx), or set `format`."
_PACKERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_UNREADABLE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """A file's bytes, unpacked if its first bytes show compression, and the file itself."""
    try:
        with path.open("rb") as raw, ExitStack() as stack:
            file: IO[bytes] = raw
            start = raw.peek()
            for magic, unpacker in _PACKERS.items():
                if start.startswith(magic):
                    file = stack.enter_context(unpacker(raw))
            if start.startswith(b"PK\3\4"):
                archive = stack.enter_context(zipfile.ZipFile(raw))
                members = [n for n in archive.namelist() if not re.search("^__MACOSX|/$", n)]
                raw.seek(0)
                if len(members) == 1:  # a workbook has several
                    file = stack.enter_context(archive.open(members[0]))
            yield file, raw
    except InputError:
        raise
    except _UNREADABLE as error:
        raise InputError(f"cannot be read ({reason(error)}). Check that it is whole.") from None


def first_bytes(path: Path) -> bytes:
    """The start of a file's unpacked content."""
    with _opened(path) as (file, _):
        return file.read(100)


def unpack(path: Path, destination: IO[bytes], limit: str) -> None:
    """Copy a file's unpacked bytes, up to the named limit."""
    with _opened(path) as (file, _):
        while block := file.read(_PROBE_BYTES):
            destination.write(block)
            check_limit(limit, destination.tell())
    destination.seek(0)


def read_lines(path: Path, encoding: str | None = None) -> Iterator[Line]:
    """Yield the lines that are not blank, without their line ends."""
    encoding = encoding or _encoding(path)
    with _opened(path) as (file, raw):
        try:
            with io.TextIOWrapper(file, encoding) as text:
                yield from _lines(text, lambda: raw.tell() / path.stat().st_size)
        except (UnicodeError, LookupError):
            raise InputError(
                f"cannot be read as {quoted(encoding)} text. Save it as UTF-8 or, for a matrix, "
                "set `encoding` (cp1252 for Western European Windows)."
            ) from None


def _lines(text: IO[str], share_read: Callable[[], float]) -> Iterator[Line]:
    longest, size, number, forecast_at = LIMITS["characters in a line"], 0, 0, _FORECAST_BYTES
    while line := text.readline(longest + 1):
        number, size = number + 1, size + len(line)
        check_limit("characters in a line", len(line))
        check_limit("lines", number)
        check_limit("bytes", size)
        if size > forecast_at:  # refuse early what is on course to be far too large
            forecast_at += _FORECAST_BYTES
            growth = 1 / (share_read() * _FORECAST_MARGIN)
            check_limit("bytes", int(size * growth))
            check_limit("cells", int(number * growth * max(map(line.count, "\t,;"))))
        if "\0" in line:
            raise InputError(f"line {number}: this is not text. {_NOT_TEXT}")
        line = line.rstrip("\n\x1a").lstrip("\ufeff")
        if line and not line.isspace():
            yield number, line


def _encoding(path: Path) -> str:
    with _opened(path) as (file, _):
        probe = file.read(_PROBE_BYTES)
    if len(probe) == _PROBE_BYTES:
        probe = probe.rstrip(bytes(range(128, 256)))  # the cut may fall inside a character
    match = from_bytes(probe, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    best = match.best()
    if best is None:
        raise InputError(f"this is not text in a usual encoding. {_NOT_TEXT}")
    return "utf_8" if best.encoding == "ascii" else best.encoding


@contextmanager
def refusing(kind: str) -> Iterator[None]:
    """Turn whatever a binary format's library raises on a damaged file into an InputError."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # a panic in a Rust library is not an Exception
        raise InputError(
            f"cannot be read as {kind} ({reason(error)}). Check that it is whole, or set `format`."
        ) from None

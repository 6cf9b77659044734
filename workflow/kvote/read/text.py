"""Turn a file, compressed or not, into bytes or numbered lines."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from charset_normalizer import from_bytes
from pandas.io.common import get_handle, infer_compression

from kvote.errors import InputError
from kvote.read.limits import LIMITS, check_limit
from kvote.read.messages import quoted, reason

Line = tuple[int, str]
"""A line's number in the file, from 1, and its text."""

_PROBE_BYTES = 2**20
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
_NOT_TEXT = "Save it as UTF-8 text, give it its real suffix (.gz, .xlsx), or set `format`."
_UNREADABLE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    ImportError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
)


def is_packed(path: Path) -> bool:
    """Whether the name says that the file is compressed."""
    return infer_compression(path, "infer") is not None


@contextmanager
def opened(path: Path, encoding: str | None = None) -> Iterator[IO[Any]]:
    """Open a file, unpacking by suffix: as text if given an encoding, or else as bytes."""
    mode, source = "r" if encoding else "rb", path.absolute()
    try:
        with get_handle(
            source, mode, encoding=encoding, compression="infer", is_text=bool(encoding)
        ) as handles:
            yield handles.handle
    except InputError:
        raise
    except (UnicodeError, LookupError):
        raise InputError(
            f"cannot be read as {quoted(encoding)} text. Save it as UTF-8, or set `encoding` "
            "(cp1252 for Western European Windows)."
        ) from None
    except _UNREADABLE as error:
        raise InputError(
            f"cannot be read ({reason(error)}). Check that it is whole and that its suffix "
            "fits its compression."
        ) from None


def unpack(path: Path, destination: IO[bytes], limit: str) -> None:
    """Copy a file's unpacked bytes, up to the named limit."""
    with opened(path) as file:
        while block := file.read(_PROBE_BYTES):
            destination.write(block)
            check_limit(limit, destination.tell())
    destination.seek(0)


def read_lines(path: Path, encoding: str | None = None) -> Iterator[Line]:
    """Yield the lines that are not blank, without their line ends."""
    longest, size, number = LIMITS["characters in a line"], 0, 0
    with opened(path, encoding or _encoding(path)) as file:
        while line := file.readline(longest + 1):
            number, size = number + 1, size + len(line)
            check_limit("characters in a line", len(line))
            check_limit("lines", number)
            check_limit("bytes", size)
            if "\0" in line:
                raise InputError(f"line {number}: this is not text. {_NOT_TEXT}")
            line = line.rstrip("\r\n\x1a").lstrip("\ufeff")
            if line and not line.isspace():
                yield number, line


def _encoding(path: Path) -> str:
    with opened(path) as file:
        probe = file.read(_PROBE_BYTES)
    if len(probe) == _PROBE_BYTES:
        probe = probe.rstrip(bytes(range(128, 256)))  # the cut may fall inside a character
    match = from_bytes(probe, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    best = match.best()
    if best is None:
        raise InputError(f"this is not text in a usual encoding. {_NOT_TEXT}")
    return "utf_8" if best.encoding == "ascii" else best.encoding

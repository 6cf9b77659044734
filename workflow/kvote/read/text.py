"""Turn a file, compressed or not, into bytes or numbered lines."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

from bs4.dammit import UnicodeDammit

from kvote.errors import InputError, listing, reason
from kvote.files import PathLike
from kvote.limits import BLOCK_BYTES, check_limit, read_blocks

Line = tuple[int, str]
"""A line's number in the file, from 1, and its text."""

_ENCODINGS = ["utf-8", "windows-1252"]  # tried strictly in turn, unless there is a byte-order mark
_NOT_ASCII = bytes(range(128, 256))
_FORECAST_BYTES = 2**26
_FORECAST_MARGIN = 1.2
_NOT_TEXT = "Save it as UTF-8 text, or set `format`."
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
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
            for magic, decompressor in _DECOMPRESSORS.items():
                if start.startswith(magic):
                    file = stack.enter_context(decompressor(raw))
            if start.startswith(b"PK\3\4"):
                archive = stack.enter_context(zipfile.ZipFile(raw))
                members = [n for n in archive.namelist() if not re.search("^__MACOSX|/$", n)]
                raw.seek(0)
                if len(members) == 1:
                    file = stack.enter_context(archive.open(members[0]))
                elif not {"[Content_Types].xml", "mimetype"} & set(members):  # as in a workbook
                    raise InputError(f"this archive holds {listing(members)}. Unpack the table.")
            yield file, raw
    except InputError:
        raise
    except _UNREADABLE as error:
        raise InputError(f"cannot be read ({reason(error)}). Check that it is whole.") from None


def first_bytes(path: Path) -> bytes:
    """The start of a file's unpacked content."""
    with _opened(path) as (file, _):
        return file.read(100)


def forecast_cells(path: Path) -> int:
    """About how many values a table holds, from the separators in its first blocks."""
    with _opened(path) as (file, raw):
        start = file.read(8 * BLOCK_BYTES)
        return sum(map(start.count, b"\t,; ")) * path.stat().st_size // max(1, raw.tell())


def unpack(path: Path, destination: IO[bytes], limit: str) -> None:
    """Copy a file's unpacked bytes, up to the named limit."""
    with _opened(path) as (file, _):
        destination.writelines(read_blocks(file, f"Unpacking {path.name}", limit))
    destination.seek(0)


def read_lines(path: PathLike, encoding: str | None = None) -> Iterator[Line]:
    """Yield the lines that are not blank, with their numbers and without their line ends.

    The file may be compressed, and in UTF-8, UTF-16 or Windows-1252 unless `encoding` is given.
    """
    path = Path(path)
    with _opened(path) as (file, raw):
        try:
            texts = _decoded(read_blocks(file, f"Reading {path.name}"), encoding)
            yield from _lines(texts, lambda: raw.tell() / path.stat().st_size)
        except UnicodeError, LookupError, TypeError:
            raise InputError(
                f"cannot be read as {encoding or 'UTF-8'} text. Save it as UTF-8 or, for a matrix, "
                "set `encoding` (cp1252 for Western European Windows)."
            ) from None


def _decoded(blocks: Iterator[bytes], encoding: str | None) -> Iterator[str]:
    """Decode blocks. The encoding is detected from the first block that is not pure ASCII."""
    for block in blocks:
        if encoding or not block.isascii():
            whole = block.rstrip(_NOT_ASCII) if len(block) == BLOCK_BYTES else block
            encoding = encoding or UnicodeDammit(whole, user_encodings=_ENCODINGS).original_encoding
            yield from codecs.iterdecode(chain([block], blocks), encoding or "utf-8")
        else:
            yield block.decode()


def _lines(texts: Iterator[str], share_read: Callable[[], float]) -> Iterator[Line]:
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    rest, size, count, forecast_at = "", 0, 0, _FORECAST_BYTES
    for text in chain(texts, [""]):
        *lines, rest = (rest + newlines.decode(text, final=not text)).split("\n")
        lines += [rest] if rest and not text else []
        size += len(text)
        check_limit("characters in a line", max(map(len, [rest, *lines])))
        check_limit("lines", count + len(lines))
        if size > forecast_at and lines:  # refuse early what is on course to be far too large
            forecast_at += _FORECAST_BYTES
            growth = 1 / (share_read() * _FORECAST_MARGIN)
            width = max(map(lines[-1].count, "\t,;"))
            check_limit("bytes", int(size * growth))
            check_limit("cells", int((count + len(lines)) * growth * width))
        for number, line in enumerate(lines, count + 1):
            if "\0" in line:
                raise InputError(f"line {number}: this is not text. {_NOT_TEXT}")
            line = line.rstrip("\x1a").lstrip("\ufeff")
            if line and not line.isspace():
                yield number, line
        count += len(lines)


@contextmanager
def errors_reading(kind: str) -> Iterator[None]:
    """Turn whatever a binary format's library raises on a damaged file into an InputError."""
    try:
        yield
    except InputError, KeyboardInterrupt, SystemExit, GeneratorExit:
        raise
    except BaseException as error:  # a panic in a Rust library is not an Exception
        raise InputError(
            f"cannot be read as {kind} ({reason(error)}). Check that it is whole, or set `format`."
        ) from None

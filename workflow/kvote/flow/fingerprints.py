"""Digests of code, settings and files. They, and not dates, decide whether a result is current."""

import hashlib
import json
import os
from functools import cache
from pathlib import Path
from typing import Any

from kvote.download import is_url
from kvote.files import LIBRARY, WORKFLOW, write_text
from kvote.settings.config import with_files

CACHE = Path(".snakemake/kvote/digests")
MIN_CACHED_BYTES = 2**20  # a smaller file is read about as quickly as its cached digest
MISSING = "missing"
# The parts of the library that every job uses: its settings, and all modules outside a package.
SHARED = [LIBRARY / "settings", *sorted(LIBRARY.glob("*.py"))]


def code_digest(script: str, packages: list[str]) -> str:
    """Of a script, the library's `packages` that it runs, and what all jobs share.

    An edit to an earlier stage reruns that stage's job, and so this one.
    """
    places = [
        WORKFLOW / "scripts" / f"{script}.py",
        *(LIBRARY / name for name in packages),
        *SHARED,
    ]
    return hashlib.sha256(b"".join(map(_source_digest, places))).hexdigest()


@cache
def _source_digest(place: Path) -> bytes:
    files = sorted(place.rglob("[!.]*.*")) if place.is_dir() else [place]
    sources = (file.read_bytes() for file in files if "__pycache__" not in file.parts)
    return hashlib.sha256(b"\0".join(sources)).digest()


def settings_digest(settings: dict[str, Any]) -> str:
    """A file counts by its name and content, so that a project can be moved."""

    def identify(location: str) -> str:
        path = os.path.expanduser(location)  # noqa: PTH111 (Path raises on unknown users)
        return location if is_url(location) else f"{Path(path).name} {file_digest(path)}"

    return hashlib.sha256(json.dumps(with_files(settings, identify)).encode()).hexdigest()


def file_digest(path: str) -> str:
    """`MISSING` if the file cannot be read; the job that reads it will say why."""
    try:
        status = Path(path).stat()
        stamp = status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
        return _file_digest(path, stamp) if Path(path).is_file() else MISSING
    except OSError:
        return MISSING


@cache
def _file_digest(path: str, stamp: tuple[int, ...]) -> str:
    """Kept by size and dates, or a run with nothing to do would read every large file."""
    entry = CACHE / hashlib.sha256(f"{stamp} {path}".encode(errors="replace")).hexdigest()
    is_large = stamp[0] >= MIN_CACHED_BYTES
    if is_large and entry.exists():
        return entry.read_text()
    with Path(path).open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if is_large:
        write_text(entry, digest)
    return digest

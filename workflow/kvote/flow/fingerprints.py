"""Fingerprints of code and data. Held in a rule's `params`, they rerun it when they change.

Snakemake alone would miss an edited library and an input replaced by an older file.
"""

import hashlib
from functools import cache
from pathlib import Path

from kvote.files import LIBRARY, WORKFLOW, read_json, write_json
from kvote.settings.config import named_files

CACHE = Path(".snakemake/kvote/fingerprints")
SHARED = ("settings", "arrays.py", "errors.py", "files.py", "tables.py", "words.py")


def code_fingerprint(script: str, *stages: str) -> str:
    """Of a script, the library's `stages` that it runs, and what all stages share.

    An edit to an earlier stage reruns that stage's rule, and so this one.
    """
    places = [WORKFLOW / "scripts" / f"{script}.py", *(LIBRARY / it for it in (*stages, *SHARED))]
    return hashlib.sha256(b"".join(map(_digest, places))).hexdigest()[:16]


@cache
def _digest(place: Path) -> bytes:
    files = sorted(place.rglob("[!.]*.*")) if place.is_dir() else [place]
    sources = (file.read_bytes() for file in files if "__pycache__" not in file.parts)
    return hashlib.sha256(b"\0".join(sources)).digest()


def file_fingerprints(settings: object) -> list[str]:
    """Of the files that some settings name."""
    return [_file_fingerprint(Path(path).expanduser()) for path in named_files(settings)]


def _file_fingerprint(path: Path) -> str:
    """Cached by size and dates, or a run with nothing to do would read every input."""
    try:
        status = path.stat()
        stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        entry = CACHE / hashlib.sha256(bytes(path.resolve())).hexdigest()
        if entry.exists() and (known := read_json(entry))["stamp"] == stamp:
            return known["digest"]
        if not path.is_file():
            return "unreadable"
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"  # the job that reads it will say why
    write_json(entry, {"stamp": stamp, "digest": digest})
    return digest

"""Fingerprints of code and data. Held in a rule's `params`, they rerun it when they change.

Snakemake alone would miss an edited library and an input replaced by an older file.
"""

import hashlib
import re
from functools import cache
from pathlib import Path

from kvote.files import read_json, write_json
from kvote.places import LIBRARY, WORKFLOW
from kvote.settings.paths import named_files

CACHE = Path(".snakemake/kvote/fingerprints")
_MENTION = re.compile(r"\bkvote((?:\.\w+)+)(?: import (\([^)]*\)|.*))?|\bfrom kvote import (.*)")


@cache
def code_fingerprint(script: str) -> str:
    contents = [path.read_bytes() for path in sorted(library_files(script))]
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:16]


def library_files(script: str) -> set[Path]:
    """Every file of the library that a script can reach, through imports or registries."""
    reached: set[Path] = set()
    waiting = [WORKFLOW / "scripts" / f"{script}.py"]
    while waiting:
        fresh = _needs(waiting.pop()) - reached
        reached |= fresh
        waiting += [path for path in fresh if path.suffix == ".py"]
    # The package's front page names every stage but loads none; it counts only for itself.
    return reached | {LIBRARY / "__init__.py"}


def file_fingerprints(settings: object) -> list[str]:
    """Of the files that some settings name."""
    return [_file_fingerprint(Path(path).expanduser()) for path in named_files(settings)]


@cache
def _needs(source: Path) -> frozenset[Path]:
    """The modules that a file names, and the templates and styles that lie beside it."""
    needs = set()
    for dotted, imported, from_top in _MENTION.findall(source.read_text(encoding="utf-8")):
        parts = dotted.split(".")[1:]
        place = LIBRARY.joinpath(*parts)
        names = re.findall(r"\w+", imported + from_top)
        for depth in range(1, len(parts) + 1):
            stem = LIBRARY.joinpath(*parts[:depth])
            needs |= {stem.with_suffix(".py"), stem / "__init__.py"}
        if parts and place.is_dir() and not names:  # a module's name is completed at run time
            needs |= set(place.glob("*.py"))
        needs |= {place / f"{name}.py" for name in names}
    if LIBRARY in source.parent.parents and source.parent != WORKFLOW / "scripts":
        needs |= _assets(source.parent)
    return frozenset(path for path in needs if path.is_file())


@cache
def _assets(folder: Path) -> set[Path]:
    return {path for path in folder.rglob("[!.]*.*") if not path.suffix.startswith(".py")}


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

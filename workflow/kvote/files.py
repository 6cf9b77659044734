"""Where the project's files lie, and how files are written: whole or not at all."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kvote.errors import InputError

PathLike = str | os.PathLike[str]
DRAFT = ".draft-"
LIBRARY = Path(__file__).resolve().parent
# In an installed package, the workflow lies inside the library.
WORKFLOW = LIBRARY / "workflow" if (LIBRARY / "workflow").is_dir() else LIBRARY.parent
PROJECT = WORKFLOW.parent


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a draft path, with the same suffix, that becomes `path` if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{DRAFT}{os.getpid()}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_own(folder: Path) -> Iterator[Path]:
    """Yield a draft folder, whose files then replace those that the last such draft left."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / ".kvote-files.json"
    own = (
        {path for path in read_json(record) if ".." not in Path(path).parts}
        if record.exists()
        else set()
    )
    with TemporaryDirectory(prefix=DRAFT, dir=folder) as name:
        yield (draft := Path(name))
        new = {path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file()}
        if others := sorted(path for path in new - own if (folder / path).exists()):
            raise InputError(f"{folder / others[0]} would be overwritten. Choose another folder.")
        write_json(record, sorted(own | new))
        for path in own:
            (folder / path.lstrip("/")).unlink(missing_ok=True)
        for path in sorted(new):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).replace(folder / path)
        write_json(record, sorted(new))


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_json(path: PathLike, content: Any, indent: int | None = 2) -> None:
    text = json.dumps(content, indent=indent, ensure_ascii=False, allow_nan=False)
    write_text(path, text + "\n")


def read_json(path: PathLike) -> Any:
    return json.loads(Path(path).read_text(encoding="utf-8"))

"""The results folder: one run at a time, and what its logs say failed."""

import fcntl
import os
import sys
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from kvote.errors import InputError
from kvote.files import DRAFT, read_json

RESULTS = Path("results")
LOCK = RESULTS / ".lock"
SHOWN = ("title", "stand_in", "caveat")  # the keys of a dataset that the index page shows
FAILED, FINISHED = "FAILED: ", "Finished."


def hold_lock(path: Path) -> int:
    """Lock `path` until this process, and any child that is given the descriptor, ends.

    `filelock` would hide the descriptor, and is not installed where only Snakemake is.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise InputError(
            f"Another run is using {path.parent.resolve()}. Wait for it, or use another folder."
        ) from None
    except OSError as error:  # some cluster file systems have no locks
        print(f"{path} cannot be locked ({error.strerror}): run one at a time.", file=sys.stderr)
    return descriptor


def start_run() -> None:
    """Take the folder, date the start, and clear away what a killed run was writing."""
    hold_lock(LOCK)
    LOCK.touch()
    for draft in RESULTS.rglob(f"{DRAFT}*"):
        draft.unlink()


def download_folder(dataset: str) -> Path:
    return RESULTS / "datasets" / dataset / ".download"


def with_earlier(index: dict[str, Any]) -> dict[str, Any]:
    """The index page's datasets, with every other finished run added."""
    for summary in sorted(RESULTS.glob("datasets/*/*/summary.json")):
        *_, dataset, protocol, _ = summary.parts
        with suppress(ValueError, KeyError):  # a damaged summary
            study = read_json(summary)["study"]
            entry = index.setdefault(
                dataset, {key: study.get(key) for key in SHOWN} | {"protocols": []}
            )
            entry["protocols"] = list(dict.fromkeys([*entry["protocols"], protocol]))
    return dict(sorted(index.items()))


def recent_failures(results: Path, since: float) -> dict[str, str]:
    """Messages by `dataset`, `dataset/protocol` or `papers`, from logs written after `since`.

    A log that ends without a word belongs to a job that was killed, usually for its memory.
    """
    failures: dict[str, str] = {}
    for log in sorted(results.rglob("*.log")):
        if log.stat().st_mtime < since:
            continue
        text = log.read_text(encoding="utf-8", errors="replace")
        if text.endswith(FINISHED + "\n"):
            continue
        parts = tuple(
            takewhile(lambda part: part != ".download", log.relative_to(results).parent.parts)
        )
        owner = "/".join(parts[1:3]) if parts[:1] == ("datasets",) else parts[0]
        stopped = f"The job stopped early, perhaps out of memory or disk space. See {log}."
        failures.setdefault(
            "index" if owner == "logs" else owner, text.partition(FAILED)[2].strip() or stopped
        )
    return failures


def summarise(failures: dict[str, str]) -> str:
    return "\n".join(f"{owner} failed: {message}" for owner, message in failures.items())

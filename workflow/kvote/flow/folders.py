"""The results folder: one run at a time, nothing stale in it, and what its logs say failed."""

import fcntl
import os
import shutil
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from kvote.errors import InputError
from kvote.files import DRAFT, read_json
from kvote.results import DETAILS, FACTS, TABLES

RESULTS = Path("results")
LOCK = RESULTS / ".lock"
# Lies beside index.html only if a successful run wrote that page. The page left by a failed run
# has none, so the next run replaces it even if no other result changes.
INDEX_FINISHED = ".index-finished"
FAILED, FINISHED = "FAILED: ", "Finished."
FACT_FILES = [f"{name}.json" for name in FACTS]
ALWAYS_SAVED = [f"{name}.tsv" for name, it in TABLES.items() if not it.metadata["optional"]]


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


def withdraw(folder: Path) -> None:
    """Remove a run's answer, which is about to be outdated, so that it cannot pass for current."""
    for name in ("report.html", "results.xlsx", "model.json", *FACT_FILES[::-1]):
        (folder / name).unlink(missing_ok=True)
    for name in TABLES:
        (folder / f"{name}.tsv").unlink(missing_ok=True)
    for name in ("figures", *DETAILS):
        shutil.rmtree(folder / name, ignore_errors=True)


def finished_runs(dataset: str = "*") -> list[Path]:
    """The folders of the runs that have an answer, whichever config asked for them."""
    return [file.parent for file in sorted(RESULTS.glob(f"datasets/{dataset}/*/summary.json"))]


def with_earlier(index: dict[str, Any]) -> dict[str, Any]:
    """The index page's datasets, with every other finished run added."""
    for folder in finished_runs():
        if (study := read_json(folder / "summary.json").get("study")) is not None:
            entry = index.setdefault(folder.parent.name, study | {"protocols": []})
            entry["protocols"] = list(dict.fromkeys([*entry["protocols"], folder.name]))
    return dict(sorted(index.items()))


def keep_only(folder: Path, wanted: Collection[str]) -> None:
    """Remove the tables that earlier settings left in a folder of the workflow's own."""
    for file in set(folder.rglob("*.tsv")) - set(map(Path, wanted)):
        file.unlink()
        if not any(file.parent.iterdir()):
            file.parent.rmdir()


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
        parts = log.relative_to(results).parent.parts or ("logs",)
        owner = "/".join(parts[1:3]) if parts[:1] == ("datasets",) else parts[0]
        stopped = f"The job stopped early, perhaps out of memory or disk space. See {log}."
        failures.setdefault(
            "index" if owner == "logs" else owner, text.partition(FAILED)[2].strip() or stopped
        )
    return failures


def summarise(failures: dict[str, str]) -> str:
    return "\n".join(f"{owner} failed: {message}" for owner, message in failures.items())

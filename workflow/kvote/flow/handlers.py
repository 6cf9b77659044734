"""What happens when a run starts, and when it ends with failures."""

import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from kvote.files import DRAFT
from kvote.flow.failures import recent_failures, summarise
from kvote.flow.lock import hold_lock

RESULTS = Path("results")
LOCK = RESULTS / ".lock"


def start_run() -> None:
    """Take the folder, date the start, and clear away what a killed run was writing."""
    hold_lock(LOCK)
    LOCK.touch()
    for draft in RESULTS.rglob(f"{DRAFT}*"):
        draft.unlink()


def report_failures(index: Mapping[str, Any], paper_runs: Collection[tuple[str, str]]) -> None:
    """List what failed on the terminal and on the index page, which then shows all the rest."""
    from kvote.report.index import write_index

    failures = recent_failures(RESULTS, since=LOCK.stat().st_mtime)
    if not failures:
        return
    print(f"\n{summarise(failures)}\n", file=sys.stderr)
    if any(dataset in failures or f"{dataset}/{name}" in failures for dataset, name in paper_runs):
        failures.setdefault("papers", "The papers need a dataset that failed.")
    try:
        write_index(RESULTS, index, failures, papers=bool(paper_runs))
    except OSError as error:
        print(f"The index page could not be written: {error.strerror}.", file=sys.stderr)

"""Run the rules' scripts in worker processes, each of which pays for its imports once.

A worker runs one job at a time. If it dies, as for lack of memory, only that job fails.
Each has one thread: more gain little, change the last digits of results, and on a busy machine
made large jobs ten times slower.
"""

import json
import os
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kvote.files import LIBRARY, WORKFLOW

PROGRESS = "Working on "
_idle: dict[str, list[subprocess.Popen[str]]] = defaultdict(list)  # by their Python


@dataclass(frozen=True)
class Job:
    """What a script's `main` is told. Paths and parameters go by their names in the rule."""

    script: str
    input: dict[str, Any]
    output: dict[str, Any]
    params: dict[str, Any]
    wildcards: dict[str, Any]
    log: str


def run_script(script: str, scope: Mapping[str, Any]) -> bool:
    """Run a script for the rule whose `run:` block has this `scope`, and say if it succeeded."""
    named = {name: dict(scope[name].items()) for name in ("input", "output", "params", "wildcards")}
    job = Job(script, **named, log=scope["log"][0])
    environment = scope["conda_env"]
    return submit(job, str(Path(environment, "bin/python")) if environment else sys.executable)


def submit(job: Job, python: str = sys.executable) -> bool:
    """Hand a job to an idle worker, or else to a new one, and wait for it."""
    try:
        worker = _idle[python].pop()
    except IndexError:
        worker = _start(python)
    assert worker.stdin and worker.stdout
    with suppress(BrokenPipeError):
        print(json.dumps(vars(job), default=str), file=worker.stdin, flush=True)
    if reply := worker.stdout.readline():
        _idle[python].append(worker)
    return reply == "True\n"


def warm_up() -> None:
    """Start two workers at once. A run begins with one job at a time, and then needs the second."""
    _idle[sys.executable] += [_start(sys.executable, "kvote.analyse") for _ in range(2)]


def wind_down() -> None:
    """Cancel the scheduler's last timers, for which Snakemake would wait a second at its exit."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


def _start(python: str, *modules: str) -> subprocess.Popen[str]:
    """The worker loads the library that lies beside the workflow, even if another is installed."""
    settings = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}
    if LIBRARY.parent == WORKFLOW:
        settings["PYTHONPATH"] = os.pathsep.join(
            filter(None, [str(WORKFLOW), os.getenv("PYTHONPATH")])
        )
    command = [python, "-P", "-m", "kvote.flow.worker", *modules]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=os.environ | settings)

"""Run the workflow in a folder, showing its progress and nothing else."""

import os
import re
import subprocess
import sys
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import deque
from pathlib import Path
from typing import Any

import yaml

from kvote.errors import InputError
from kvote.files import PROJECT, WORKFLOW, write_text
from kvote.flow.folders import hold_lock, recent_failures, summarise
from kvote.flow.job import PROGRESS
from kvote.flow.workers import tie_to_this_process
from kvote.settings.config import Config

CONFIG = "kvote.yaml"
HEADER = "# Written by `kvote run` or `kvote reproduce`, and replaced by the next. Edit a copy.\n"
PAUSE = 4  # seconds; a longer job reports its own progress
STEPS = re.compile(r"(\d+) of (\d+) steps")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", required=True, metavar="DIR", help="Results go to DIR/results.")
    parser.add_argument(
        "--cores",
        type=positive,
        default=available_cores(),
        metavar="N",
        help="(default: all that this process may use)",
    )
    parser.add_argument("--seed", type=int, default=0, help="(default: 0)")


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def available_cores() -> int:
    """Those that this process is bound to, within any Slurm allocation."""
    bound = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    allocated = os.getenv("SLURM_CPUS_PER_TASK") or os.getenv("SLURM_CPUS_ON_NODE", "")
    return min(bound, int(allocated) or 1) if allocated.isdecimal() else bound


def launch(config: dict[str, Any], arguments: Namespace) -> Path:
    """Return the folder of results, or raise `InputError` with what failed."""
    config, out = config | {"seed": arguments.seed, "list_earlier": True}, Path(arguments.out)
    Config.checked(config)  # refuse a bad setting before anything is written
    path, lock = out.resolve() / CONFIG, out / ".kvote.lock"
    with os.fdopen(hold_lock(lock)) as held:
        if path.exists() and not path.read_bytes().startswith(HEADER.encode()):
            raise InputError(f"{path} was not written by kvote. Move it, or choose another --out.")
        write_text(path, HEADER + yaml.safe_dump(config, sort_keys=False))
        command = [
            *(sys.executable, "-m", "snakemake", "--nocolor", "--cores", str(arguments.cores)),
            *("--snakefile", WORKFLOW / "Snakefile", "--directory", out.resolve()),
            *("--workflow-profile", PROJECT / "profiles" / "default", "--configfile", path),
        ]
        with subprocess.Popen(
            list(map(str, command)),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            pass_fds=[held.fileno()],
        ) as process:
            guard = tie_to_this_process(process)
            last_lines = _show_progress(process)
        guard.kill()
        guard.communicate()
    if process.returncode:
        failures = recent_failures(out / "results", since=path.stat().st_mtime)
        raise InputError(summarise(failures) or f"the workflow stopped:\n{last_lines}")
    return out / "results"


def _show_progress(process: subprocess.Popen[str]) -> str:
    """One line that counts up on a terminal; elsewhere, a line if the last was a while ago."""
    assert process.stdout
    on_terminal, shown = sys.stderr.isatty(), time.monotonic()
    clear = "\r\x1b[K" * on_terminal
    last_lines: deque[str] = deque(maxlen=15)
    for line in process.stdout:
        last_lines.append(line)
        if line.startswith(PROGRESS):
            print(clear + line, end="", file=sys.stderr)
        elif (steps := STEPS.match(line)) and (on_terminal or time.monotonic() > shown + PAUSE):
            end, shown = "" if on_terminal else "\n", time.monotonic()
            print(f"{clear}{steps[0]} done", end=end, file=sys.stderr, flush=True)
    print(clear, end="", file=sys.stderr)
    return "".join(last_lines)

"""Run a command in a process of its own, for its time and peak memory."""

import os
import subprocess
import tempfile
import time
from typing import NamedTuple

ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}


class Measured(NamedTuple):
    seconds: float
    megabytes: float  # of the largest single process
    output: str


def measure(command, environment=ONE_THREAD, cwd=None):
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=output,
            stderr=subprocess.STDOUT,
            env=os.environ | environment,
            cwd=cwd,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = status
        output.seek(0)
        text = output.read()
    if status:
        raise SystemExit(f"{command} failed:\n{text[-3000:]}")
    return Measured(seconds, usage.ru_maxrss / 1024, text)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))

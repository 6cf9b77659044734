"""Run a command in a process of its own, for its time and peak memory."""

import os
import subprocess
import sys
from typing import NamedTuple

ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}


class Measured(NamedTuple):
    seconds: float
    megabytes: float  # of the largest single process


# A child starts with its parent's peak memory, so a small process of our own does the starting.
STARTER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stderr=subprocess.STDOUT)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - start, peak / 1024, file=sys.stderr)
sys.exit(status)
"""


def measure(command, environment=ONE_THREAD):
    done = subprocess.run(
        [sys.executable, "-c", STARTER, *map(str, command)],
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stdout[-3000:]}{done.stderr}")
    return Measured(*map(float, done.stderr.split()))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))

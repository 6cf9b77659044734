"""Run a command in a process of its own, for its time, its memory and its longest silence."""

import contextlib
import itertools
import os
import subprocess
import threading
import time
from typing import NamedTuple

import psutil

ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}


class Measured(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the sum over concurrent processes
    silence: float  # the most seconds between two lines of output


def measure(command, environment=ONE_THREAD):
    moments, lines, peak = [time.perf_counter()], [], [0]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    process = psutil.Popen(list(map(str, command)), env=os.environ | environment, **output)

    def watch():
        while process.returncode is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak[0] = max(peak[0], sum(it.memory_info().rss for it in family))
            time.sleep(0.1)

    threading.Thread(target=watch, daemon=True).start()
    for line in process.stdout:
        lines.append(line)
        moments.append(time.perf_counter())
    if process.wait():
        raise SystemExit(f"{command} failed:\n{''.join(lines)[-3000:]}")
    moments.append(time.perf_counter())
    silence = max(later - earlier for earlier, later in itertools.pairwise(moments))
    return Measured(moments[-1] - moments[0], peak[0] / 1e6, silence)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))

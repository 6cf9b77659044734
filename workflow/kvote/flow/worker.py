"""A worker: it reads jobs from its input, one to a line, and answers whether each succeeded.

Any arguments name modules to import while it waits for the first.
"""

import gc
import json
import logging
import os
import runpy
import signal
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path

from kvote.errors import InputError
from kvote.files import WORKFLOW
from kvote.flow.folders import FAILED, FINISHED
from kvote.flow.job import PROGRESS, Job
from kvote.progress import heartbeat
from kvote.progress import logger as progress


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # so that no library's chatter is taken for a reply
    terminal = logging.StreamHandler()
    progress.addHandler(terminal)
    progress.setLevel(logging.INFO)
    for module in sys.argv[1:]:
        import_module(module)
    for line in sys.stdin:
        job = Job(**json.loads(line))
        name = " ".join([job.script, *job.wildcards.values()])
        terminal.setFormatter(logging.Formatter(f"{PROGRESS}{name}, %(message)s"))
        print(_run(job, name), file=replies, flush=True)
        gc.collect(1)
    os._exit(0)  # every file is closed, and unloading the libraries takes a while


def _run(job: Job, name: str) -> bool:
    """Whatever the script prints goes to the log, and bad input becomes one short message."""
    log = Path(job.log).open("w", encoding="utf-8", errors="replace", buffering=1)  # noqa: SIM115
    with log, redirect_stdout(log), redirect_stderr(log):
        try:
            print(f"Started {name}.")
            main = runpy.run_path(str(WORKFLOW / "scripts" / f"{job.script}.py"))["main"]
            with heartbeat():
                main(job)
            print(FINISHED)
            return True
        except InputError as error:
            print(f"{FAILED}{error}")
        except Exception as error:
            traceback.print_exc()
            print(f"{FAILED}{type(error).__name__}: {error}. See {job.log}.")
    return False


if __name__ == "__main__":
    serve()

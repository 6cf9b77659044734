"""Run one rule's script: keep its log, and turn bad input into one short message."""

import logging
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kvote.errors import InputError
from kvote.flow.failures import FINISHED, MARK
from kvote.progress import logger as progress

PROGRESS = "Working on "


def run_job(main: Callable[[Any], None], job: Any) -> None:
    """`job` is Snakemake's object. Whatever `main` prints goes to the log."""
    terminal = logging.StreamHandler(os.fdopen(os.dup(2), "w"))
    name = " ".join([job.rule, *job.wildcards])
    terminal.setFormatter(logging.Formatter(f"{PROGRESS}{name}, %(message)s"))
    progress.addHandler(terminal)
    progress.setLevel(logging.INFO)
    with Path(job.log[0]).open("w", encoding="utf-8", errors="replace", buffering=1) as log:
        sys.stdout = sys.stderr = log
        try:
            print(f"Started {name}.")
            main(job)
            print(FINISHED)
        except InputError as error:
            _fail(str(error))
        except Exception as error:
            traceback.print_exc()
            _fail(f"{type(error).__name__}: {error}. See {job.log[0]}.")
        finally:
            sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__


def _fail(message: str) -> None:
    print(MARK + message)
    raise SystemExit(1)

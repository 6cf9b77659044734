"""Run a rule's script, with its log and its record."""

import logging
import runpy
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from kvote.download import using_copies
from kvote.errors import InputError
from kvote.files import WORKFLOW
from kvote.flow.folders import FAILED, FINISHED, download_folder
from kvote.flow.records import Record, states
from kvote.progress import heartbeat, logger
from kvote.settings.base import as_list

PROGRESS = "Working on "
# A job has one thread: more gain little, change the last digits of results, and on a busy machine
# made large jobs ten times slower.
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
# Inputs that a record leaves out. The user's own files count through the job's fingerprint.
UNRECORDED = ("trigger", "files", "after")


def run_job(snakemake: Any) -> bool:
    """Say if the script succeeded. What it prints goes to the log; bad input is one message."""
    script, wildcards = snakemake.params.script, dict(snakemake.wildcards.items())
    name, terminal = " ".join([script, *wildcards.values()]), logging.StreamHandler(sys.stderr)
    terminal.setFormatter(logging.Formatter(f"{PROGRESS}{name}, %(message)s"))
    logger.handlers = [terminal]
    logger.setLevel(logging.INFO)
    log = Path(snakemake.log[0]).open("w", encoding="utf-8", errors="replace", buffering=1)  # noqa: SIM115
    with log, redirect_stdout(log), redirect_stderr(log):
        try:
            print(f"Started {name}.")
            skipped = [path for key in UNRECORDED for path in as_list(snakemake.input.get(key, []))]
            inputs = states([path for path in snakemake.input if path not in skipped])
            with heartbeat(), using_copies(download_folder(wildcards.get("dataset", ""))):
                runpy.run_path(str(WORKFLOW / "scripts" / f"{script}.py"), {"snakemake": snakemake})
            outputs = states([path for path in snakemake.output if path != snakemake.output.record])
            Record(script, snakemake.params.fingerprint, inputs, outputs).save(
                snakemake.output.record
            )
            print(FINISHED)
            return True
        except InputError as error:
            print(f"{FAILED}{error}")
        except Exception as error:
            traceback.print_exc()
            print(f"{FAILED}{type(error).__name__}: {error}. See {snakemake.log[0]}.")
    return False

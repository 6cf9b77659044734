"""Every script imports this first: it loads the library that lies beside the running workflow.

Another copy of kvote may be installed, and the rules' fingerprints describe this one.
"""

import gc
import os
import sys
from collections.abc import Callable
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any


def load_library() -> None:
    workflow = Path(__file__).resolve().parents[1]
    # In an installed package, the workflow lies inside the library.
    library = workflow / "kvote" if (workflow / "kvote").is_dir() else workflow.parent
    spec = spec_from_file_location("kvote", library / "__init__.py")
    assert spec and spec.loader
    sys.modules["kvote"] = module = module_from_spec(spec)
    spec.loader.exec_module(module)


def run(main: Callable[[Any], None]) -> None:
    """Call `main` with Snakemake's description of the job."""
    from kvote.flow.job import run_job

    run_job(main, sys.modules["__main__"].snakemake)
    os._exit(0)  # every file is closed, and unloading the libraries would take a tenth of the job


gc.set_threshold(200_000)  # imports make many objects and no garbage
load_library()

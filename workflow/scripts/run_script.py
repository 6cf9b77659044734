"""Run another script of this folder under Snakemake's own `script:` directive."""

import os
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

snakemake: Any

# Load the library that came with this workflow, and nothing that is installed beside it: the other
# packages must be those of the job's environment. In a container it may be on the path instead.
workflow = Path(__file__).parents[1]
for library in (workflow / "kvote", workflow.parent):
    if (library / "py.typed").exists():
        spec = spec_from_file_location("kvote", library / "__init__.py")
        assert spec and spec.loader
        sys.modules["kvote"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["kvote"])
        break

from kvote.flow.job import ONE_THREAD, run_job  # noqa: E402

os.environ.update(ONE_THREAD)
sys.exit(not run_job(snakemake))

"""Where the workflow and the bundled files lie, in a checkout or in an installed package."""

from pathlib import Path

LIBRARY = Path(__file__).resolve().parent
WORKFLOW = LIBRARY / "workflow" if (LIBRARY / "workflow").is_dir() else LIBRARY.parent
PROJECT = WORKFLOW.parent

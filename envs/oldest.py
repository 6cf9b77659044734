"""Print the dependencies in pyproject.toml, each pinned to its lower bound, for `pip install`."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
# Without the slurm extra, whose plugin needs a newer NumPy and pandas than kvote does.
for requirement in project["dependencies"] + project["optional-dependencies"]["h5ad"]:
    print(requirement.replace(">=", "=="))

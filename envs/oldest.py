"""Print the dependencies in pyproject.toml, each pinned to its lower bound, for `pip install`."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
# The quick tests need no Slurm, so that extra is left out.
for requirement in project["dependencies"] + project["optional-dependencies"]["h5ad"]:
    print(requirement.replace(">=", "=="))

"""Print the dependencies in pyproject.toml, each pinned to its lower bound, for `pip install`."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
# Without the extras: the quick tests need no Slurm, and h5py has no build for Python 3.15 yet.
for requirement in project["dependencies"]:
    print(requirement.replace(">=", "=="))

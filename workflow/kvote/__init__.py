"""Find the groups of samples in an expression matrix, what they mean, and whether to believe it.

Public names load on first use, so that `kvote --help` and the Snakefile need no numerical code.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kvote.errors import InputError

if TYPE_CHECKING:
    from kvote.api import classify, describe, discover, project, score_sets, validate
    from kvote.estimator import KVote
    from kvote.judge import consensus, score
    from kvote.model.templates import read_templates
    from kvote.read.dataset import Dataset
    from kvote.read.load import read_dataset
    from kvote.run import Run

__version__ = "0.3.0"
__all__ = [
    "Dataset",
    "InputError",
    "KVote",
    "Run",
    "classify",
    "consensus",
    "describe",
    "discover",
    "project",
    "read_dataset",
    "read_templates",
    "score",
    "score_sets",
    "validate",
]

_HOMES = dict.fromkeys(
    ["classify", "describe", "discover", "project", "score_sets", "validate"], "api"
) | {
    "Dataset": "read.dataset",
    "KVote": "estimator",
    "Run": "run",
    "consensus": "judge",
    "read_dataset": "read.load",
    "read_templates": "model.templates",
    "score": "judge",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kvote' has no attribute {name!r}")
    return getattr(import_module(f"kvote.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

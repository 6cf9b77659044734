"""Find the groups of samples in an expression matrix, what they mean, and whether to believe it.

Public names load on first use, so that `kvote --help` and the Snakefile need no numerical code.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kvote.errors import InputError

if TYPE_CHECKING:
    from kvote.api import (
        Dataset,
        KVote,
        Run,
        classify,
        consensus,
        discover,
        read_dataset,
        score,
        validate,
    )

__version__ = "0.2.0"
__all__ = [
    "Dataset",
    "InputError",
    "KVote",
    "Run",
    "classify",
    "consensus",
    "discover",
    "read_dataset",
    "score",
    "validate",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'kvote' has no attribute {name!r}")
    return getattr(import_module("kvote.api"), name)


def __dir__() -> list[str]:
    return __all__

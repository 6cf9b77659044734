"""Find how many groups of samples an expression matrix holds, and whether to believe it.

Public names load on first use, so that a job imports only the stage that it runs.
"""

from importlib import import_module
from typing import Any

from kvote.errors import InputError

__version__ = "0.1.0"

_HOMES = {
    "Dataset": "kvote.read.dataset",
    "read_dataset": "kvote.read.load",
    "score": "kvote.api.scoring",
    "consensus": "kvote.api.scoring",
    "discover": "kvote.api.discovery",
    "classify": "kvote.api.classifying",
    "Discovery": "kvote.api.discovery",
}
__all__ = ["InputError"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kvote' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__

"""Registries name their functions as text, so that reading one imports no numerical code."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any


@cache
def function_at(path: str) -> Callable[..., Any]:
    module, _, name = path.rpartition(".")
    return getattr(import_module(module), name)

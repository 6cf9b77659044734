"""The config's schema, with its lists of names filled in from the registries."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from kvote.choose.criteria import CRITERIA
from kvote.cluster.registry import ALGORITHMS
from kvote.geometry.registry import METRICS
from kvote.places import WORKFLOW
from kvote.read.registry import FORMATS

REGISTRIES: dict[str, Mapping[str, Any]] = {
    "algorithms": ALGORITHMS,
    "criteria": CRITERIA,
    "formats": FORMATS,
    "metrics": METRICS,
}


def load_yaml(path: Path) -> Any:
    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@cache
def schema() -> dict[str, Any]:
    return _with_names(load_yaml(WORKFLOW / "schemas" / "config.schema.yaml"))


def keys_of(section: str | None = None) -> dict[str, Any]:
    """The keys of a `dataset`, a `protocol` or `papers`, or of the top level."""
    return (schema()["$defs"][section] if section else schema())["properties"]


def defaults(section: str | None = None) -> dict[str, Any]:
    return {key: rule["default"] for key, rule in keys_of(section).items() if "default" in rule}


def for_stage(settings: Mapping[str, Any], section: str, stage: str) -> dict[str, Any]:
    rules = keys_of(section)
    return {key: value for key, value in settings.items() if rules[key].get("x-stage") == stage}


def _with_names(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    names = {"enum": list(REGISTRIES[node["x-names"]])} if "x-names" in node else {}
    return {key: _with_names(value) for key, value in node.items()} | names

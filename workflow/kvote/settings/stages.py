"""Each stage's slice of the settings. A rule gets only its slice, so it reruns only for that."""

from collections.abc import Mapping
from typing import Any

from kvote.choose.criteria import CRITERIA
from kvote.cluster.registry import ALGORITHMS
from kvote.indices.registry import INDICES
from kvote.settings.protocols import criteria
from kvote.settings.schema import defaults, for_stage

Settings = Mapping[str, Any]


def pick(settings: Settings, *keys: str) -> dict[str, Any]:
    return {key: settings[key] for key in keys if key in settings}


def for_preparation(dataset: Settings, protocol: Settings) -> dict[str, Any]:
    """Known classes reach the preparation only where the protocol chooses genes by them."""
    supervised = any(rule in protocol["genes"] for rule in ("signal_to_noise", "t_test"))
    facts = pick(dataset, "scale", "batch", *(["class"] if supervised else []))
    return for_stage(protocol, "protocol", "prepare") | facts


def for_survey(dataset: Settings) -> dict[str, Any]:
    """input.json describes the default preparation."""
    return for_preparation(pick(dataset, "scale"), defaults("protocol"))


def for_algorithm(protocol: Settings, algorithm: str) -> dict[str, Any]:
    return pick(protocol, *ALGORITHMS[algorithm].settings)


def needs_graph(protocol: Settings) -> bool:
    entries = [ALGORITHMS[name] for name in protocol["algorithms"]]
    return any(entry.graph for entry in entries) or any(
        CRITERIA[name].graph for name in criteria(protocol)
    )


def partition_indices(protocol: Settings) -> list[str]:
    return [name for name in criteria(protocol) if name in INDICES]


def resampled_algorithms(protocol: Settings) -> list[str]:
    """All of them if PAC is wanted; otherwise the first, for the report's consensus figures."""
    if not protocol["resamples"]:
        return []
    return protocol["algorithms"] if "pac" in criteria(protocol) else protocol["algorithms"][:1]


def gap_algorithms(protocol: Settings) -> list[str]:
    return protocol["algorithms"] if "gap" in criteria(protocol) else []


def for_sweep(protocol: Settings) -> dict[str, Any]:
    own = [key for name in protocol["algorithms"] for key in ALGORITHMS[name].settings]
    return pick(protocol, "algorithms", "indices", "kmeans_starts", *own)


def for_explanation(dataset: Settings, protocol: Settings) -> dict[str, Any]:
    """The sheet's columns that play a part; `batch` only if the protocol removed it."""
    return pick(dataset, "class", "survival", *(["batch"] if protocol["remove_batch"] else []))

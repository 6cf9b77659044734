"""Readable names for algorithms and indices, including voters that no registry lists."""

from kvote.cluster.registry import ALGORITHMS
from kvote.indices.registry import INDICES


def algorithm_title(name: str) -> str:
    return ALGORITHMS[name].title if name in ALGORITHMS else name.replace("_", " ")


def index_title(name: str) -> str:
    return INDICES[name].title if name in INDICES else name.replace("_", " ")

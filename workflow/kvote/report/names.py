"""Readable names for algorithms and indices, including voters that no registry lists."""

from kvote.choose.criteria import CRITERIA
from kvote.cluster.registry import ALGORITHMS


def algorithm_title(name: str) -> str:
    return ALGORITHMS[name].title if name in ALGORITHMS else name.replace("_", " ")


def index_title(name: str) -> str:
    return CRITERIA[name].title if name in CRITERIA else name.replace("_", " ")

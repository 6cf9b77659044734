"""Write the tables of config/README.md from the schema and the registries."""

import re
import sys
from pathlib import Path
from typing import Any

import yaml

from kvote.choose.criteria import CRITERIA
from kvote.cluster.registry import ALGORITHMS
from kvote.files import write_text
from kvote.settings.protocols import built_in, resolve
from kvote.settings.schema import defaults, keys_of


def rewritten(page: str) -> str:
    """The page, with the table after each `<!-- name -->` line brought up to date."""
    return re.sub(r"(<!-- (\w+) -->\n)(?:\|.*\n)*", lambda found: found[1] + _table(found[2]), page)


def _table(name: str) -> str:
    if name == "algorithms":
        header = ["Name", "Algorithm", "Metrics", "Source"]
        rows = [[_code(key), it.title, _metrics(it), it.source] for key, it in ALGORITHMS.items()]
    elif name == "criteria":
        header = ["Name", "Better", "Metrics", "Source"]
        rows = [[_code(key), it.better, _metrics(it), it.source] for key, it in CRITERIA.items()]
    elif name == "built_in":
        protocols = [resolve(protocol, {}, {}) for protocol in built_in()]
        header = ["Key", *map(_code, built_in())]
        rows = [
            [_code(key), *(_code(protocol[key]) for protocol in protocols)]
            for key, default in defaults("protocol").items()
            if any(protocol[key] != default for protocol in protocols)
        ]
    else:
        header = ["Key", "Default", "Meaning"]
        rows = [
            [_code(key), _code(rule["default"]) if "default" in rule else "", _meaning(rule)]
            for key, rule in keys_of(None if name == "top" else name).items()
        ]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def _code(value: Any) -> str:
    return f"`{yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=999)[1:-2]}`"


def _metrics(entry: Any) -> str:
    return "`euclidean`" if entry.euclidean_only else "all"


def _meaning(rule: dict[str, Any]) -> str:
    choices = f" One of {', '.join(map(_code, rule['enum']))}." if "enum" in rule else ""
    return rule["description"] + choices


if __name__ == "__main__":
    write_text(sys.argv[1], rewritten(Path(sys.argv[1]).read_text(encoding="utf-8")))

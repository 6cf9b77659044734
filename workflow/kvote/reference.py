"""Write the config's schema, and the tables of config/README.md, from the settings' models."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from kvote.cluster.grid import ALGORITHMS
from kvote.files import PROJECT, WORKFLOW, write_text
from kvote.indices.scores import CRITERIA
from kvote.settings.base import Settings, choices
from kvote.settings.config import Config, Entry, Papers, built_in, resolve
from kvote.settings.protocol import EUCLIDEAN_ONLY, Protocol

MODELS: dict[str, type[Settings]] = {
    "top": Config,
    "dataset": Entry,
    "protocol": Protocol,
    "papers": Papers,
}
PAGE, SCHEMA = PROJECT / "config/README.md", WORKFLOW / "schemas/config.schema.yaml"


def schema() -> str:
    """The config's JSON Schema, for editors and catalogs."""
    heading = "# Written by `make docs` from kvote.settings, which does the checking.\n"
    return heading + yaml.safe_dump(Config.model_json_schema(), sort_keys=False, width=100)


def rewritten(page: str) -> str:
    """The page, with the table after each `<!-- name -->` line brought up to date."""

    def table(found: re.Match[str]) -> str:
        header, *rows = _rows(found[2])
        lines = (header, ["---"] * len(header), *rows)
        return found[1] + "".join(f"| {' | '.join(line)} |\n" for line in lines)

    return re.sub(r"(<!-- (\w+) -->\n)(?:\|.*\n)*", table, page)


def _rows(name: str) -> Iterator[list[str]]:
    if name == "algorithms":
        yield ["Name", "Algorithm", "Metrics", "Source"]
        for method, algorithm in ALGORITHMS.items():
            yield [_code(method), algorithm.title, _metrics(method), algorithm.source]
    elif name == "criteria":
        yield ["Name", "Better", "Metrics", "Source"]
        for index, criterion in CRITERIA.items():
            yield [_code(index), criterion.better, _metrics(index), criterion.source]
    elif name == "built_in":
        protocols = [resolve(preset, {}, {}).part(Protocol) for preset in built_in()]
        yield ["Key", *map(_code, built_in())]
        for key, default in Protocol().part(Protocol).items():
            if any(protocol[key] != default for protocol in protocols):
                yield [_code(key), *(_code(protocol[key]) for protocol in protocols)]
    else:
        yield ["Key", "Default", "Meaning"]
        for key, field in MODELS[name].model_fields.items():
            default = None if field.is_required() or field.default_factory else field.default
            default = default.part(type(default)) if isinstance(default, Settings) else default
            allowed = ", ".join(map(_code, choices(field)))
            meaning = f"{field.description}{f' One of {allowed}.' if allowed else ''}"
            shown = "" if default in (None, [], {}) else _code(default)
            yield [_code(field.alias or key), shown, meaning]


def _code(value: Any) -> str:
    return f"`{yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=999)[1:-2]}`"


def _metrics(name: str) -> str:
    return "`euclidean`" if name in EUCLIDEAN_ONLY else "all"


if __name__ == "__main__":
    write_text(PAGE, rewritten(PAGE.read_text(encoding="utf-8")))
    write_text(SCHEMA, schema())

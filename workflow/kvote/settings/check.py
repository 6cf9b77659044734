"""Check settings against the schema, and say in plain words what is wrong with which key."""

import math
import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from kvote.errors import InputError
from kvote.settings.schema import schema

# YAML reads 1e-3 as text.
EXPONENT = re.compile(r"\d+\.?\d*e[-+]?\d+", re.IGNORECASE)
NUMBERS = ("t_test", "clean_split", "floor", "offset", "max_missing")
TYPES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "object": "a mapping of keys to values",
    "string": "text",
}
BOUNDS = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "more than {}",
    "minItems": "at least {} item(s)",
    "maxItems": "at most {} item(s)",
    "minProperties": "at least {} key(s)",
    "maxProperties": "at most {} key(s)",
    "minLength": "some text",
    "uniqueItems": "a list without repeats",
}


def checked(settings: Mapping[str, Any], section: str | None = None) -> dict[str, Any]:
    """A tidied copy of a whole config, or of one `section` of it; or `InputError`."""
    tidy = _tidy(settings)
    rules = {"$defs": schema()["$defs"], "$ref": f"#/$defs/{section}"} if section else schema()
    errors = Draft202012Validator(rules).iter_errors(tidy)
    # A misspelt key also makes a required one missing: give the cause first.
    ordered = sorted(errors, key=lambda error: error.validator != "additionalProperties")
    if ordered:
        raise InputError("\n".join(dict.fromkeys(map(_explain, ordered))))
    return tidy


def checked_seed(seed: object) -> int:
    """None is refused: it would ask for results that cannot be repeated."""
    return checked({"seed": "none" if seed is None else seed}, "seeded")["seed"]


def refuse_repeated_keys(path: Path) -> None:
    """YAML lets a second key of the same name replace the first without a word."""
    nodes, seen = [yaml.compose(path.read_bytes(), yaml.SafeLoader)], set()
    while nodes:
        node = nodes.pop()
        if isinstance(node, yaml.MappingNode) and id(node) not in seen:
            seen.add(id(node))
            names = [key.value for key, _ in node.value]
            for place, (key, value) in enumerate(node.value):
                if key.value in names[:place]:
                    raise InputError(
                        f"{path}, line {key.start_mark.line + 1}: `{key.value}` is given twice. "
                        "Rename or remove one."
                    )
                nodes.append(value)


def _tidy(value: Any, parent: str = "") -> Any:
    """Keys become text, and a key left empty is as if absent."""
    if isinstance(value, Mapping):
        names_things = parent in ("datasets", "protocols")
        return {
            str(key): {} if item is None else _tidy(item, str(key))
            for key, item in value.items()
            if item is not None or names_things
        }
    if hasattr(value, "tolist"):
        return _tidy(value.tolist())
    if isinstance(value, list | tuple):
        return [_tidy(item) for item in value]
    if isinstance(value, str) and parent in NUMBERS and EXPONENT.fullmatch(value):
        value = float(value)
    if isinstance(value, float):
        return str(value) if not math.isfinite(value) else int(value) if value % 1 == 0 else value
    return value if isinstance(value, int | None) else str(value)


def _explain(error: ValidationError) -> str:
    place = ".".join(map(str, error.absolute_path))
    rule: Any = error.validator_value
    value: Any = error.instance
    rules: Any = error.schema
    prefix = f"{place}." if place else ""
    if error.validator == "additionalProperties":
        known = list(rules["properties"])
        return "\n".join(
            f"`{prefix}{key}` is not a setting. {_suggest(key, known)}"
            for key in value
            if key not in known
        )
    if error.validator == "required":
        return "\n".join(f"`{prefix}{key}` is required." for key in rule if key not in value)
    if error.validator == "enum":
        return f"`{place}` cannot be {value!r}. {_suggest(str(value), rule)}"
    if "x-expected" in rules:
        expected = rules["x-expected"]
    elif error.validator == "type":
        expected = " or ".join(TYPES[name] for name in ([rule] if isinstance(rule, str) else rule))
    elif error.validator in BOUNDS:
        expected = BOUNDS[str(error.validator)].format(rule)
    else:
        return f"`{place}`: {error.message}."
    return f"`{place}` cannot be {value!r}. Give {expected}."


def _suggest(word: str, known: list[str]) -> str:
    close = get_close_matches(word.lower(), known, 1)
    return f"Did you mean `{close[0]}`?" if close else f"Choose from: {', '.join(known)}."

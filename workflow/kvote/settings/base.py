"""The base class of all settings: typed, frozen, without extra keys, and with readable errors."""

import os
import re
from collections.abc import Mapping
from difflib import get_close_matches
from types import NoneType
from typing import Annotated, Any, Literal, Self, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    ValidationError,
    model_validator,
)
from pydantic.fields import FieldInfo

from kvote.errors import InputError

WORD, MAPPING, OTHER = "(word)", "(mapping)", "(other)"
_EXPECTED = {
    **dict.fromkeys(["bool_type", "bool_parsing"], "true or false"),
    **dict.fromkeys(["int_type", "int_parsing", "int_from_float"], "a whole number"),
    **dict.fromkeys(["float_type", "float_parsing", "finite_number"], "a number"),
    **dict.fromkeys(["dict_type", "model_type"], "a mapping of keys to values"),
    "string_type": "text",
    "string_too_short": "some text",
    "string_pattern_mismatch": "a colour such as '#aa3377', in quotes",
    "list_type": "a list",
    "greater_than": "more than {gt:g}",
    "greater_than_equal": "at least {ge:g}",
    "less_than_equal": "at most {le:.10g}",
    "too_short": "at least {min_length} item(s)",
    "too_long": "at most {max_length} item(s)",
    "value_error": "{error}",
}


def _as_text(value: Any) -> Any:
    """YAML reads a column named 2020 as a number, and Python users give paths."""
    is_text = isinstance(value, int | os.PathLike) and not isinstance(value, bool)
    return str(value) if is_text else value


def as_list(value: Any) -> Any:
    """Wrap a single item in a list."""
    return list(value) if isinstance(value, list | tuple | set) else [value]


def _shape(value: Any) -> str:
    if isinstance(value, Mapping | BaseModel):
        return MAPPING
    return WORD if isinstance(value, str) and value.isalpha() else OTHER


def by_shape(expected: str) -> Discriminator:
    """Validate a setting that has several forms as the one it matches: WORD, MAPPING or OTHER."""
    return Discriminator(_shape, custom_error_type="shape", custom_error_message=expected)


def folder_name(signs: str) -> AfterValidator:
    """For a name that becomes a folder: letters, digits and these `signs`."""

    def check(name: str) -> str:
        if not re.fullmatch(rf"\w[\w{signs}]{{0,99}}", name):
            shown = ", ".join(f"`{sign}`" for sign in signs)
            raise ValueError(
                f"a name of up to 100 letters, digits and {shown}, starting with a letter or digit"
            )
        return name

    return AfterValidator(check)


def _no_repeats(items: list[Any]) -> list[Any]:
    if len(set(items)) < len(items):
        raise ValueError("a list without repeats")
    return items


Unique = AfterValidator(_no_repeats)
Text = Annotated[str, Field(min_length=1), BeforeValidator(_as_text)]
Texts = Annotated[list[Text], BeforeValidator(as_list)]


class Settings(BaseModel):
    """Each field's description is its line in the manual and in `--help`."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, serialize_by_alias=True, defer_build=True
    )

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Self:
        """Build settings from what a user typed, or raise `InputError` naming each mistake."""
        try:
            return cls.model_validate(_plain(given))
        except ValidationError as invalid:
            # A misspelt key also makes a required one missing: give the cause first.
            errors = sorted(invalid.errors(), key=lambda error: error["type"] == "missing")
            raise InputError("\n".join(dict.fromkeys(map(_explain, errors)))) from None

    @classmethod
    def keys(cls) -> list[str]:
        """The names that users type."""
        return [field.alias or name for name, field in cls.model_fields.items()]

    def part(self, *kinds: type[Settings]) -> dict[str, Any]:
        """The settings that `kinds` declare, as plain values."""
        names = {name for kind in kinds for name in kind.model_fields}
        return self.model_dump(include=names, exclude_none=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        """Reject unknown keys, and treat a key without a value as absent."""
        if not isinstance(given, Mapping):
            return {} if given is None else given
        known = cls.keys()
        if unknown := [key for key in given if key not in known]:
            raise UnknownKeys(unknown, known)
        return {key: value for key, value in given.items() if value is not None}


class UnknownKeys(ValueError):
    """Carries the keys that were given and those that exist, for a suggestion."""


def _plain(value: Any) -> Any:
    """Keys become text, and arrays and series become lists."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    return value.tolist() if hasattr(value, "tolist") else value


def _explain(error: Any) -> str:
    path = [str(step) for step in error["loc"] if step not in (WORD, MAPPING, OTHER)]
    place = ".".join(path[:-2] if path[-1:] == ["[key]"] else path)
    kind, value, context = error["type"], error["input"], error.get("ctx", {})
    if isinstance(context.get("error"), UnknownKeys):
        unknown, known = context["error"].args
        return "\n".join(
            f"`{'.'.join([*path, key])}` is not a setting. {_suggest(key, known)}"
            for key in unknown
        )
    if isinstance(context.get("error"), InputError):
        return f"`{place}`: {context['error']}" if place else str(context["error"])
    if kind == "missing":
        return f"`{place}` is required."
    if kind == "literal_error":
        allowed = context["expected"].split("'")[1::2]
        return f"`{place}` cannot be {value!r}. {_suggest(str(value), allowed)}"
    expected = _EXPECTED[kind].format(**context) if kind in _EXPECTED else error["msg"]
    return f"`{place}` cannot be {value!r}. Give {expected}."


def _suggest(word: str, known: list[str]) -> str:
    close = get_close_matches(word.lower(), known, 1)
    return f"Did you mean `{close[0]}`?" if close else f"Choose from: {', '.join(known)}."


def choices(field: FieldInfo) -> list[str]:
    """The words that a setting allows, if it allows only words."""
    forms = get_args(field.annotation)
    form = forms[0] if forms[1:] == (NoneType,) else field.annotation
    return list(get_args(form)) if get_origin(form) is Literal else []

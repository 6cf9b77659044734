"""The settings of `read_dataset`, which are also config keys of a dataset."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from kvote.errors import InputError
from kvote.files import PathLike
from kvote.read.messages import listing, quoted
from kvote.read.registry import FORMATS

GENES_IN_ROWS = "genes_in_rows"
SAMPLES_IN_ROWS = "samples_in_rows"
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}
CHOICES = {
    "format": tuple(FORMATS),
    "orientation": (GENES_IN_ROWS, SAMPLES_IN_ROWS),
    "decimal": (".", ","),
}
_ALIASES = {
    "separator": SEPARATORS | {"\\t": "\t"},
    "decimal": {"point": ".", "comma": ","},
    "format": dict.fromkeys(("tsv", "csv"), "delimited"),
}


@dataclass(frozen=True)
class Settings:
    """Checked settings. None means that the file decides."""

    format: str | None = None
    orientation: str | None = None
    worksheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    annotation_columns: tuple[str, ...] = ()
    sample_column: str | None = None
    sample_worksheet: str | None = None
    annotation: PathLike | None = None
    checksum: str | None = None

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> "Settings":
        """Build settings from what a user typed."""
        known = [field.name for field in fields(cls)]
        if unknown := [name for name in given if name not in known]:
            raise InputError(f"unknown setting {listing(unknown)}. Use: {', '.join(known)}.")
        return cls(**{name: _checked(name, v) for name, v in given.items() if v is not None})


def _checked(name: str, value: Any) -> Any:
    if name == "annotation_columns":
        names = value if isinstance(value, list | tuple | set) else [value]
        return tuple(_text(name, each) for each in names)
    text = _text(name, value)
    if name in CHOICES or name in ("separator", "encoding"):
        word = text.strip().lower()
        if word == "auto":
            return None
        text = _ALIASES.get(name, {}).get(word, word or text)
    if name in CHOICES and text not in CHOICES[name]:
        choices = listing(("auto", *CHOICES[name]), most=20)
        raise InputError(f"`{name}` cannot be {quoted(value)}. Use one of {choices}.")
    if name == "separator" and (len(text) != 1 or text.isalnum() or text in '"\r\n'):
        raise InputError(
            f"`separator` cannot be {quoted(value)}. Use one sign or {listing(SEPARATORS)}."
        )
    return text


def _text(name: str, value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | os.PathLike):
        raise InputError(f"`{name}` cannot be {quoted(value)}. Give it as text.")
    return str(value)

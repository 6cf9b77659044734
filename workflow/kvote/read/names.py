"""Look up the names that users type, and find names that repeat."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from kvote.errors import InputError
from kvote.read.messages import listing, quoted


def tidied(text: str) -> str:
    """Text with single plain spaces and composed accents, so that what looks equal is equal."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def folded(name: str) -> str:
    """A name without letter case or stray spaces."""
    return tidied(name).casefold()


def find_name(name: str, names: Sequence[str], what: str) -> str:
    """Return the one of `names` that is meant: exactly, or else ignoring case and stray spaces."""
    if name in names:
        return name
    alike = [each for each in names if folded(each) == folded(name)]
    if len(alike) != 1:
        raise InputError(f"no {what} is named {quoted(name)}. Use one of {listing(names, 30)}.")
    return alike[0]


def repeated(names: Iterable[str]) -> list[str]:
    """The names that occur more than once."""
    return [name for name, count in Counter(names).items() if count > 1]


def distinct(names: Iterable[str]) -> list[str]:
    """Column names made unique and not blank: `age`, `age (2)`, `column 3`."""
    result: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for position, name in enumerate(names, 1):
        name = candidate = name or f"column {position}"
        while candidate in result:
            seen[name] += 1
            candidate = f"{name} ({seen[name] + 1})"
        result[candidate] = None
    return list(result)

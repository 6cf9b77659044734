"""Look up the names that users type, and pair ids that tools have respelled."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from kvote.errors import InputError, listing, quoted

_R_RESERVED = {"NA", "NaN", "Inf", "NULL", "TRUE", "FALSE", "if", "else", "for", "in", "next"}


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


def r_name(name: str) -> str:
    """What R's `make.names` makes of a name."""
    if not re.match(r"[^\W\d_]|\.(?!\d)", name):
        name = "X" + name
    return re.sub(r"[^\w.]", ".", name) + "." * (name in _R_RESERVED)


def _file_stem(name: str) -> str:
    found = re.fullmatch(
        r"(?:.*[/\\])?(.+?)(?:[._]?Aligned.*|[._]sorted)?\.(?:bam|sam|cram|cel)(?:\.gz)?",
        name,
        re.I,
    )
    return found[1] if found else name


Spelling = Callable[[str], str]
_RESPELLINGS: tuple[tuple[str, Spelling, Spelling], ...] = (
    ("", str, str),
    ("R's renaming", str, r_name),
    ("R's renaming", r_name, str),
    ("letter case and spacing", folded, folded),
    ("file paths and suffixes", _file_stem, _file_stem),
)


def match_ids(ids: Sequence[str], sheet_ids: Iterable[str]) -> dict[str, tuple[str, str]]:
    """Map each matched id to the sheet's id and what was allowed for ("" if nothing).

    Exact matches come first. A respelling counts only where it pairs ids one to one.
    """
    ours, theirs = set(ids) - {""}, set(sheet_ids) - {""}
    matches: dict[str, tuple[str, str]] = {}
    for allowance, spell_ours, spell_theirs in _RESPELLINGS:
        if not ours or not theirs:
            break
        left, right = _by_spelling(ours, spell_ours), _by_spelling(theirs, spell_theirs)
        for key in left.keys() & right.keys():
            if len(left[key]) == len(right[key]) == 1:
                matches[left[key][0]] = right[key][0], allowance
                ours.remove(left[key][0])
                theirs.remove(right[key][0])
    return matches


def _by_spelling(ids: Iterable[str], spell: Spelling) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for each in ids:
        groups.setdefault(spell(each), []).append(each)
    return groups


def rough_keys(ids: Iterable[str]) -> set[str]:
    """Ids without anything that `match_ids` allows for, to see quickly if two lists overlap."""
    return {r_name(folded(_file_stem(each))).casefold() for each in set(ids) if each}

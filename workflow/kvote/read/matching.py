"""Pair sample ids from two files, allowing for the ways in which tools respell them."""

import re
from collections.abc import Callable, Iterable, Sequence

from kvote.read.names import folded

_R_RESERVED = {"NA", "NaN", "Inf", "NULL", "TRUE", "FALSE", "if", "else", "for", "in", "next"}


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

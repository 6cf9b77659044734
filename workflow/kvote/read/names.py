"""Look up the names that users type, and pair ids that tools have respelled."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from functools import partial
from itertools import pairwise

from kvote.errors import InputError, listing, quoted
from kvote.read.vocabulary import COUNTER, is_a

_FILE = re.compile(
    r"(?:.*[/\\])?(.+?)(?:[._]?Aligned.*|[._]sorted)?"
    r"\.(?:bam|sam|cram|cel|idat|f(?:ast)?q|raw|mzml|wiff|d|txt|tsv|counts?)(?:\.gz)?",
    re.IGNORECASE,
)
_ACCESSIONS = (r"GSM\d+", r"[SED]RR\d+", r"[SED]RX\d+", r"TCGA[-._]\w\w[-._]\w{4}[-._]\d\d")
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
    alike = [candidate for candidate in names if folded(candidate) == folded(name)]
    if len(alike) != 1:
        by_fold = {folded(candidate): candidate for candidate in names}
        close = get_close_matches(folded(name), by_fold, 1)
        hint = f"Did you mean {quoted(by_fold[close[0]])}? " if close else ""
        raise InputError(
            f"no {what} is named {quoted(name)}. {hint}Use one of {listing(names, 30)}."
        )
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


def counts_rows(name: str, cells: Sequence[str]) -> bool:
    """Whether a column is the row index that R or pandas writes, from which rows may be gone."""
    if not is_a(COUNTER, name) or not all(re.fullmatch(r"\d{1,9}", cell) for cell in cells):
        return False
    return all(int(a) < int(b) for a, b in pairwise(cells))


def r_name(name: str) -> str:
    """What R's `make.names` makes of a name."""
    if not re.match(r"[^\W\d_]|\.(?!\d)", name):
        name = "X" + name
    return re.sub(r"[^\w.]", ".", name) + "." * (name in _R_RESERVED)


def _file_stem(name: str) -> str:
    found = _FILE.fullmatch(name) if "." in name else None
    return found[1] if found else name


def _accession(pattern: str, name: str) -> str:
    found = re.search(pattern, name)
    return re.sub("[._]", "-", found[0]) if found else name


Matches = dict[str, tuple[str, str]]
"""For each matched id, the sheet's id and what was allowed for ("" if nothing)."""
Spelling = Callable[[str], str]
_RESPELLINGS: tuple[tuple[str, Spelling, Spelling], ...] = (
    ("", str, str),
    ("R's renaming", str, r_name),
    ("R's renaming", r_name, str),
    ("letter case and spacing", folded, folded),
    ("file paths and suffixes", _file_stem, _file_stem),
    *(
        ("text around an accession", partial(_accession, a), partial(_accession, a))
        for a in _ACCESSIONS
    ),
)


def match_ids(ids: Sequence[str], sheet_ids: Iterable[str]) -> Matches:
    """Exact matches come first. A respelling counts only where it pairs ids one to one."""
    ours, theirs = set(ids) - {""}, set(sheet_ids) - {""}
    matches: Matches = {}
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


def match_parts(ids: Sequence[str], sheet_ids: Iterable[str]) -> Matches:
    """Pair ids of which one is part of the other, as a patient's is of a sample's or a path.

    Several samples may share one of the sheet's ids, but no sample has several.
    """
    ours, theirs = set(ids) - {""}, set(sheet_ids) - {""}
    inward, outward = _parts(ours, theirs), _parts(theirs, ours)
    doubtful = set(repeated(outward.values()))
    outward = {part: whole for whole, part in outward.items() if part not in doubtful}
    return {
        sample: (other, "longer ids") for sample, other in max(inward, outward, key=len).items()
    }


def tokens(name: str) -> tuple[str, ...]:
    """The words and numbers of an id. In a TCGA barcode, 01A is vial A of sample 01."""
    name = re.sub(r"(tcga\W\w\w\W\w{4}\W\d\d)", r"\1-", name.casefold().replace("_", "-"))
    return tuple(re.findall(r"\w+|\+|-(?=$|\s)(?<!\d-)", name))


def ngrams(words: tuple[str, ...], length: int) -> set[tuple[str, ...]]:
    """All sequences of `length` consecutive words."""
    return {words[at : at + length] for at in range(len(words) - length + 1)}


def _parts(wholes: set[str], parts: set[str]) -> dict[str, str]:
    """For each id in `wholes`, the longest id in `parts` that it contains, if that is unique."""
    by_tokens: dict[tuple[str, ...], list[str]] = {}
    for part, core in _cores(parts).items():
        by_tokens.setdefault(tokens(_file_stem(core)), []).append(part)
    lengths = sorted(set(map(len, by_tokens)) - {0}, reverse=True)
    found = {}
    for whole, core in _cores(wholes).items():
        words = tokens(core)
        held = ([p for run in ngrams(words, n) for p in by_tokens.get(run, ())] for n in lengths)
        if len(longest := next(filter(None, held), [])) == 1:
            found[whole] = longest[0]
    # The 1 of tumour_1 and normal_1 is more likely a replicate than the sheet's id.
    if any(re.fullmatch(r"\d{1,3}", part) for part in found.values()):
        return found if len(set(found.values())) == len(wholes) else {}
    return found


def _cores(ids: set[str]) -> dict[str, str]:
    """Paths without the folders and the file name that they all share."""
    steps = {name: re.split(r"[/\\]", name) for name in ids}
    shared = set.intersection(*map(set, steps.values())) if len(ids) > 1 else set()
    return {name: "/".join(s for s in path if s not in shared) for name, path in steps.items()}


def _by_spelling(ids: Iterable[str], spell: Spelling) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name in ids:
        groups.setdefault(spell(name), []).append(name)
    return groups


def rough_keys(ids: Iterable[str]) -> set[str]:
    """Ids without anything that `match_ids` allows for, to see quickly if two lists overlap."""
    return {r_name(folded(_file_stem(name))).casefold() for name in set(ids) if name}

"""Split lines of delimited text into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from kvote.errors import InputError
from kvote.read.messages import reason
from kvote.read.text import Line

_HEAD_LINES = 300
_HEAD_CHARACTERS = 500_000
_FEWEST_HEAD_LINES = 12


def peek(lines: Iterator[Line]) -> tuple[list[Line], Iterator[Line]]:
    """The first lines, enough to judge a table by, and then all the lines again."""
    head: list[Line] = []
    size = count = 0
    for line in lines:
        head.append(line)
        if not is_comment(line[1]):
            size, count = size + len(line[1]), count + 1
        if count >= _HEAD_LINES or (size > _HEAD_CHARACTERS and count >= _FEWEST_HEAD_LINES):
            break
        if size > 100 * _HEAD_CHARACTERS or len(head) > 10 * _HEAD_LINES:
            break
    return head, chain(head, lines)


def is_comment(text: str) -> bool:
    """Whether a line starts as comments and GEO's metadata do."""
    return text.lstrip('" ').startswith(("#", "!", "^"))


def delimit(lines: Iterator[Line], separator: str | None) -> tuple[Iterator[Line], str]:
    """Find the separator unless it is given, and drop rows that hold nothing else.

    Runs of spaces, as in R's default tables, are rewritten as tabs.
    """
    if separator is None:
        head, lines = peek(lines)
        separator = _separator([text for _, text in head if not is_comment(text)])
    if separator == " ":
        lines, separator = ((number, _tabbed(text)) for number, text in lines), "\t"
    filled = re.compile(rf'[^\s"{re.escape(separator)}]').search
    return (line for line in lines if filled(line[1])), separator


def split(line: Line, separator: str) -> list[str]:
    """A line's cells, without quotes or stray spaces."""
    return [cell.strip() for cell in split_front(line, separator)]


def split_front(line: Line, separator: str, count: int | None = None) -> list[str]:
    """Split off at least `count` cells, and any that are quoted; the last piece is the rest."""
    number, text = line
    if '"' not in text:
        return text.split(separator, -1 if count is None else count)
    if text.count('"') % 2:
        return [cell.strip('"') for cell in text.split(separator)]
    cut = text.find(separator, text.rfind('"'))
    try:
        front = text if cut < 0 else text[:cut]
        cells = next(csv.reader([front], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"line {number}: {reason(error)}. Check its quotes.") from None
    if cut < 0:
        return cells
    more = -1 if count is None or len(cells) > count else count - len(cells)
    return cells + text[cut + 1 :].split(separator, more)


def joined(cells: Iterable[str]) -> str:
    """The tab-separated line that splits into these cells."""
    return "\t".join(
        '"' + cell.replace('"', '""') + '"' if '"' in cell or "\t" in cell else cell
        for cell in cells
    )


def extent(cells: list[str]) -> int:
    """The number of cells up to the last that is filled."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return end


def fitted(line: Line, separator: str, width: int) -> list[str]:
    """Exactly `width` cells. Empty ones may trail."""
    cells = split(line, separator)
    if len(cells) < width or extent(cells) > width:
        raise wrong_width(line[0], min(len(cells), max(extent(cells), width)), width)
    return cells[:width]


def wrong_width(number: int, found: int, width: int) -> InputError:
    """The error for a row that does not fit the header."""
    cause = "the file is whole" if found < width else "no cell holds an unquoted separator"
    return InputError(
        f"line {number}: the header has {width:,} cells, but this line has {found:,}. "
        f"Check that {cause}, then correct or remove the line."
    )


def most_common(counts: Iterable[int]) -> int:
    """The most frequent count, and the largest of those that tie; 0 if there are none."""
    tally = Counter(counts)
    return max(tally, key=lambda count: (tally[count], count), default=0)


def _separator(texts: list[str]) -> str:
    """Tab if most lines have one; else the sign that splits lines most evenly; else spaces."""
    texts = [re.sub(r'"[^"]*"', "x", text).strip(" ") for text in texts]
    if sum("\t" in text.rstrip() for text in texts) * 2 >= len(texts):
        return "\t"

    def evenness(sign: str) -> tuple[bool, int]:
        counts = [text.count(sign) for text in texts]
        usual = most_common(filter(None, counts))
        widespread = sum(map(bool, counts)) * 2 >= len(texts)
        return widespread, sum(count > 0 and count in (usual, usual - 1) for count in counts)

    best = max(";,|", key=evenness)
    if evenness(best)[0]:
        return best
    tabbed = any("\t" in text.rstrip() for text in texts)
    return " " if not tabbed and sum(" " in text for text in texts) * 2 > len(texts) else "\t"


def _tabbed(text: str) -> str:
    return "\t".join(re.findall(r'(?:"[^"]*")+|\S+', text) if '"' in text else text.split())

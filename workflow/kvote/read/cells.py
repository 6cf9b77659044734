"""Split lines of delimited text into cells, and find the header among them."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from kvote.errors import InputError, reason
from kvote.read.numbers import is_number
from kvote.read.text import Line
from kvote.read.vocabulary import ANY_ID, is_a

NO_ROWS = "there are no rows below the header. Check that the file is whole."
HEAD_LINES = 300
_HEAD_CHARACTERS = 500_000
_MIN_HEAD_LINES = 12
_MAX_LINES_IN_A_CELL = 50


def peek(lines: Iterator[Line]) -> tuple[list[Line], Iterator[Line]]:
    """The first lines, enough to judge a table by, and then all the lines again."""
    head: list[Line] = []
    size = count = 0
    for line in lines:
        head.append(line)
        if not is_comment(line[1]):
            size, count = size + len(line[1]), count + 1
        if count >= HEAD_LINES or (size > _HEAD_CHARACTERS and count >= _MIN_HEAD_LINES):
            break
        if size > 100 * _HEAD_CHARACTERS or len(head) > 10 * HEAD_LINES:
            break
    return head, chain(head, lines)


def is_comment(text: str) -> bool:
    """Whether a line starts as comments and GEO's metadata do."""
    return text.lstrip('" ').startswith(("#", "!", "^"))


def delimit(lines: Iterator[Line], separator: str | None) -> tuple[Iterator[Line], str]:
    """Find the separator unless it is given, and drop rows that hold nothing else, and code fences.

    Runs of spaces, as in R's default tables, are rewritten as tabs.
    """
    if separator is None:
        head, lines = peek(lines)
        separator = _separator([text for _, text in head if not is_comment(text)])
    lines = _rejoined(lines, separator)
    if separator == " ":
        lines, separator = ((number, _tabbed(text)) for number, text in lines), "\t"
    filled = re.compile(rf'[^\s"{re.escape(separator)}]').search
    return (line for line in lines if filled(line[1]) and line[1][:3] != "```"), separator


def open_cell(text: str, separator: str) -> re.Match[str] | None:
    """The quoted cell that a line leaves open."""
    is_odd = text.count('"') % 2 and not is_comment(text)
    return re.search(rf'(?:^|{re.escape(separator)})"((?:[^"]|"")*+)$', text) if is_odd else None


def _rejoined(lines: Iterator[Line], separator: str) -> Iterator[Line]:
    """Join lines that were split inside a quoted cell. A stray quote joins nothing."""
    ahead: deque[Line] = deque()
    previous = ""
    while line := ahead.popleft() if ahead else next(lines, None):
        number, text = line
        if cell := open_cell(text, separator):
            ahead.extend(islice(lines, _MAX_LINES_IN_A_CELL - len(ahead)))
            count = next((at for at, (_, more) in enumerate(ahead, 1) if more.count('"') % 2), 0)
            last = ahead[count - 1][1] if count else ""
            closes = re.match(rf'([^"]|"")*+" *({re.escape(separator)}|$)', last)
            widths = {row.count(separator) for row in (previous, text, last)}
            if closes and (len(widths) > 1 or separator not in cell[1]):  # these are no whole rows
                text = " ".join([text, *(ahead.popleft()[1] for _ in range(count))])
        yield number, (previous := text)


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


@dataclass
class Header:
    """The column names, the line that they came from, and the lines below."""

    names: list[str]
    line: Line
    body: Iterator[Line]
    above: list[list[str]]  # skipped rows, of which the last may head groups of columns
    notes: list[str] = field(default_factory=list)


def find_header(lines: Iterator[Line], separator: str) -> Header:
    """Skip to the first row that spans the table. R's short header gains a blank first name."""
    head, lines = peek(lines)
    rows = [split(line, separator) for line in head]
    plain = [at for at, (_, text) in enumerate(head) if not is_comment(text)]
    if not plain:
        raise InputError("holds no table. Check that the file is whole.")
    width = most_common(extent(rows[at]) for at in plain)
    at = next((at for at in plain if not _is_title(head, rows, at, width)), plain[0])
    if at and _is_commented_header(head[at - 1][1], rows[at - 1], rows[at]):
        at -= 1
        rows[at][0] = rows[at][0].lstrip("# ")
    names = rows[at][: extent(rows[at])]
    if _is_short(rows[at], rows[at + 1 :]):
        names.insert(0, "")
    header = Header(names, head[at], islice(lines, at + 1, None), rows[plain[0] : at])
    if plain[0] < at:
        header.notes.append(f"The text above the header on line {head[at][0]} was skipped.")
    return header


def _is_title(head: list[Line], rows: list[list[str]], at: int, width: int) -> bool:
    row = rows[at]
    filled = sum(map(bool, row))
    if filled >= width or at + 1 == len(rows):
        return False
    below = rows[at + 1]
    if is_a(ANY_ID, below[0]) and sum(map(bool, below)) >= width:
        return True
    if max(extent(row), extent(below)) < width - 1 and not is_a(ANY_ID, row[0]):
        return True  # as in an instrument's preamble
    if width == 2 and len(row) == 1 and head[at][1][0] == head[at + 1][1][0] == '"':
        return False  # R's short header over a single column
    if row[0] and (filled == 1 or head[at + 1][0] > head[at][0] + 1):
        return filled == 1 or filled < width - 1 or not any(map(is_number, below))
    return filled * 2 <= width and (filled < width - 1) and not is_a(ANY_ID, row[0])


def _is_commented_header(text: str, comment: list[str], row: list[str]) -> bool:
    """Whether `#gene S1 S2` or `!Sample_title ...` is the header, because data lie below it."""
    is_geo = comment[0].lower().startswith("!sample_")
    if not (is_geo or text.lstrip('"').startswith("#")) or extent(comment) < max(2, extent(row)):
        return False
    if is_a(ANY_ID, row[0]) or not row[0] or len(comment) > len(row) + 1:
        return False
    return is_a(ANY_ID, comment[0]) or comment[0] == "#" or is_geo or any(map(is_number, row[1:]))


def _is_short(header: list[str], rows: list[list[str]]) -> bool:
    width = extent(header)
    if not header[0] or not rows:
        return False
    if len(header) > width and is_a(ANY_ID, header[0]):
        return False
    if len(header) > width:
        return most_common(map(extent, rows)) == width + 1
    return most_common(map(len, rows)) > width and max(map(extent, rows)) == width + 1

"""Weka ARFF. SciPy's reader refuses the repeated attribute names that expression data has."""

import re
from collections.abc import Iterator
from pathlib import Path

from kvote.errors import InputError
from kvote.limits import check_limit
from kvote.read import vocabulary
from kvote.read.body import read_body
from kvote.read.cells import joined
from kvote.read.grid import Grid
from kvote.read.text import Line, read_lines
from kvote.settings.reading import SAMPLES_IN_ROWS, Reading

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|,)\s*+((?:\d+\s+)?(?:{_QUOTED})|[^,]*)")
_COMMENT = re.compile(rf"({_QUOTED})|%.*")
_WEIGHT = re.compile(r"[,\s]\s*\{\s*[\d.]+\s*\}$")
_NUMERIC = re.compile("numeric|real|integer", re.IGNORECASE)


def read_arff(path: Path, settings: Reading) -> Grid:
    """Numeric attributes are genes; nominal, string and date attributes describe the samples."""
    stripped = ((number, text.strip()) for number, text in read_lines(path, settings.encoding))
    lines = (line for line in stripped if not line[1].startswith("%"))
    names, kinds = _read_attributes(lines)
    textual = {at for at, kind in enumerate(kinds) if not _NUMERIC.match(kind)}
    ends = {0, len(names) - 1}
    textual |= {at for at in ends if vocabulary.words(names[at]) in ("class", "label", "id")}
    ids = (at for at in sorted(textual) if vocabulary.is_a(vocabulary.ANY_ID, names[at]))
    # In a sparse row, an attribute left out is 0 or its first nominal value.
    absent = [_cells(kind[1:].rstrip("}"))[0] if kind[0] == "{" else "0" for kind in kinds]
    rows = ((line[0], _tabbed(line, absent)) for line in lines)
    matrix = read_body(
        rows, "\t", names, textual, settings.model_copy(update={"decimal": "."}), next(ids, None)
    )
    matrix.orientation = SAMPLES_IN_ROWS
    if not matrix.corner:
        matrix.notes.append("The file has no sample ids, so the samples were numbered from 1.")
    return matrix


def _read_attributes(lines: Iterator[Line]) -> tuple[list[str], list[str]]:
    names: list[str] = []
    kinds: list[str] = []
    for number, text in lines:
        if attribute := _ATTRIBUTE.match(text):
            names.append(_unquoted(attribute[1]))
            kinds.append(attribute[2])
            check_limit("genes", len(names))
        elif text.lower().startswith("@data") and names:
            return names, kinds
        elif not text.lower().startswith(("@relation", "@inputs", "@outputs")):
            raise InputError(f"line {number}: expected '@attribute name type'. Correct the line.")
    raise InputError("there is no @data line. Check that the file is whole.")


def _tabbed(line: Line, absent: list[str]) -> str:
    number, text = line
    if "%" in text:
        text = _COMMENT.sub(lambda found: found[1] or "", text).rstrip()
    if text.endswith("}"):
        text = _WEIGHT.sub("", text)
    if not text.startswith("{"):
        if "'" in text or '"' in text:
            if "," not in re.sub(_QUOTED, "", text):
                return joined(map(_unquoted, re.findall(rf"{_QUOTED}|\S+", text)))
            return joined(map(_unquoted, _cells(text)))
        return text.replace("\t", "").replace(",", "\t") if "," in text else "\t".join(text.split())
    cells = absent.copy()
    for entry in filter(None, _cells(text[1:].removesuffix("}"))):
        pair = re.fullmatch(r"(\d{1,12})\s+(.+)", entry)
        if pair is None or int(pair[1]) >= len(cells) or not text.endswith("}"):
            raise InputError(f"line {number}: expected '{{index value, ...}}'. Correct the line.")
        cells[int(pair[1])] = pair[2]
    return joined(map(_unquoted, cells))


def _cells(text: str) -> list[str]:
    return [cell.strip() for cell in _CELL.findall(" " + text)]


def _unquoted(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(.)", r"\1", cell[1:-1])
    return cell

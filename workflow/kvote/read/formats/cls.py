"""GenePattern CLS: one class label a sample, without ids."""

import re
from pathlib import Path

from kvote.errors import InputError
from kvote.read.body import check_declared
from kvote.read.limits import check_limit
from kvote.read.matrix import Sheet
from kvote.read.messages import listing
from kvote.read.settings import Settings
from kvote.read.text import read_lines


def read_sheet(path: Path, settings: Settings) -> Sheet:
    """Read the labels into a column named `class`."""
    lines = read_lines(path, settings.encoding)
    (size_line, size), (_, classes) = next(lines, (1, "")), next(lines, (2, ""))
    counts = re.fullmatch(r"\s*(\d{1,12})\s+(\d{1,12})\s+1\s*", size)
    if counts is None or not classes.lstrip().startswith("#"):
        raise InputError(
            "a CLS file of classes starts with 'samples classes 1', then '# names'. "
            "Correct those lines, or give a table with sample ids."
        )
    names = classes.lstrip("# \t").split()
    labels: list[str] = []
    for _, text in lines:
        labels += text.split()
        check_limit("samples", len(labels))
    check_declared(size_line, "samples", int(counts[1]), len(labels))
    check_declared(size_line, "classes", int(counts[2]), len(names))
    name_of, notes = _names(list(dict.fromkeys(labels)), names)
    return Sheet({"class": [name_of[label] for label in labels]}, by_position=True, notes=notes)


def _names(labels: list[str], names: list[str]) -> tuple[dict[str, str], list[str]]:
    """Labels are the names, or index them from 0, or stand for them in order of appearance."""
    if set(labels) <= set(names):
        return dict(zip(names, names, strict=True)), []
    name_of = {str(at): name for at, name in enumerate(names)}
    if not set(labels) <= set(name_of):
        if len(labels) != len(names):
            raise InputError(
                f"the labels {listing(labels)} do not fit the classes {listing(names)}. "
                "Name every class on the second line."
            )
        name_of = dict(zip(labels, names, strict=True))
    elif labels == list(name_of)[: len(labels)]:
        return name_of, []
    pairs = ", ".join(f"{label} as {name_of[label]}" for label in labels)
    return name_of, [f"The class file's labels were read thus: {pairs}."]

"""GenePattern's formats: GCT and RES matrices, and CLS class labels."""

import re
from itertools import chain, islice
from pathlib import Path

from kvote.errors import InputError, listing
from kvote.limits import check_limit, check_shape
from kvote.read.body import check_declared, read_body
from kvote.read.cells import delimit, extent, fitted, split
from kvote.read.grid import Grid, Sheet
from kvote.read.names import folded
from kvote.read.text import read_lines
from kvote.settings.reading import GENES_IN_ROWS, Reading

_NO_METADATA = "-666"


def read_gct(path: Path, settings: Reading) -> Grid:
    """Read values and metadata, checking the declared counts."""
    lines, separator = delimit(read_lines(path, settings.encoding), settings.separator)
    opening = list(islice(lines, 3))
    version = re.match(r'[" ]*#1\.([23])', opening[0][1]) if len(opening) == 3 else None
    if version is None:
        raise InputError(
            "a GCT file starts with #1.2 or #1.3, its size, and a header. Check that it is "
            "whole, or set `format` to delimited."
        )
    _, (size_line, size_text), header = opening
    counts = [int(count) for count in re.findall("[0-9]{1,12}", size_text)]
    counts += [1, 0] if version[1] == "2" else []
    if len(counts) != 4:
        raise InputError(f"line {size_line}: expected the numbers of rows and columns. Add them.")
    n_genes, n_samples, n_gene_fields, n_sample_fields = counts
    check_shape(n_samples, n_genes)
    names = split(header, separator)
    names, lead = names[: extent(names)], 1 + n_gene_fields
    check_declared(size_line, "samples", n_samples, len(names) - lead)
    fields = [fitted(line, separator, len(names)) for line in islice(lines, n_sample_fields)]
    matrix = read_body(lines, separator, names, range(1, lead), settings)
    check_declared(size_line, "genes", n_genes, len(matrix.row_ids))
    matrix.label_columns(names, [["" if c == _NO_METADATA else c for c in row] for row in fields])
    matrix.about_rows = [
        (name, ["" if cell == _NO_METADATA else cell for cell in cells])
        for name, cells in matrix.about_rows
    ]
    matrix.orientation = GENES_IN_ROWS
    return matrix


def read_res(path: Path, settings: Reading) -> Grid:
    """Read the values and drop the calls."""
    lines, separator = delimit(read_lines(path, settings.encoding), settings.separator)
    opening = list(islice(lines, 3))
    # The line of sample descriptions before the count may be blank.
    sizes = (at for at, (_, text) in enumerate(opening) if re.fullmatch(r"\W*\d{1,12}\W*", text))
    at = next(sizes, 0)
    if not at:
        raise InputError(
            "a RES file starts with a header, sample descriptions and the number of genes. "
            "Check that it is whole, or set `format`."
        )
    size_line, n_genes = opening[at][0], int(re.sub(r"\D", "", opening[at][1]))
    header = split(opening[0], separator)
    samples = header[2 : extent(header) : 2]
    check_shape(len(samples), n_genes)
    names = ["Description", "Accession", *chain.from_iterable((name, "") for name in samples)]
    calls = range(3, len(names), 2)
    body = chain(opening[at + 1 :], lines)
    matrix = read_body(body, separator, names, [0], settings, id_column=1, skipped=calls)
    check_declared(size_line, "genes", n_genes, len(matrix.row_ids))
    matrix.orientation = GENES_IN_ROWS
    return matrix


def read_cls(path: Path, settings: Reading) -> Sheet:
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
    by_fold = {folded(name): name for name in names}
    if len(by_fold) == len(names) and set(map(folded, labels)) <= set(by_fold):
        return {label: by_fold[folded(label)] for label in labels}, []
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

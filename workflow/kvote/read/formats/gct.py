"""GCT 1.2 and 1.3."""

import re
from itertools import islice
from pathlib import Path

from kvote.errors import InputError
from kvote.read.body import check_declared, read_body
from kvote.read.cells import delimit, extent, fitted, split
from kvote.read.limits import check_shape
from kvote.read.matrix import Matrix
from kvote.read.settings import GENES_IN_ROWS, Settings
from kvote.read.text import read_lines

_NO_METADATA = "-666"


def read_matrix(path: Path, settings: Settings) -> Matrix:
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

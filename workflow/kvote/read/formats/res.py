"""GenePattern RES: description, id, then each sample's value and A/P/M call."""

import re
from itertools import chain, islice
from pathlib import Path

from kvote.errors import InputError
from kvote.read.body import check_declared, read_body
from kvote.read.cells import delimit, extent, split
from kvote.read.limits import check_shape
from kvote.read.matrix import Matrix
from kvote.read.settings import GENES_IN_ROWS, Settings
from kvote.read.text import read_lines


def read_matrix(path: Path, settings: Settings) -> Matrix:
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

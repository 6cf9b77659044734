"""Read a list of gene ids."""

from itertools import chain

from kvote.errors import InputError
from kvote.files import PathLike
from kvote.read.cells import delimit, is_comment, peek, split
from kvote.read.detect import detect_format
from kvote.read.download import local_file
from kvote.read.messages import blaming
from kvote.read.settings import Settings
from kvote.read.text import read_lines
from kvote.read.vocabulary import ANY_ID, is_a


def read_gene_list(path: PathLike) -> list[str]:
    """The first column of a table or plain list, or the cells of a single line, without repeats.

    A header such as `gene` or `probe_id` is dropped with any titles above it. An unusual
    header stays in the list, where it matches no gene.
    """
    file = local_file(path)
    with blaming(path):
        if detect_format(file, Settings()) == "xlsx":
            from kvote.read.formats.workbook import choose_worksheet, worksheet_lines

            lines, separator = worksheet_lines(choose_worksheet(file, None)[0])
        else:
            head, lines = peek(read_lines(file))
            plain = not any(sign in text for _, text in head for sign in '\t,;"')
            lines, separator = delimit(lines, "\t" if plain else None)
        rows = [split(line, separator) for line in lines if not is_comment(line[1])]
        if len(rows) > 1 and rows[0][0] == "" and rows[1][0] == "1":  # R's row numbers
            rows = [row[1:] or [""] for row in rows[1:]]
        ids = list(chain(*rows)) if len(rows) == 1 else [row[0] for row in rows]
        header = next((at for at, each in enumerate(ids[:5]) if is_a(ANY_ID, each)), -1)
        ids = [] if len(rows) == 1 and header == 0 else ids[header + 1 :]
        if not any(ids):
            raise InputError("no genes are listed. Give one id a line.")
        return list(dict.fromkeys(filter(None, ids)))

"""How large an input may be. Every limit lies above real use."""

import time
from collections.abc import Iterator
from typing import IO

from kvote.errors import InputError
from kvote.progress import SECONDS_BETWEEN_MESSAGES, logger

BLOCK_BYTES = 2**20
LIMITS = {
    "samples": 100_000,
    "genes": 2_000_000,
    "cells": 1_500_000_000,
    "lines": 2_100_000,
    "characters in a line": 50_000_000,
    "bytes": 32 * 2**30,
    "bytes in a workbook": 2 * 2**30,
    "cells in a worksheet": 100_000_000,
    "cells in a sheet": 50_000_000,
}


def check_limit(what: str, count: int) -> None:
    """Refuse a count beyond the limit named `what`."""
    if count > LIMITS[what]:
        raise InputError(f"over the limit of {LIMITS[what]:,} {what}. Use a smaller file.")


def check_shape(n_samples: int, n_genes: int) -> None:
    """Refuse a matrix of this shape if it is too large."""
    check_limit("samples", n_samples)
    check_limit("genes", n_genes)
    check_limit("cells", n_samples * n_genes)


def read_blocks(file: IO[bytes], label: str, limit: str = "bytes") -> Iterator[bytes]:
    """Yield a file's blocks up to the named limit, and log the progress now and then."""
    last, size = time.monotonic(), 0
    while block := file.read(BLOCK_BYTES):
        check_limit(limit, size := size + len(block))
        if time.monotonic() - last > SECONDS_BETWEEN_MESSAGES:
            logger.info("%s: %d MB so far", label, size // 10**6)
            last = time.monotonic()
        yield block

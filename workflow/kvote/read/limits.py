"""How large an input may be. Every limit lies above real use."""

from kvote.errors import InputError

LIMITS = {
    "samples": 100_000,
    "samples to cluster": 30_000,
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

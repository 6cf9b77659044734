"""Random streams that depend on what is computed, never on when or where."""

import zlib

import numpy as np


def stream(seed: int, purpose: str, k: int = 0, replicate: int = 0) -> np.random.Generator:
    """The generator of one cell: `purpose` is an algorithm's name or another step's."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode()), k, replicate])

"""How far two partitions agree."""

import math

import numpy as np
from numpy.typing import ArrayLike


def adjusted_rand(first: ArrayLike, second: ArrayLike) -> float:
    """Hubert and Arabie's adjusted Rand index: 1 for the same partition, about 0 by chance."""
    a, b = (np.unique(np.asarray(labels), return_inverse=True)[1] for labels in (first, second))
    in_both, in_a, in_b = (
        int(sizes @ (sizes - 1)) // 2 for sizes in map(np.bincount, (a * (b.max() + 1) + b, a, b))
    )
    pairs = math.comb(len(a), 2)
    room = (in_a + in_b) * pairs - 2 * in_a * in_b
    return 2 * (in_both * pairs - in_a * in_b) / room if room else 1.0

"""Recognise what kind of numbers a matrix holds. The rules are listed in docs/preparation.md."""

from collections import defaultdict

import numpy as np

from kvote.arrays import Floats, row_blocks
from kvote.settings.study import Scale

LARGEST_LOG = 50  # 2^50 exceeds any measurement


def guess_scale(values: Floats) -> Scale:
    """One of counts, intensity, ratio and log."""
    total = _totals(values)
    cells, positive = total["cells"], total["positive"]
    if not positive:
        return "log"
    is_large = total["large"] > 0.001 * cells
    if total["negative"]:
        # Subtracting background leaves small negatives; logs and scores are about symmetric.
        is_lopsided = total["sum"] > 3 * total["negative_sum"]
        return "intensity" if is_large and is_lopsided else "log"

    zeros = 1 - positive / cells
    whole = total["whole"] / positive
    # Estimated counts are partly whole. Whole intensities pile up on a floor above zero.
    if zeros and whole > 0.3:
        return "counts"
    if is_large:
        is_floored = np.count_nonzero(values == total["smallest"]) > 0.01 * cells
        return "counts" if whole == 1 and not is_floored else "intensity"

    mean = total["sum"] / positive
    variance = total["squares"] / positive - mean**2
    if variance <= 1e-12 * mean**2:
        return "log"
    skew = (total["cubes"] / positive - 3 * mean * variance - mean**3) / variance**1.5
    if zeros > 0.25:  # sparse: only a very long tail tells TPM from log(TPM + 1)
        return "intensity" if skew > 5 else "log"
    straddles_one = zeros < 0.01 and 0.35 < total["below_one"] / positive < 0.65
    return "ratio" if skew > 3 or (straddles_one and skew > 1) else "log"


def _totals(values: Floats) -> dict[str, float]:
    """Sums over every finite cell, so that the guess cannot depend on the order of the file."""
    total: dict[str, float] = defaultdict(float, smallest=np.inf)
    for rows in row_blocks(*values.shape):
        finite = values[rows][np.isfinite(values[rows])]
        positive, negative = finite[finite > 0], finite[finite < 0]
        squares = positive * positive
        total["smallest"] = finite.min(initial=total["smallest"])
        for name, amount in (
            ("cells", len(finite)),
            ("positive", len(positive)),
            ("negative", len(negative)),
            ("large", np.count_nonzero(positive > LARGEST_LOG)),
            ("below_one", np.count_nonzero(positive < 1)),
            ("whole", np.count_nonzero(positive == np.rint(positive))),
            ("sum", positive.sum()),
            ("negative_sum", -negative.sum()),
            ("squares", squares.sum()),
            ("cubes", squares @ positive),
        ):
            total[name] += float(amount)
    return total

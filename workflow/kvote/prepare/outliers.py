"""Samples that are failed measurements, not subtypes."""

import numpy as np

from kvote.arrays import Bools, Floats


def failed_samples(values: Floats) -> Bools:
    return np.zeros(len(values), dtype=bool)

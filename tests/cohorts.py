"""Cohorts that several tests of models need."""

import numpy as np


def elsewhere(values, seed=0):
    """As another platform would measure the same samples."""
    rng, genes = np.random.default_rng([1, seed]), values.shape[1]
    rescaled = (values - values.mean()) * rng.lognormal(0, 0.3, genes)
    return rescaled + values.mean() + rng.normal(0, 2, genes)


def shuffled(values):
    return values.set_axis(np.random.default_rng(0).permutation(values.columns), axis=1)

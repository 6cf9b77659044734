"""Simulated studies with a known right answer."""

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import kvote


def log_means(rng, sizes, genes=2000, changed=0.05, fold=2.0, modules=0.25):
    """Log2 means with ten correlated gene modules, and each sample's group."""
    groups = np.repeat(np.arange(len(sizes)), sizes)
    loadings = rng.normal(size=(10, genes)) * (rng.random((10, genes)) < 0.2)
    means = rng.normal(5, 2.5, genes) + modules * rng.normal(size=(len(groups), 10)) @ loadings
    shape = len(sizes), genes
    effects = (rng.random(shape) < changed) * rng.choice([-fold, fold], shape)
    return means + (effects * rng.uniform(0.5, 1.5, shape))[groups], groups


def counts(rng, means, depth=0.4, dispersion=0.3):
    rates = 2**means * rng.lognormal(0, depth, (len(means), 1))
    return rng.poisson(rates * rng.gamma(dispersion**-2, dispersion**2, means.shape)).astype(float)


def study(values, genes=(), **columns):
    """A dataset whose first genes have these ids, with these columns in its sheet."""
    frame = pd.DataFrame(values).rename(index="S{}".format, columns="G{}".format)
    frame.columns = [*genes, *frame.columns[len(genes) :]]
    dataset = kvote.Dataset.from_frame(frame)
    dataset.samples = pd.DataFrame(columns, dataset.samples.index).map(str).astype(object)
    return dataset


def same(groups, labels):
    return adjusted_rand_score(groups, np.asarray(labels)) >= 0.9


def nearly_always(is_right, seeds=10):
    """Whether `is_right`, given a generator, holds for nine seeds in ten."""
    return sum(bool(is_right(np.random.default_rng(it))) for it in range(seeds)) >= 0.9 * seeds

"""Simulated expression matrices, samples x genes."""

import numpy as np
from scipy.special import expit


def planted(n, genes, k, seed=0, imbalance=3, markers=0.03):
    """k groups of unequal size, each raised by two deviations in its own share of the genes."""
    rng = np.random.default_rng(seed)
    weights = rng.uniform(1, imbalance, k)
    labels = rng.choice(k, n, p=weights / weights.sum())
    centres = rng.normal(8, 1.5, genes) + 2 * (rng.random((k, genes)) < markers)
    values = rng.standard_normal((n, genes), dtype=np.float32)
    values += centres.astype(np.float32)[labels]
    return values, labels


def with_programs(n, genes, count=5, seed=0):
    """One group with `count` programs, each in its own 4% of the genes; and their scores."""
    rng = np.random.default_rng(seed)
    scores, values = rng.normal(size=(n, count)), rng.normal(size=(n, genes))
    members = rng.integers(25, size=genes) == np.arange(count)[:, None]
    return values + rng.normal(8, 1.5, genes) + scores @ (
        members * rng.normal(1.2, 0.3, genes)
    ), scores


def single_group(kind, n, rng, genes=500):
    """One group of samples, of a kind that tempts methods into splitting it."""
    noise = rng.standard_normal((n, genes))
    loadings = rng.standard_normal((5, genes)) * np.array([[1], [0.7], [0.5], [0.4], [0.3]])
    signal = {
        "independent genes": lambda: noise,
        "correlated genes": lambda: noise + rng.standard_normal((n, 5)) @ loadings,
        "heavy tails in each value": lambda: rng.standard_t(3, (n, genes)),
        "heavy tails in each sample": lambda: noise / np.sqrt(rng.chisquare(5, (n, 1)) / 5),
        "skewed latent factors": lambda: noise + (rng.exponential(1, (n, 5)) - 1) @ loadings,
        "continuous gradient": lambda: noise + rng.uniform(-1.7, 1.7, (n, 1)) @ loadings[:1],
        "trajectory": lambda: (
            noise + 3 * loadings[0] * expit((rng.random((n, 1)) - rng.random(genes)) / 0.1)
        ),
        "cycle": lambda: noise + np.cos(2 * np.pi * (rng.random((n, 1)) - rng.random(genes))),
    }[kind]()
    return rng.normal(8, 1.5, genes) + signal * rng.uniform(0.5, 1.5, genes)


SINGLE_GROUPS = (
    "independent genes",
    "correlated genes",
    "heavy tails in each value",
    "heavy tails in each sample",
    "skewed latent factors",
    "continuous gradient",
    "trajectory",
    "cycle",
)


def two_subtypes(rng, n, apart, genes=300):
    """Equal Gaussian groups, `apart` deviations along one of six equally variable axes."""
    groups, scores = np.arange(n) % 2, rng.standard_normal((n, 6))
    scores[:, 0] += apart * groups
    axes = np.linalg.qr(rng.standard_normal((genes, 6)))[0].T * np.sqrt(genes) / 2
    return rng.normal(8, 1.5, genes) + scores @ axes + rng.normal(0, 0.5, (n, genes)), groups


def write_tsv(path, values):
    """Genes in rows, to three decimals."""
    with path.open("w") as file:
        print("gene", *(f"s{i}" for i in range(len(values))), sep="\t", file=file)
        line = "g%d" + "\t%.3f" * len(values) + "\n"
        for number, gene in enumerate(values.T):
            file.write(line % (number, *gene.tolist()))


def log_means(rng, sizes, genes=3000, changed=0.05, modules=0.25):
    """Log2 means of groups that share ten correlated gene modules; and each sample's group."""
    groups = np.repeat(np.arange(len(sizes)), sizes)
    loadings = rng.normal(size=(10, genes)) * (rng.random((10, genes)) < 0.2)
    means = rng.normal(5, 2.5, genes) + modules * rng.normal(size=(len(groups), 10)) @ loadings
    shape = len(sizes), genes
    effects = (rng.random(shape) < changed) * rng.choice([-1, 1], shape) * rng.uniform(1, 3, shape)
    return means + effects[groups], groups


def counts(rng, means, dispersion=0.3):
    """Negative binomial counts around log2 `means`, at a depth that differs between samples."""
    rates = 2**means * rng.lognormal(0, 0.4, (len(means), 1))
    return rng.poisson(rates * rng.gamma(dispersion**-2, dispersion**2, means.shape)).astype(float)

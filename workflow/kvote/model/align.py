"""Assign a cohort whose every gene is shifted by an unknown amount, as on another platform.

Centring each gene removes the shift, but also the cohort's mix of clusters. So the mix is
estimated and put back, from two signs: the cohort's mean profile, and the shape of its cloud.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, softmax

from kvote.arrays import Floats, Ints
from kvote.cluster.prototypes import Prototypes
from kvote.model.signature import Signature, centred, correlations, p_values, rms

# Differences shrink in another cohort, since markers are chosen where chance helped them.
SHRINKAGES = (0.5, 0.7, 1.0)
# What the cloud and the prior count for, in samples. Real clusters are not Gaussian, so if every
# sample of a large cohort counted, the misfit alone would decide.
CLOUD, PRIOR = 10, 3
DRIFT = 0.5  # of a cluster's deviation: how far two laboratories' versions of it lie apart
STEPS = 20


class Aligned(NamedTuple):
    """Each array has a row for each sample."""

    values: Floats  # less the shift: comparable with the signature's patterns
    nearest: Ints  # from 0
    support: Floats  # the probability of those mixes under which it is the nearest
    margin: Floats
    distance: Floats  # from the nearest pattern, as a root mean square
    p_value: Floats


def align(signature: Signature, values: Floats) -> Aligned:
    """`values` is samples x markers, on a log scale."""
    values, patterns, axes = centred(values), signature.patterns, signature.axes
    (n, genes), k = values.shape, len(patterns)
    mean, baseline = values.mean(axis=0), centred(signature.baseline)
    deviations = values - mean
    unit = signature.deviations(deviations)[1] / signature.noise * np.sqrt(n / (n - 1))

    design = np.c_[baseline, axes]
    inverse = np.linalg.pinv(design)
    terms = inverse @ mean / unit
    doubt = rms(mean / unit - design @ terms) ** 2 * (inverse[1:] ** 2).sum() / (k - 1)
    doubt += (DRIFT * signature.within) ** 2

    # Half of the prior is on a mix like the training data's, and half on one cluster alone.
    mixes = [signature.sizes / signature.sizes.sum(), *(0.99 * np.eye(k) + 0.01 / k)]
    points = deviations @ axes / unit
    fits = [
        _fit(points, shrinkage * patterns @ axes, mix, signature.within**2, terms[1:], doubt)
        for mix in mixes
        for shrinkage in SHRINKAGES
    ]
    priors = np.repeat([1, *[1 / k] * k], len(SHRINKAGES))
    weights = softmax(np.log(priors) + [score for score, _ in fits])
    places = np.array([place for _, place in fits])
    directions = axes.T @ (patterns.T / np.linalg.norm(patterns, axis=1).clip(1e-12))
    rows, support = np.arange(n), np.zeros((n, k))
    for weight, place in zip(weights, places, strict=True):
        support[rows, ((points + place) @ directions).argmax(axis=1)] += weight
    offset = axes @ (weights @ places)
    aligned, nearest = deviations / unit + offset, support.argmax(axis=1)
    centres = weights @ np.tile(SHRINKAGES, k + 1) * patterns

    # The offset is an estimate and would flatter any sample, so neither test sees it.
    def beyond_baseline(some: Floats) -> Floats:
        return some - np.outer(some @ baseline, baseline) / (baseline @ baseline + 1e-12)

    likeness = np.maximum(
        correlations(deviations, patterns - offset),
        correlations(beyond_baseline(values), beyond_baseline(patterns)),
    )
    return Aligned(
        aligned,
        nearest,
        support[rows, nearest],
        _margins(aligned, centres, nearest),
        np.sqrt(((aligned - centres[nearest]) ** 2).mean(axis=1)),
        p_values(likeness[rows, nearest], genes, 2 * k),
    )


def _fit(
    points: Floats, centres: Floats, prior: Floats, within: float, seen: Floats, doubt: float
) -> tuple[float, Floats]:
    """Move centred points onto a mixture with fixed centres, by expectation-maximisation.

    The cohort's mean was `seen` at some place, with variance `doubt`. The `prior` mix and the
    variance `within` clusters may change. Returns the log posterior and the cohort's place.
    """
    weight, axes = min(len(points), CLOUD), centres.shape[1]
    mix, variance, place = prior, within, prior @ centres
    for _ in range(STEPS):
        squares = cdist(points + place, centres, "sqeuclidean")
        logs = np.log(mix) - squares / (2 * variance) - axes / 2 * np.log(variance)
        members = softmax(logs, axis=1)
        shares, scatter = members.mean(axis=0), (members * squares).sum(axis=1).mean() / axes
        pull = variance / (variance + weight * doubt)
        place = (1 - pull) * shares @ centres + pull * seen
        mix = (weight * shares + PRIOR * prior) / (weight + PRIOR)
        variance = (weight * scatter + PRIOR * within) / (weight + PRIOR)
    score = weight * logsumexp(logs, axis=1).mean() - ((place - seen) ** 2).sum() / (2 * doubt)
    score += PRIOR * (prior @ np.log(mix / prior))
    return score - PRIOR * axes / 2 * (np.log(variance / within) + within / variance), place


def _margins(values: Floats, centres: Floats, nearest: Ints) -> Floats:
    prototypes = Prototypes("euclidean", centres)
    return prototypes.margins(prototypes.distances(values), nearest)

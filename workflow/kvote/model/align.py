"""Assign a cohort whose every gene is shifted by an unknown amount, as on another platform.

Centring each gene removes the shift, but also the cohort's mix of clusters. So the mix is
estimated and put back, from two signs: the cohort's mean profile, and the shape of its cloud.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import chdtri, logsumexp, softmax

from kvote.arrays import Bools, Floats, Ints
from kvote.cluster.prototypes import Prototypes
from kvote.model.signature import (
    RELATED,
    SIGNIFICANT,
    Signature,
    centred,
    correlations,
    p_values,
    rms,
)

# Differences shrink in another cohort, since markers are chosen where chance helped them.
SHRINKAGES = (0.5, 0.7, 1.0)
# What the cloud and the prior count for, in samples. Real clusters are not Gaussian, so if every
# sample of a large cohort counted, the misfit alone would decide.
CLOUD, PRIOR = 20, 3
DRIFT = 0.5  # of a cluster's deviation: how far two laboratories' versions of it lie apart
STEPS = 20
SUPPORTED = 0.75  # three to one


class Aligned(NamedTuple):
    """Each array has a row for each sample."""

    nearest: Ints  # from 0
    is_like: Bools  # whether it resembles that cluster
    is_sure: Bools  # whether that is its cluster under most mixes that fit
    confidence: Floats
    distance: Floats  # over the cohort's median
    p_value: Floats


def align(signature: Signature, values: Floats) -> Aligned:
    """`values` is samples x markers, on a log scale."""
    values, patterns, axes = centred(values), signature.patterns, signature.axes
    (n, genes), k = values.shape, len(patterns)
    mean = values.mean(axis=0)
    deviations = values - mean
    # Platforms differ in their range: this is the cohort's, in the training data's units.
    unit = signature.deviations(deviations)[1] / signature.noise * np.sqrt(n / (n - 1))

    # Where the mean profile puts the cohort, and with what variance.
    design = np.c_[centred(signature.baseline), axes]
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
    scores, places, calls = map(np.array, zip(*fits, strict=True))
    mixed = len(SHRINKAGES)  # the first fits
    weights = softmax(scores - np.log(k) * (np.arange(len(fits)) >= mixed))
    # In a mixed cohort correlation decides, which is blind to the strength of a pattern.
    directions = axes.T @ (patterns.T / np.linalg.norm(patterns, axis=1).clip(1e-12))
    calls[:mixed] = ((points + places[:mixed, None]) @ directions).argmax(axis=2)
    rows, support = np.arange(n), np.zeros((n, k))
    for weight, called in zip(weights, calls, strict=True):
        support[rows, called] += weight
    place, nearest = weights @ places, support.argmax(axis=1)
    centres = Prototypes("euclidean", weights @ np.tile(SHRINKAGES, k + 1) * patterns @ axes)
    squares = centres.distances(points + place)
    along, across = squares[rows, nearest], ((deviations / unit - points @ axes.T) ** 2).sum(axis=1)
    distance = np.sqrt(along + across)

    likeness = _likeness(signature, values, axes @ place)[rows, nearest]
    p_value = p_values(likeness, genes, 2 * k)
    # Genes vary together, so a related kind of sample beats chance too, but by far less than a
    # member. A cohort of one kind cannot be its own yardstick.
    others = (nearest != np.bincount(nearest).argmax()) & (likeness > signature.likeness / 2)
    is_mixed = weights[:mixed].sum() > 0.5 or (others & (p_value < SIGNIFICANT)).sum() > 1
    typical = np.median(likeness) if is_mixed else signature.likeness
    is_like = (p_value < SIGNIFICANT) & (likeness > typical / 2)
    if is_like.mean() < RELATED:
        is_like[:] = False
    else:  # a sample between overlapping clusters correlates with neither, yet is no stranger
        is_near = along <= along[is_like].mean() * chdtri(k - 1, 0.01) / (k - 1)
        is_like |= is_near & (distance <= np.quantile(distance[is_like], 0.9))
    is_sure = support[rows, nearest] >= SUPPORTED
    confidence = centres.margins(squares, nearest) * support[rows, nearest] * (1 - p_value)
    distance /= np.median(distance) + 1e-12
    return Aligned(nearest, is_like, is_sure, confidence, distance, p_value)


def _likeness(signature: Signature, values: Floats, offset: Floats) -> Floats:
    """Samples x clusters: the better of two correlations, with the cohort centred and as it is.

    The cohort's `offset` is an estimate and would flatter any sample, so neither adds it.
    """
    baseline, patterns = centred(signature.baseline), signature.patterns

    def beyond_baseline(some: Floats) -> Floats:
        return some - np.outer(some @ baseline, baseline) / (baseline @ baseline + 1e-12)

    return np.maximum(
        correlations(values - values.mean(axis=0), patterns - offset),
        correlations(beyond_baseline(values), beyond_baseline(patterns)),
    )


def _fit(
    points: Floats, centres: Floats, prior: Floats, within: float, seen: Floats, doubt: float
) -> tuple[float, Floats, Ints]:
    """Move centred points onto a mixture with fixed centres, by expectation-maximisation.

    The cohort's mean was `seen` at some place, with variance `doubt`. The `prior` mix and the
    variance `within` clusters may change. Returns the log posterior, the cohort's place, and
    each point's likeliest centre.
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
    score -= PRIOR * axes / 2 * (np.log(variance / within) + within / variance)
    return score, place, members.argmax(1)

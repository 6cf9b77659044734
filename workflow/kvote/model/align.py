"""Assign a cohort whose every gene is shifted by an unknown amount, as on another platform.

Centring each gene removes the shift, but also the effect of the cohort's cluster proportions. These
are estimated, from the cohort's mean profile and a Gaussian mixture, and their effect is put back.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import chdtri, logsumexp, softmax

from kvote.arrays import Bools, Floats, Ints
from kvote.cluster.prototypes import Prototypes
from kvote.model.signature import (
    ALPHA,
    MIN_RELATED,
    Signature,
    centred,
    correlations,
    p_values,
    rms,
    unit_rows,
)

# Differences shrink in another cohort, since markers are chosen where chance helped them.
SHRINKAGES = (0.5, 0.7, 1.0)
# Effective sample sizes of the likelihood and the prior. Real clusters are not Gaussian, so if
# every sample of a large cohort counted, the misfit alone would decide.
LIKELIHOOD_SIZE, PRIOR_SIZE = 20, 3
LAB_DRIFT = 0.5  # how far a cluster's mean moves between laboratories, in its standard deviations
EM_STEPS = 20
MIN_SUPPORT = 0.75  # the posterior weight of the fits that must agree on a sample's cluster


class Aligned(NamedTuple):
    """Each array has a row for each sample."""

    nearest: Ints  # from 0
    is_similar: Bools  # whether it resembles that cluster
    is_supported: Bools  # whether most of the fitted mixtures give it that cluster
    confidence: Floats
    distance: Floats  # relative to the cohort's median
    p_value: Floats


def align(signature: Signature, values: Floats) -> Aligned:
    """`values` is samples x markers, on a log scale."""
    values, patterns, axes = centred(values), signature.patterns, signature.axes
    (n, genes), k = values.shape, len(patterns)
    mean = values.mean(axis=0)
    deviations = values - mean
    # Platforms differ in dynamic range: `unit` is this cohort's, relative to the training data.
    unit = signature.deviations(deviations)[1] / signature.noise * np.sqrt(n / (n - 1))

    # Estimate the cohort's location along the axes, and its variance, from the mean profile.
    design = np.c_[centred(signature.baseline), axes]
    inverse = np.linalg.pinv(design)
    coefficients = inverse @ mean / unit
    uncertainty = rms(mean / unit - design @ coefficients) ** 2 * (inverse[1:] ** 2).sum() / (k - 1)
    uncertainty += (LAB_DRIFT * signature.within) ** 2

    # Half of the prior is on the training proportions, and half on a cohort of one cluster.
    priors = [signature.sizes / signature.sizes.sum(), *(0.99 * np.eye(k) + 0.01 / k)]
    points = deviations @ axes / unit
    observed, variance = coefficients[1:], signature.within**2
    fits = [
        _fit(points, shrinkage * patterns @ axes, prior, variance, observed, uncertainty)
        for prior in priors
        for shrinkage in SHRINKAGES
    ]
    scores, locations, calls = map(np.array, zip(*fits, strict=True))
    n_mixed = len(SHRINKAGES)  # the first fits are those that start from the training proportions
    weights = softmax(scores - np.log(k) * (np.arange(len(fits)) >= n_mixed))
    # In a mixed cohort, assign by correlation, which ignores the strength of a pattern.
    directions = axes.T @ unit_rows(patterns).T
    calls[:n_mixed] = ((points + locations[:n_mixed, None]) @ directions).argmax(axis=2)
    rows, support = np.arange(n), np.zeros((n, k))
    for weight, called in zip(weights, calls, strict=True):
        support[rows, called] += weight
    location, nearest = weights @ locations, support.argmax(axis=1)
    centres = Prototypes("euclidean", weights @ np.tile(SHRINKAGES, k + 1) * patterns @ axes)
    squares = centres.distances(points + location)
    along, across = squares[rows, nearest], ((deviations / unit - points @ axes.T) ** 2).sum(axis=1)
    distance = np.sqrt(along + across)

    correlation = _best_correlations(signature, values, axes @ location)[rows, nearest]
    p_value = p_values(correlation, genes, 2 * k)
    # Genes are correlated, so a related kind of sample is significant too, but correlates far less
    # than a member. A cohort of one kind is compared with the training data, and not with itself.
    others = (nearest != np.bincount(nearest).argmax()) & (correlation > signature.likeness / 2)
    is_mixed = weights[:n_mixed].sum() > 0.5 or (others & (p_value < ALPHA)).sum() > 1
    typical = np.median(correlation) if is_mixed else signature.likeness
    is_similar = (p_value < ALPHA) & (correlation > typical / 2)
    if is_similar.mean() < MIN_RELATED:
        is_similar[:] = False
    else:  # also accept samples between overlapping clusters, which correlate with neither
        is_near = along <= along[is_similar].mean() * chdtri(k - 1, 0.01) / (k - 1)
        is_similar |= is_near & (distance <= np.quantile(distance[is_similar], 0.9))
    is_supported = support[rows, nearest] >= MIN_SUPPORT
    confidence = centres.margins(squares, nearest) * support[rows, nearest] * (1 - p_value)
    distance /= np.median(distance) + 1e-12
    return Aligned(nearest, is_similar, is_supported, confidence, distance, p_value)


def _best_correlations(signature: Signature, values: Floats, offset: Floats) -> Floats:
    """Samples x clusters: the higher of two correlations, with and without centring the cohort.

    The estimated `offset` would inflate every sample's correlation, so it is never added to them.
    """
    baseline, patterns = centred(signature.baseline), signature.patterns

    def without_baseline(rows: Floats) -> Floats:
        return rows - np.outer(rows @ baseline, baseline) / (baseline @ baseline + 1e-12)

    return np.maximum(
        correlations(values - values.mean(axis=0), patterns - offset),
        correlations(without_baseline(values), without_baseline(patterns)),
    )


def _fit(
    points: Floats,
    centres: Floats,
    prior: Floats,
    within: float,
    observed: Floats,
    uncertainty: float,
) -> tuple[float, Floats, Ints]:
    """Fit the location of centred points in a Gaussian mixture with fixed centres, by EM.

    `observed` is an estimate of that location, with variance `uncertainty`. The proportions start
    at `prior` and the variance at `within`, and both are fitted too. Returns the log posterior, the
    location, and each point's most likely centre.
    """
    weight, n_axes = min(len(points), LIKELIHOOD_SIZE), centres.shape[1]
    proportions, variance, location = prior, within, prior @ centres
    for _ in range(EM_STEPS):
        squares = cdist(points + location, centres, "sqeuclidean")
        logs = np.log(proportions) - squares / (2 * variance) - n_axes / 2 * np.log(variance)
        posteriors = softmax(logs, axis=1)
        shares = posteriors.mean(axis=0)
        scatter = (posteriors * squares).sum(axis=1).mean() / n_axes
        shrinkage = variance / (variance + weight * uncertainty)
        location = (1 - shrinkage) * shares @ centres + shrinkage * observed
        proportions = (weight * shares + PRIOR_SIZE * prior) / (weight + PRIOR_SIZE)
        variance = (weight * scatter + PRIOR_SIZE * within) / (weight + PRIOR_SIZE)
    score = weight * logsumexp(logs, axis=1).mean()
    score -= ((location - observed) ** 2).sum() / (2 * uncertainty)
    score += PRIOR_SIZE * (prior @ np.log(proportions / prior))
    score -= PRIOR_SIZE * n_axes / 2 * (np.log(variance / within) + within / variance)
    return score, location, posteriors.argmax(1)

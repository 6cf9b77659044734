"""Assign a cohort whose every gene is shifted by an unknown amount, as on another platform.

Centring each gene removes the shift, but also the effect of the cohort's mix of clusters. If the
samples differ as the clusters do, their own calls give that mix. If they are all of one kind, only
their mean profile says which, and a new kind of sample can look just like a shift.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from kvote.arrays import Bools, Floats, Ints
from kvote.cluster.prototypes import Prototypes
from kvote.model.signature import Signature, cosines, p_values, rms

STEPS = 10
# The differences between a cohort's clusters, over its noise, as a share of the training data's.
# Markers are chosen where chance helped them, so another cohort usually has about 0.6.
USUAL_STRENGTH, MIN_STRENGTH = 0.6, 0.15
# A cohort's spread along the clusters' axes, over that of one training cluster. Below these, its
# mean profile shares in the estimate of its mix, and then gives it alone.
MIXED_SPREAD, UNMIXED_SPREAD = 1.3, 0.8
SPREAD_PER_CORRELATION = 3  # with less, the mean's likeness to one cluster outweighs the spread
MIN_LIKENESS = 0.4  # of centred samples to a pattern, as a share of the training samples'
# The mean of a cohort of one kind must point at a cluster, and reach this share of the way to it.
MIN_COSINE, MIN_REACH, MIN_CORRELATION = 0.95, 0.5, 0.3
FAR = 0.001  # the chance that a member lies so far from its cluster's centre


class Aligned(NamedTuple):
    """Each array has a row for each sample."""

    nearest: Ints  # from 0
    is_similar: Bools  # whether it resembles that cluster
    confidence: Floats
    distance: Floats  # relative to the cohort's median
    p_value: Floats
    placed: Floats  # its markers as the training data would have them, less the baseline
    is_placed: bool  # whether the cohort's shift could be told from its biology


def align(signature: Signature, values: Floats) -> Aligned:
    """`values` is samples x markers, on a log scale."""
    patterns, axes, (n, genes) = signature.patterns, signature.axes, values.shape
    deviations, mean = values - values.mean(axis=0), values.mean(axis=0)
    # Platforms differ in dynamic range: `unit` is this cohort's, relative to the training data.
    along, across = signature.deviations(deviations * np.sqrt(n / (n - 1)))
    unit = across / signature.noise
    spread, (mix, scale) = along / unit / signature.within, _fit_mix(signature, deviations)
    location, kind, correlation = _by_mean_profile(signature, mean)
    usual_likeness = np.median(cosines(deviations, patterns).max(axis=1)) / max(
        signature.likeness, 1e-9
    )
    is_mixed = scale / unit > MIN_STRENGTH and spread > SPREAD_PER_CORRELATION * correlation
    if is_mixed := is_mixed and bool(spread > MIXED_SPREAD or usual_likeness > MIN_LIKENESS):
        share = np.clip((MIXED_SPREAD - spread) / (MIXED_SPREAD - UNMIXED_SPREAD), 0, 1)
        share *= max(0, 1 - 4 / max(genes * correlation**2, 1e-9))  # 0 within two standard errors
        placed = (1 - share) * mix + (deviations + share * location) / scale
        trust, is_placed = min(1, scale / unit / USUAL_STRENGTH), True
    else:
        placed = patterns[kind] + (values - np.median(values, axis=0)) / unit / USUAL_STRENGTH
        cosine = cosines(location[None], patterns)[0, kind]
        reach = cosine * rms(location) / unit / rms(patterns[kind])
        is_placed = cosine >= MIN_COSINE and reach >= MIN_REACH and correlation >= MIN_CORRELATION
        trust = max(correlation, 0) / 2  # a close relative of the cluster would look the same

    nearest = cosines(placed, patterns).argmax(axis=1)
    rows, centres = np.arange(n), Prototypes("euclidean", patterns @ axes)
    squares, likeness = centres.distances(placed @ axes), cosines(placed, patterns)[rows, nearest]
    # A sample between overlapping clusters resembles neither, but unlike a stranger it is near.
    own, freedom = squares[rows, nearest], axes.shape[1]
    is_near = own <= np.median(own) * chdtri(freedom, FAR) / chdtri(freedom, 0.5)
    is_similar = is_near | (likeness > np.median(likeness) / 2)
    confidence = trust * centres.margins(squares, nearest)
    distance = np.linalg.norm(placed - patterns[nearest], axis=1)
    p_value = p_values(likeness if is_mixed else np.full(n, correlation), genes, len(patterns))
    distance /= np.median(distance) + 1e-12
    return Aligned(nearest, is_similar, confidence, distance, p_value, placed, bool(is_placed))


def _fit_mix(signature: Signature, deviations: Floats) -> tuple[Floats, float]:
    """The mean pattern of the cohort's clusters, and the factor by which the patterns fit it.

    It starts as plain centring does. Each step puts back the mean pattern of the last calls.
    """
    patterns, scale = signature.patterns, 0.0
    training_mix = np.average(patterns, axis=0, weights=signature.sizes)
    nearest = cosines(deviations, patterns - training_mix).argmax(axis=1)
    for _ in range(STEPS):
        mix = patterns[nearest].mean(axis=0)
        expected = patterns[nearest] - mix
        scale = float((deviations * expected).sum()) / max(float((expected**2).sum()), 1e-12)
        nearest = cosines(deviations + scale * mix, patterns).argmax(axis=1)
    return mix, scale


def _by_mean_profile(signature: Signature, mean: Floats) -> tuple[Floats, int, float]:
    """The mix of patterns in a cohort's mean, the cluster most like it, and their correlation.

    What the genes' usual abundance explains is taken out first.
    """
    usual = np.linalg.qr(np.c_[np.ones(len(mean)), signature.baseline])[0]
    mean, patterns = (rows - rows @ usual @ usual.T for rows in (mean, signature.patterns))
    correlations = cosines(mean[None], patterns)[0]
    location = np.linalg.lstsq(patterns.T, mean, rcond=1e-6)[0] @ signature.patterns
    return location, int(correlations.argmax()), float(correlations.max())

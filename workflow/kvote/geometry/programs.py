"""Gene programs: the varimax-rotated principal axes that recur in two halves of the samples."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import linear_sum_assignment
from scipy.special import stdtrit

from kvote.arrays import Bools, Floats
from kvote.geometry.embedding import LEAD_LAYER, Embedding
from kvote.prepare.transform import gene_variances

MIN_REPRODUCIBILITY = 0.4  # the correlation between the halves' loadings
CHANCE_DEVIATIONS = 4  # it must also be this many times 1 / sqrt(genes)
GENE_ALPHA = 0.05
MIN_HALF, MAX_HALF = 5, 500  # samples
VARIMAX_STEPS, VARIMAX_TOLERANCE = 100, 1e-6


@dataclass(frozen=True)
class Programs:
    """Each array has a column for each program, largest variance first."""

    scores: Floats  # of the embedding's samples, with mean 0 and deviation 1
    loadings: Floats  # of the prepared genes: their change for one deviation of the score
    weights: Floats  # by which centred prepared values give the scores
    variance: Floats  # the share of the prepared genes' variance
    reproducibility: Floats

    @property
    def ids(self) -> list[str]:
        return [f"P{number}" for number in range(1, len(self.variance) + 1)]


def find_programs(embedding: Embedding, measured: Floats, most: int) -> Programs:
    """Rotate as many axes as the halves share, and keep the rotated ones that both find.

    `measured` holds the same samples' values before any shifting or scaling of samples.
    """
    values, scores = embedding.layers[LEAD_LAYER], embedding.scores
    n, genes = values.shape
    subjects = np.arange(n) if embedding.subjects is None else embedding.subjects
    # Identical samples, and those of one subject, must not confirm each other.
    rows = np.arange(n)[embedding.geometry.subsample_rows][embedding.geometry.subsample.distinct]
    sides = np.unique(subjects[rows], return_inverse=True)[1] % 2
    halves = [rows[sides == side][:MAX_HALF] for side in (0, 1)]
    smaller = min(map(len, halves))
    most = min(most, scores.shape[1], smaller - 1, genes // 3) if smaller >= MIN_HALF else 0
    nothing = Programs(np.zeros((n, 0)), *np.zeros((2, genes, 0)), *np.zeros((2, 0)))
    if not most:
        return nothing

    both = np.concatenate(halves)
    measured = measured[both]
    deviations = values[rows].std(axis=0).clip(1e-12)
    threshold = max(MIN_REPRODUCIBILITY, CHANCE_DEVIATIONS / np.sqrt(genes))
    first, second = (_principal_loadings(values[half], most) for half in halves)
    bases = (np.linalg.qr(axes / deviations[:, None])[0] for axes in (first, second))
    shared = np.linalg.svd(next(bases).T @ next(bases), compute_uv=False)
    standard = scores[:, :most] / scores[:, :most].std(axis=0).clip(1e-12)
    axes = values.T @ standard / n
    total_variance = gene_variances(values).sum()
    for count in range(int((shared > threshold).sum()), 0, -1):
        rotation = varimax(axes[:, :count])
        loadings = axes[:, :count] @ rotation
        matched = (_matched(loadings, half[:, :count], deviations) for half in (first, second))
        reproducibility = (next(matched) * next(matched)).sum(axis=0)
        variance = (loadings**2).sum(axis=0) / total_variance
        is_kept = reproducibility > threshold
        is_kept &= _have_genes(measured, standard[both, :count] @ rotation, genes)
        kept = [axis for axis in np.argsort(-variance) if is_kept[axis]]
        if kept:
            # The high end of a program is that of its strongest genes.
            rotation = rotation[:, kept] * np.where((loadings[:, kept] ** 3).sum(axis=0) < 0, -1, 1)
            axes = axes[:, :count]
            weights = axes / (axes**2).sum(axis=0) @ rotation
            found = standard[:, :count] @ rotation, axes @ rotation, weights
            return Programs(*found, variance[kept], reproducibility[kept])
    return nothing


def _have_genes(measured: Floats, scores: Floats, n_fitted: int) -> Bools:
    """Whether some gene follows each column of scores, given the others, by Bonferroni's bound.

    Scaling the samples bends a strong gradient into a second axis, which no measured gene follows.
    The scores were fitted to `n_fitted` of these genes, so noise alone inflates their t statistics.
    """
    centred = scores - scores.mean(axis=0)
    inverse = np.linalg.pinv(centred.T @ centred)
    products = centred.T.astype(measured.dtype) @ measured
    slopes, freedom = inverse @ products, max(1, len(scores) - scores.shape[1] - 1)
    totals = gene_variances(measured) * len(measured)
    noise = np.maximum(totals - (slopes * products).sum(axis=0), 1e-6 * totals) / freedom
    varies = totals > 1e-9
    t = np.abs(slopes[:, varies]).T / np.sqrt(np.outer(noise[varies], inverse.diagonal()))
    t /= 1 + np.sqrt(len(scores) / n_fitted)  # the Marchenko-Pastur bound on that inflation
    return t.max(axis=0, initial=0) > -stdtrit(freedom, GENE_ALPHA / 2 / measured.shape[1])


def varimax(loadings: Floats) -> Floats:
    """The rotation that gives each axis a few large loadings and many small (Kaiser 1958)."""
    rotation, before = np.eye(loadings.shape[1]), 0.0
    for _ in range(VARIMAX_STEPS):
        rotated = loadings @ rotation
        squares = rotated * rotated
        left, singular, right = np.linalg.svd(
            loadings.T @ (rotated * (squares - squares.mean(axis=0)))
        )
        rotation = left @ right
        if singular.sum() <= before * (1 + VARIMAX_TOLERANCE):
            break
        before = singular.sum()
    return rotation


def _principal_loadings(values: Floats, count: int) -> Floats:
    centred, n = values - values.mean(axis=0), len(values)
    return centred.T @ eigh(centred @ centred.T, subset_by_index=[n - count, n - 1])[1][:, ::-1]


def _matched(loadings: Floats, half: Floats, deviations: Floats) -> Floats:
    """A half's own rotated axes, as unit vectors, in the order and direction of `loadings`.

    So that no noisy gene passes for a program, each is divided by its deviation, and the strongest
    of each axis is left out.
    """
    whole, own = (axes / deviations[:, None] for axes in (loadings, half @ varimax(half)))
    own[np.abs(own).argmax(axis=0), np.arange(own.shape[1])] = 0
    whole, own = (axes / np.linalg.norm(axes, axis=0).clip(1e-300) for axes in (whole, own))
    cosines = whole.T @ own
    rows, columns = linear_sum_assignment(-np.abs(cosines))
    return own[:, columns] * np.sign(cosines[rows, columns])

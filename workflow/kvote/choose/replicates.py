"""Which samples are repeats of each other, and so count once as evidence for a gap."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors

from kvote.arrays import Bools, Floats, Ints
from kvote.settings.parameters import Parameters

MAX_SEARCHED = 5000  # samples; the search for replicates takes quadratic time


def independent_units(
    scores: Floats, labels: Ints, subjects: Ints | None, parameters: Parameters
) -> tuple[Floats, Ints, bool]:
    """Average, within each cluster, the samples of a subject, near copies and tight replicates.

    Replicates are kept apart if most samples lie in a cluster that is one set of them: then the
    sets are the groups under test.

    Returns:
        The units' scores and labels, and whether the study is a replicated one.
    """
    n_samples, most_sets = len(labels), parameters.max_sets_per_sample
    if subjects is not None:
        scores, labels = _average(scores, labels, subjects)
    if not 1 < len(labels) <= MAX_SEARCHED:
        return scores, labels, len(labels) <= most_sets * n_samples

    distances, neighbours = _nearest(scores, min(parameters.max_replicates, len(scores) - 1))
    copies = _linked_sets(
        neighbours, distances <= parameters.copy_distance * np.median(distances[:, 0])
    )
    # A larger set is a tight group, such as normal tissue beside tumours, unless it is identical.
    is_large = np.bincount(copies)[copies] > parameters.max_replicates
    copies = np.where(is_large, len(copies) + _linked_sets(neighbours, distances == 0), copies)
    is_last = distances[:, 1:] > parameters.replicate_isolation * distances[:, :-1]
    radius = np.where(is_last, distances[:, :-1], 0).max(axis=1, initial=0, keepdims=True)
    sets = _linked_sets(neighbours, (distances <= radius) & (distances <= radius[neighbours, 0]))

    is_replicated = bool(parameters.min_replicate_sets <= sets.max() + 1 <= most_sets * len(labels))
    sets_in_cluster = np.bincount(np.unique([labels, sets], axis=1)[0])
    sets_are_groups = np.mean(sets_in_cluster[labels] == 1) > 0.5
    repeats = sets if is_replicated and not sets_are_groups else copies
    scores, labels = _average(scores, labels, repeats)
    return scores, labels, is_replicated or len(labels) <= most_sets * n_samples


def _nearest(scores: Floats, count: int) -> tuple[Floats, Ints]:
    """Each sample's distances to its nearest others, rounded so that copies are at 0; and those."""
    search = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(scores)
    distances, neighbours = search.kneighbors()
    return (distances / max(np.abs(scores).max(), 1e-12)).round(5), neighbours


def _linked_sets(neighbours: Ints, is_linked: Bools) -> Ints:
    """A code for each sample, shared by those that a chain of linked neighbours joins."""
    rows, ranks = np.nonzero(is_linked)
    links = coo_array((np.ones(len(rows)), (rows, neighbours[rows, ranks])), (len(neighbours),) * 2)
    return connected_components(links, directed=False)[1]


def _average(scores: Floats, labels: Ints, sets: Ints) -> tuple[Floats, Ints]:
    """One row for each set in each cluster."""
    pairs, units, sizes = np.unique([labels, sets], axis=1, return_inverse=True, return_counts=True)
    shares = coo_array((1 / sizes[units], (units, np.arange(len(units)))))
    return shares @ scores, pairs[0]

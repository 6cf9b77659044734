"""From the algorithms' partitions at one k to a single partition, with a confidence a sample."""

from collections.abc import Sequence

import numpy as np

from kvote.arrays import Floats, Ints, adjusted_rand_index, one_hot
from kvote.cluster.grid import fit_prototypes
from kvote.settings.protocol import AlgorithmName, MetricName


def final_partition(partitions: Sequence[Ints], rule: str) -> Ints:
    """The `first`, or the `central` one: that which agrees best with the others."""
    if rule == "first":
        return partitions[0]
    likeness = [sum(adjusted_rand_index(one, other) for other in partitions) for one in partitions]
    return partitions[int(np.argmax(np.round(likeness, 9)))]


def agreement(labels: Ints, partitions: Sequence[Ints]) -> Floats:
    """For each sample, how far the algorithms agree on its companions. Labels are from 1.

    That is the share of algorithms whose cluster for the sample is made mostly of the sample's
    final cluster, or is the one that holds most of it.
    """
    agree = []
    for other in partitions:
        shared = one_hot(labels).T @ one_hot(other)
        is_match = (shared == shared.max(axis=0)) | (shared == shared.max(axis=1, keepdims=True))
        agree.append(is_match[labels - 1, other - 1])
    return np.mean(agree, axis=0)


def own_margins(
    values: Floats, labels: Ints, algorithm: AlgorithmName, metric: MetricName
) -> Floats:
    """The margins of the samples that were clustered; 0 for one alone. Labels are from 1."""
    prototypes = fit_prototypes(values, labels, algorithm, metric)
    distances, sizes = prototypes.distances(values), np.bincount(labels)[labels]
    if prototypes.rule == "euclidean" and algorithm != "pam":
        # As if the sample had been left out of its centroid.
        distances[np.arange(len(labels)), labels - 1] *= (sizes / (sizes - 1).clip(1)) ** 2
    return prototypes.margins(distances, labels - 1) * (sizes > 1)

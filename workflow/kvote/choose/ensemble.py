"""From the algorithms' partitions at one k to a single partition, with a confidence a sample."""

from collections.abc import Sequence

import numpy as np

from kvote.arrays import Floats, Ints, one_hot
from kvote.choose.agreement import adjusted_rand


def central_partition(partitions: Sequence[Ints]) -> Ints:
    """The partition that agrees best with the others; of equals, the first."""
    agreement = [sum(adjusted_rand(one, other) for other in partitions) for one in partitions]
    return partitions[int(np.argmax(np.round(agreement, 9)))]


def confidence(labels: Ints, partitions: Sequence[Ints]) -> Floats:
    """The share of a sample's cluster that the partitions put with it, less its best rival's."""
    members = one_hot(labels)
    together = np.mean([(one_hot(other).T @ members)[other - 1] for other in partitions], axis=0)
    shares = together / members.sum(axis=0)
    return (shares[members > 0] - (shares * (1 - members)).max(axis=1)).clip(0, 1)

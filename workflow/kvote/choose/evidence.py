"""The gap test: does a valley in the density part some clusters of a partition from the others?"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.cluster.hierarchy import DisjointSet, linkage
from scipy.spatial.distance import pdist
from scipy.special import ndtr

from kvote.arrays import Bools, Floats, Ints, group_means, random_stream
from kvote.choose.replicates import independent_units
from kvote.choose.structure import has_structure
from kvote.choose.valley import valley_depths
from kvote.cluster.trees import cut_tree
from kvote.geometry.embedding import Embedding
from kvote.indices.separation import nearest_separations, separations
from kvote.settings.parameters import PARAMETERS, Parameters

MIN_P_VALUE = 1e-5  # the normal curve that is fitted to the null says nothing of use beyond this
SCREENING_DRAWS = 19  # enough, unless the data's z-score then lies in `CLOSE_CALL`
CLOSE_CALL = (1, 6)
NULL_SAMPLES = 200  # or five for each cluster; the statistic's null changes little above this
LLOYD_STEPS = 3


@dataclass(frozen=True)
class Evidence:
    """What the gap test found. Clusters are named by their labels.

    Attributes:
        p_value: for the hypothesis that there is no gap anywhere.
        too_few: whether there were too few independent samples to test. Then p is 1.
        tested: the clusters that were large enough to take part.
        chains: if some gap is shown, each set of clusters that gapless neighbours still join.
        closest: the two such neighbours with the shallowest valley.
        statistics: the data's statistic, and then each null replicate's.
    """

    p_value: float
    too_few: bool = False
    tested: list[int] = field(default_factory=list)
    chains: list[list[int]] = field(default_factory=list)
    closest: list[int] = field(default_factory=list)
    statistics: Floats = field(default_factory=lambda: np.zeros(0))


def judge_split(
    embeddings: Sequence[Embedding], labels: Ints, alpha: float, draws: int
) -> tuple[Evidence | None, str | None]:
    """The evidence for one split of some samples, and its verdict; None without any `draws`.

    Of several embeddings, the clearest counts, and its p-value is multiplied by their number.
    """
    if not draws:
        return None, None
    factor = PARAMETERS.selection_factor * len(embeddings)
    parameters = replace(PARAMETERS, alpha=alpha, selection_factor=factor)
    found = (
        weigh_gaps(group.scores, labels, group.subjects, draws, parameters) for group in embeddings
    )
    evidence = min(found, key=lambda one: (one.p_value, len(one.chains)))
    if evidence.p_value <= alpha:
        return evidence, "distinct"
    # Only layers that are more than noise are fused, so several embeddings always vary.
    varies = len(embeddings) > 1 or has_structure(
        embeddings[0].geometry.values, parameters.structure_alpha
    )
    return evidence, "continuous" if varies else "none"


def weigh_gaps(
    scores: Floats, labels: Ints, subjects: Ints | None, draws: int, parameters: Parameters
) -> Evidence:
    """Test a partition, which may have been chosen on the same data, for gaps between clusters.

    Every sample counts, and the result depends neither on their order nor on the run's seed.

    Args:
        scores: samples x principal components, largest first.
        labels: each sample's cluster.
        subjects: a code for each sample's subject, or None.
        draws: the most replicates of the null.
        parameters: the scientific constants.
    """
    scores, labels, is_replicated = independent_units(scores, labels, subjects, parameters)
    # Two samples may lie together by chance, but not two that their own replicates confirm.
    smallest = parameters.min_size - is_replicated
    clusters, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if (sizes >= smallest).sum() < 2 or (n := len(labels)) < 2 * parameters.min_size:
        return Evidence(1.0, too_few=True)
    components = len(sizes) + max(parameters.min_components, round(np.sqrt(n)))
    points = _principal_scores(scores, components)
    # A few strays between two groups are no bridge. A rare group far from the rest is tested.
    is_clear = nearest_separations(points, labels, parameters) >= parameters.clear_separation
    is_tested = (sizes >= smallest) & (is_clear | (sizes >= parameters.tiny_fraction * n))
    is_tested = is_tested if is_tested.sum() > 1 else sizes >= smallest
    tested, k = clusters[is_tested].tolist(), int(is_tested.sum())
    links = _weakest_links(points, labels, is_tested, parameters)
    observed = _pooled_depth(links)

    # The null is flat and straight, so it gets no allowance for dips or bends.
    exact, rng = replace(parameters, density_ratio=1, max_stretch=1), random_stream(0, "null")
    null: list[float] = []
    null_depths: list[float] = []
    for draw in range(1, draws + 1):
        group = _single_group(points.std(axis=0), min(n, max(NULL_SAMPLES, 5 * k)), rng)
        cut = _cluster(group, k)
        null_links = _weakest_links(group, cut, np.bincount(cut) >= smallest, exact)
        null.append(_pooled_depth(null_links))
        null_depths += null_links.values()
        if draw == SCREENING_DRAWS and not CLOSE_CALL[0] < _z_score(observed, null) < CLOSE_CALL[1]:
            break
    p_value = parameters.selection_factor * ndtr(-_z_score(observed, null))
    evidence = Evidence(
        float(f"{np.clip(p_value, MIN_P_VALUE, 1):.4g}"),
        tested=tested,
        statistics=np.round([observed, *null], 6),
    )
    if evidence.p_value > parameters.alpha:
        return evidence

    # A pair has a gap if its valley is deeper than most of the null's. The deepest always has.
    least = min(np.quantile(null_depths or [0], 1 - parameters.alpha), max(links.values()))
    gapless = [
        [tested[first], tested[second]] for (first, second), depth in links.items() if depth < least
    ]
    joined = DisjointSet(tested)
    for pair in gapless:
        joined.merge(*pair)
    chains = sorted(sorted(chain) for chain in joined.subsets() if len(chain) > 1)
    return replace(evidence, chains=chains, closest=gapless[0] if gapless else [])


def _weakest_links(
    points: Floats, labels: Ints, is_large: Bools, parameters: Parameters
) -> dict[tuple[int, int], float]:
    """The shallowest valleys that join all the clusters: a minimum spanning tree, with its depths.

    Samples of a cluster that is not large join the nearest of the others, since leaving them out
    would open a gap. Those others are numbered from 0.
    """
    if is_large.sum() < 2:
        return {}
    if not is_large.all():
        nearest = _nearest_centroid(points, group_means(points, labels)[is_large])
        labels = np.where(is_large[labels], is_large.cumsum()[labels] - 1, nearest)
    # A count cannot show how wide an empty gap is, so few samples need the separation as well.
    usual = parameters.continuum_separation
    excess = usual * np.log(separations(points, labels, parameters) / usual).clip(0)
    valleys = valley_depths(points, labels, parameters)
    depths = {pair: depth + excess[pair] for pair, depth in valleys.items()}
    joined = DisjointSet(range(is_large.sum()))
    shallowest_first = sorted(depths.items(), key=lambda link: link[1])
    return {pair: depth for pair, depth in shallowest_first if joined.merge(*pair)}


def _pooled_depth(links: dict[tuple[int, int], float]) -> float:
    """The root of the summed squares, so that one deep valley counts, and so do many lesser."""
    return float(np.sqrt(sum(max(depth, 0) ** 2 for depth in links.values())))


def _z_score(observed: float, null: list[float]) -> float:
    return float((observed - np.mean(null)) / max(np.std(null), 1e-9))


def _principal_scores(scores: Floats, count: int) -> Floats:
    """The first `count` principal coordinates of these rows, once replicates have been averaged."""
    leading = scores[:, : max(count, 100)]
    centred = leading - leading.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
    return centred @ axes[:, : min(count, len(scores) - 1)]


def _single_group(deviations: Floats, n: int, rng: np.random.Generator) -> Floats:
    """Samples spread evenly in a box, the flattest shape without a gap, with these deviations."""
    box = rng.random((n, len(deviations)))
    return np.linalg.qr(box - box.mean(axis=0))[0] * deviations


def _cluster(points: Floats, k: int) -> Ints:
    """Ward's cut into k clusters, improved by k-means."""
    labels = cut_tree(linkage(pdist(points), "ward"), k)
    for _ in range(LLOYD_STEPS):
        labels = _nearest_centroid(points, group_means(points, labels))
    return np.unique(labels, return_inverse=True)[1]


def _nearest_centroid(points: Floats, centroids: Floats) -> Ints:
    return (points @ centroids.T - (centroids**2).sum(axis=1) / 2).argmax(axis=1)

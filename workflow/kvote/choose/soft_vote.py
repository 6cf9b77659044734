"""The soft vote: the candidates' weighted consensus, its nested cuts, and those that are shown."""

from functools import cache
from heapq import heappop, heappush

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage, to_tree
from scipy.spatial.distance import squareform

from kvote.arrays import Floats, Ints, number_by_size
from kvote.choose.ballot import Ballot
from kvote.choose.vote import Vote
from kvote.cluster.candidates import largest_k
from kvote.cluster.grid import extend_labels
from kvote.cluster.trees import cut_tree
from kvote.geometry.space import Geometry
from kvote.indices.batches import adjusted_rand_matrix, memberships
from kvote.indices.separation import lumps_groups, nearest_separations
from kvote.settings.parameters import Parameters
from kvote.settings.protocol import Protocol


def soft_vote(
    geometry: Geometry, ballot: Ballot, settings: Protocol, parameters: Parameters
) -> Vote:
    """Read the answer from the consensus. The setting `k` bounds its cuts, not the candidates."""
    subsample, shares = geometry.subsample, ballot.shares(parameters)
    # Identical samples are one leaf of the tree, so that no cut can part them.
    leaves = subsample.distinct
    leaf_of = np.searchsorted(leaves, subsample.duplicates)
    apart = disagreement(ballot.candidates[:, leaves], shares)
    tree = linkage(squareform(apart, checks=False), "average")
    top = parameters.max_k if settings.k_grows else settings.ks[-1]
    ks = range(settings.ks[0], min(top, largest_k(geometry, settings)) + 1)
    nested = _nested_cuts(tree, apart, ballot.scores[leaves], ks[-1], parameters)

    def cut(k: int) -> Ints:
        """Past the last nested cut, small branches count too."""
        return number_by_size((nested[k] if k in nested else cut_tree(tree, k))[leaf_of]) - 1

    cuts = {k: cut(k) for k in [k for k in ks if k in nested] or ks[:1]}
    agreement = adjusted_rand_matrix(np.array(list(cuts.values())), ballot.candidates)
    levels = _choose_levels(cuts, agreement, shares, ballot.scores, parameters)

    # Samples outside the subsample join the finest level, and so the levels stay nested.
    finest = cuts[max(levels)]
    placed = extend_labels(geometry, finest + 1) - 1
    members = np.unique(finest, return_index=True)[1]
    partitions = {k: extend_labels(geometry, cut(k) + 1) for k in settings.ks if k in ks}
    partitions |= {k: cuts[k][members[placed]] for k in levels}
    votes = _vote_table(ballot, parameters)
    return Vote(
        votes=votes,
        support=votes.groupby("k")["vote"]
        .sum()
        .round(9)
        .sort_values(ascending=False, kind="stable"),
        best_k=levels[0],
        levels=sorted(levels),
        partitions={k: number_by_size(partitions[k]) for k in sorted(partitions)},
        largest_k=ks[-1],
        certainty=round(float(np.clip((agreement @ shares).max(), 0, 1)), 6),
    )


def disagreement(candidates: Ints, shares: Floats) -> Floats:
    """For each two samples, the share of the vote that parts them: one minus their consensus.

    Summing those shares, rather than subtracting from 1, lets the smallest still order the tree.
    """
    members = memberships(candidates)[0].toarray()
    apart = (members.T * np.repeat(shares, candidates.max(axis=1) + 1)) @ (1 - members)
    return (apart + apart.T) / 2


def _nested_cuts(
    tree: Floats, apart: Floats, scores: Floats, most: int, parameters: Parameters
) -> dict[int, Ints]:
    """Partitions by k, from 2 up to at most `most`, each of which splits one cluster of the last.

    The tree's merges are undone from the top. A small branch is mostly of samples that the
    candidates cannot place, so it is no cluster unless nearly all, or a clear gap, set it apart.
    At each later split, its samples go to the side that they are most often with.
    """
    ordinary_size = max(parameters.min_size, parameters.branch_fraction * len(apart))

    def is_split(small: list[int], large: list[int], height: float) -> bool:
        if len(small) < 2 or height == 0:
            return False
        if len(small) >= ordinary_size or height > parameters.unanimous_share:
            return True
        sides = np.repeat([0, 1], [len(large), len(small)])
        separation = nearest_separations(scores[large + small], sides, parameters)[0]
        return separation >= parameters.clear_separation

    root = to_tree(tree)
    labels, waiting = np.zeros(len(apart), int), [(-root.id, root)]  # later merges have larger ids
    cuts: dict[int, Ints] = {}
    while len(cuts) + 1 < most and not (node := heappop(waiting)[1]).is_leaf():
        minor, major = sorted([node.left, node.right], key=lambda branch: branch.count)
        heappush(waiting, (-major.id, major))
        small, large = minor.pre_order(), major.pre_order()
        if is_split(small, large, node.dist):
            heappush(waiting, (-minor.id, minor))
            is_nearer = apart[small].mean(axis=0) < apart[large].mean(axis=0)
            is_nearer[small], is_nearer[large] = True, False
            labels[is_nearer & (labels == labels[small[0]])] = len(cuts) + 1
            cuts[len(cuts) + 2] = labels.copy()
    return cuts


def _choose_levels(
    cuts: dict[int, Ints], agreement: Floats, shares: Floats, scores: Floats, parameters: Parameters
) -> list[int]:
    """The k of each level to show, the headline first. `agreement` is cuts x candidates, by ARI.

    The headline has the highest expected agreement. Each further level is the cut that adds most to
    the expected best agreement, of those that are no arbitrary cut or merger of clear groups.
    """
    ks, headline = list(cuts), int(np.argmax(agreement @ shares))
    shown, covered = [ks[headline]], agreement[headline]
    first_gains = dict(zip(ks, (agreement - covered).clip(0) @ shares, strict=True))

    @cache
    def is_clear(k: int) -> bool:
        typical = np.median(nearest_separations(scores, cuts[k], parameters))
        return bool(typical >= parameters.clear_separation)

    def is_arbitrary(k: int, level: int) -> bool:
        if k > level:
            return is_clear(level) and _cuts_at_random(scores, cuts[level], cuts[k], parameters)
        is_needless = is_clear(level) or first_gains[k] < parameters.min_merger_gain
        return is_needless and lumps_groups(scores, cuts[k], cuts[level], parameters)

    def is_worth_reading(k: int) -> bool:
        finer = [k + 1] if k + 1 in cuts and is_clear(k + 1) else []
        return not any(is_arbitrary(k, level) for level in shown + finer)

    while len(shown) < parameters.max_levels:
        gains = (agreement - covered).clip(0) @ shares
        ranked = (row for row in np.argsort(-gains, kind="stable") if gains[row] > 0)
        worthy = (row for row in ranked if is_worth_reading(ks[row]))
        if (best := next(worthy, None)) is None:
            break
        shown.append(ks[best])
        covered = np.maximum(covered, agreement[best])
    # A finer level that came later can show that an earlier one was arbitrary.
    return shown[:1] + [
        k for k in shown[1:] if not any(is_arbitrary(k, level) for level in shown if level > k)
    ]


def _cuts_at_random(scores: Floats, coarse: Ints, fine: Ints, parameters: Parameters) -> bool:
    """Whether the parts that `fine` makes lie no farther apart than any halves of a group do."""
    sizes = np.bincount(coarse)[coarse]
    by_chance = parameters.gaussian_separation + parameters.chance_separation / np.sqrt(sizes)
    excess = nearest_separations(scores, fine, parameters)[fine] - by_chance
    return bool(np.median(excess[np.bincount(fine)[fine] < sizes]) < 0)


def _vote_table(ballot: Ballot, parameters: Parameters) -> pd.DataFrame:
    """A row for each proposal. Those of the same partition divide its share equally."""
    candidate = ballot.proposers["candidate"].to_numpy()
    table = ballot.proposers[["algorithm", "view"]].rename(columns={"view": "index"})
    table["k"] = ballot.candidates.max(axis=1)[candidate] + 1
    table["value"] = ballot.log_odds(parameters)[candidate].round(6)
    table["vote"] = (ballot.shares(parameters) / np.bincount(candidate))[candidate].round(9)
    return table.join(ballot.criteria.iloc[candidate].round(6).reset_index(drop=True))

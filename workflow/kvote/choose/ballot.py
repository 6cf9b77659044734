"""The candidates of the soft vote, and their criteria. All are partitions of the subsample."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax

from kvote.arrays import Floats, Ints, number_by_size
from kvote.cluster.candidates import largest_k
from kvote.cluster.grid import Cell
from kvote.cluster.trees import cut_tree
from kvote.errors import InputError
from kvote.geometry.space import Geometry
from kvote.indices.batches import mean_silhouettes
from kvote.indices.separation import lumps_groups, nearest_separations, separations
from kvote.settings.parameters import Parameters
from kvote.settings.protocol import Protocol

WARD = "hierarchical-ward"


@dataclass(frozen=True)
class Ballot:
    candidates: Ints  # distinct partitions x samples, with clusters numbered from 0 by size
    criteria: pd.DataFrame  # a row for each candidate
    proposers: pd.DataFrame  # the `algorithm` and `view` that proposed each `candidate`
    scores: Floats  # the principal components in which the candidates' clusters show
    offsets: Floats | float = 0.0  # added to the scores, to fix the shares of groups of candidates

    def log_odds(self, parameters: Parameters) -> Floats:
        weights = [getattr(parameters, f"weight_{name}") for name in self.criteria]
        return self.criteria.to_numpy() @ weights + self.offsets

    def shares(self, parameters: Parameters) -> Floats:
        """Each candidate's share of the vote."""
        return softmax(self.log_odds(parameters))


def make_ballot(
    geometry: Geometry, cells: Sequence[Cell], settings: Protocol, parameters: Parameters
) -> Ballot:
    """Measure the grid's partitions, and the further ones that Ward's tree gives if Ward votes."""
    subsample, most = geometry.subsample, largest_k(geometry, settings)
    points = subsample.coordinates[subsample.duplicates, : parameters.components(parameters.max_k)]
    tree = linkage(points, "ward")
    jumps = _height_jumps(tree, len(subsample.distinct), parameters)
    proposals: list[tuple[str, str, Ints]] = [
        (
            cell.algorithm,
            cell.view,
            cell.labels[slice(None) if cell.view else geometry.subsample_rows],
        )
        for cell in cells
        if cell.labels is not None
    ]
    if WARD in settings.algorithms:  # the grid misses rare groups, and very many
        proposals += [
            (WARD, "clear groups", found) for found in clear_groups(points, tree, parameters)
        ]
        if (beyond := jumps[parameters.grid_max_k + 1 :]).any():
            k = parameters.grid_max_k + 1 + int(beyond.argmax())
            proposals.append((WARD, "largest jump", cut_tree(tree, k)))

    places: dict[bytes, int] = {}
    candidates: list[Ints] = []
    proposers = []
    for algorithm, view, labels in proposals:
        labels = number_by_size(labels[subsample.duplicates]) - 1
        if 0 < labels.max() < most:
            if (place := places.setdefault(labels.tobytes(), len(places))) == len(candidates):
                candidates.append(labels)
            proposers.append((algorithm, view or "whole", place))
    if not candidates or most < settings.ks[0]:
        raise InputError(
            f"no algorithm gave a partition: these samples allow at most {most} clusters. "
            "Change `k` or `algorithms`."
        )
    stacked = np.array(candidates)
    table = pd.DataFrame(proposers, columns=["algorithm", "view", "candidate"])
    return Ballot(
        stacked, _criteria(subsample, stacked, jumps, parameters), table, subsample.coordinates
    )


def with_subgroups(
    ballot: Ballot, scores_among: Callable[[Ints], Floats], parameters: Parameters
) -> Ballot:
    """Add the leading candidate with each cluster divided into its own clear groups.

    `scores_among` embeds some rows on the genes that vary most among them. The views may lack those
    genes, so the new candidate keeps the criteria that the leader got from the views.
    """
    leader = int(ballot.log_odds(parameters).argmax())
    finer, axes = ballot.candidates[leader].copy(), []
    for cluster in np.flatnonzero(np.bincount(finer) >= 2 * parameters.min_size):
        points = scores_among(rows := np.flatnonzero(finer == cluster))
        tree = linkage(points[:, : parameters.min_components], "ward")
        groups = max(clear_groups(points, tree, parameters), key=np.max, default=np.zeros(1, int))
        if groups.any():
            finer[rows] = finer.max() + 1 + groups
            leading = points[:, : groups.max()]
            axes.append(np.zeros((len(finer), leading.shape[1])))
            axes[-1][rows] = leading
    finer, scores = number_by_size(finer) - 1, np.hstack([*axes, ballot.scores])
    if (ballot.candidates == finer).all(axis=1).any():
        return Ballot(ballot.candidates, ballot.criteria, ballot.proposers, scores)
    own = cluster_criteria(scores, finer[None], parameters).iloc[0]
    criteria, proposers = ballot.criteria.copy(), ballot.proposers.copy()
    proposers.loc[len(proposers)] = WARD, "subgroups", len(criteria)
    criteria.loc[len(criteria)] = own.combine_first(criteria.loc[leader])
    return Ballot(np.vstack([ballot.candidates, finer]), criteria, proposers, scores)


def clear_groups(points: Floats, tree: Floats, parameters: Parameters) -> Iterator[Ints]:
    """Cut a tree at k = 2, 4, 8..., and rejoin the clusters that no clear gap parts.

    A rare group is a cluster of some fine cut, and stays apart when the rest rejoins. A tiny
    cluster always joins its nearest.
    """
    powers = range(1, parameters.max_k.bit_length() + 1)
    for k in sorted({min(2**power, len(points) // 2) for power in powers}):
        labels = number_by_size(cut_tree(tree, k)) - 1
        apart = separations(points, labels, parameters)
        is_joined = apart < parameters.clear_separation
        tiny = np.flatnonzero(np.bincount(labels) < parameters.min_size)
        is_joined[tiny, apart[tiny].argmin(axis=1)] = True
        groups = connected_components(is_joined, directed=False)[1][labels]
        if np.bincount(groups).min() >= parameters.min_size:
            yield groups


def _height_jumps(tree: Floats, n_distinct: int, parameters: Parameters) -> Floats:
    """Indexed by k: k times the log ratio of the heights above and below Ward's cut into k.

    Chance jumps shrink as 1 / k, so the factor makes them comparable.
    """
    ks = np.arange(2, min(parameters.max_k, n_distinct // 2) + 1)
    jumps, heights = np.zeros(len(tree) + 1), tree[::-1, 2].clip(1e-9)
    jumps[ks] = ks * np.log(heights[ks - 2] / heights[ks - 1])
    return jumps


def _criteria(
    geometry: Geometry, candidates: Ints, jumps: Floats, parameters: Parameters
) -> pd.DataFrame:
    """A row for each candidate. docs/methods.md defines the columns."""
    table = cluster_criteria(geometry.coordinates, candidates, parameters)
    ks = candidates.max(axis=1) + 1
    gaps = np.pad(-np.diff(geometry.eigenvalues[:, 1:]), [(0, 0), (0, ks.max())])
    table["eigengap"] = (gaps / gaps.max(axis=1, keepdims=True).clip(1e-9)).mean(axis=0)[ks - 2]
    views = geometry.shrunk_views if geometry.metric == "euclidean" else [geometry]
    table["silhouette"] = np.mean([mean_silhouettes(candidates, view.square) for view in views], 0)
    # Where the average cluster would be tiny, replicates alone make a jump.
    is_large = ks * parameters.min_size <= len(geometry.distinct)
    table["height_jump"] = is_large * jumps[ks].clip(max=parameters.max_height_jump) ** 2
    return table


def cluster_criteria(scores: Floats, candidates: Ints, parameters: Parameters) -> pd.DataFrame:
    """The criteria that need no view."""
    tiny, rows, clear = max(parameters.min_size, parameters.tiny_fraction * len(scores)), [], []
    for labels in candidates:
        sizes, apart = np.bincount(labels), nearest_separations(scores, labels, parameters)
        rows.append((np.log(len(sizes)), np.mean(sizes < tiny), np.log(apart)[labels].mean()))
        if apart.min() >= parameters.clear_separation and sizes.min() > 1:
            clear.append(labels)
    table = pd.DataFrame(rows, columns=["log_k", "tiny_share", "log_separation"])
    finest = max(clear, key=np.max, default=None)
    table["lumps_groups"] = [
        float(finest is not None and lumps_groups(scores, labels, finest, parameters))
        for labels in candidates
    ]
    return table

"""Repeat a protocol's grid and vote over many seeds, with one k-means start and with ten."""

from collections.abc import Sequence
from functools import cache

import pandas as pd

from kvote.arrays import Settings
from kvote.cluster.cells import Cell, fit_cell
from kvote.cluster.registry import ALGORITHMS
from kvote.geometry.space import Geometry
from kvote.indices.registry import INDICES
from kvote.indices.scores import score_cells
from kvote.progress import tracked

STARTS = (1, 10)


def sweep(
    geometry: Geometry, ks: Sequence[int], seeds: range, settings: Settings
) -> dict[str, pd.DataFrame]:
    """Every partition, as labels joined by spaces, and every score, by starts and seed."""

    @cache
    def fit(algorithm: str, k: int, seed: int, starts: int) -> Cell:
        return fit_cell(geometry, algorithm, k, seed, {**settings, "kmeans_starts": starts})

    def cell(algorithm: str, k: int, seed: int, starts: int) -> Cell:
        """What an algorithm ignores is held still, so that it is fitted once."""
        entry = ALGORITHMS[algorithm]
        starts = starts if "kmeans_starts" in entry.settings else 1
        return fit(algorithm, k, seed if entry.random else 0, starts)

    grid = [
        (starts, seed, cell(algorithm, k, seed, starts))
        for seed in tracked(seeds, "seeds")
        for starts in sorted({*STARTS, settings["kmeans_starts"]})
        for algorithm in settings["algorithms"]
        for k in ks
    ]
    partitions = pd.DataFrame(
        [
            (starts, seed, found.algorithm, found.k, " ".join(map(str, found.labels.tolist())))
            for starts, seed, found in grid
            if found.labels is not None
        ],
        columns=["starts", "seed", "algorithm", "k", "labels"],
    )
    voters = [name for name in settings["indices"] if name in INDICES and not INDICES[name].graph]
    indices = voters if len(ks) > 1 else []
    scores = score_cells(geometry, [found for *_, found in grid], indices)
    for place, column in enumerate(("starts", "seed")):
        scores.insert(place, column, [entry[place] for entry in grid for _ in indices])
    return {"partitions": partitions, "scores": scores}

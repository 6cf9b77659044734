"""Repeat a protocol's grid and vote over many seeds, with one k-means start and with ten."""

from functools import cache

import pandas as pd

from kvote.cluster.grid import ALGORITHMS, Cell, fit_cell
from kvote.geometry.space import Geometry
from kvote.indices.scores import CRITERIA, score_cells
from kvote.progress import with_progress
from kvote.settings.protocol import ON_THE_GRAPH, AlgorithmName, Protocol

STARTS = (1, 10)


def sweep(geometry: Geometry, seeds: range, settings: Protocol) -> dict[str, pd.DataFrame]:
    """Every partition, as labels joined by spaces, and every score, by starts and seed."""

    @cache
    def fit(algorithm: AlgorithmName, k: int, seed: int, starts: int) -> Cell:
        return fit_cell(
            geometry, algorithm, k, seed, settings.model_copy(update={"kmeans_starts": starts})
        )

    def cell(algorithm: AlgorithmName, k: int, seed: int, starts: int) -> Cell:
        """What an algorithm ignores is held still, so that it is fitted once."""
        entry = ALGORITHMS[algorithm]
        starts = starts if algorithm in ("kmeans", "density", "skmeans", "nmf") else 1
        return fit(algorithm, k, seed if entry.random else 0, starts)

    grid = [
        (starts, seed, cell(algorithm, k, seed, starts))
        for seed in with_progress(seeds, "seeds")
        for starts in sorted({*STARTS, settings.kmeans_starts})
        for algorithm in settings.algorithms
        for k in settings.ks
    ]
    partitions = pd.DataFrame(
        [
            (starts, seed, found.algorithm, found.k, " ".join(map(str, found.labels.tolist())))
            for starts, seed, found in grid
            if found.labels is not None
        ],
        columns=["starts", "seed", "algorithm", "k", "labels"],
    )
    voters = [
        name for name in settings.indices if CRITERIA[name].score and name not in ON_THE_GRAPH
    ]
    indices = voters if len(settings.ks) > 1 else []
    scores = score_cells(geometry, [found for *_, found in grid], indices)
    for place, column in enumerate(("starts", "seed")):
        scores.insert(place, column, [entry[place] for entry in grid for _ in indices])
    return {"partitions": partitions, "scores": scores}

"""Resampling consensus (Monti et al. 2003): how often two samples cluster together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import squareform

from kvote.arrays import Floats, Ints, random_stream
from kvote.cluster.grid import fit_cell
from kvote.geometry.embedding import Embedding
from kvote.geometry.space import Geometry
from kvote.progress import with_progress
from kvote.settings.protocol import AlgorithmName, Protocol

SHARE_DRAWN = 0.8  # as Monti et al. draw
AMBIGUOUS = (0.1, 0.9)  # Senbabaoglu et al. 2014
# The first samples in canonical order are a fair subset.
MOST_RESAMPLED = 500
MOST_SHOWN = 200  # in a saved consensus matrix


@dataclass(frozen=True)
class Consensus:
    labels: Ints  # resamples x samples; 0 where a sample was not drawn, or the fit failed

    @cached_property
    def matrix(self) -> Floats:
        """Of the resamples that drew both of two samples, the share that put them together."""
        k = self.labels.max()
        members = self.labels[:, None, :] == np.arange(1, k + 1)[:, None]
        stacked = members.reshape(-1, self.labels.shape[1]).astype(np.float32)
        drawn = (self.labels > 0).astype(np.float32)
        matrix = np.divide(stacked.T @ stacked, (drawn.T @ drawn).clip(1), dtype=float)
        np.fill_diagonal(matrix, 1)
        return matrix

    @cached_property
    def pac(self) -> float:
        """The share of pairs whose consensus lies strictly between 0.1 and 0.9."""
        if not self.labels.any():
            return np.nan
        n = len(self.matrix)
        ambiguous = (self.matrix > AMBIGUOUS[0]) & (self.matrix < AMBIGUOUS[1])
        return int(np.count_nonzero(ambiguous)) / (n * (n - 1))

    @cached_property
    def cophenetic(self) -> float:
        """How well an average-linkage tree keeps the consensus (Brunet et al. 2004); 1 is best."""
        apart = squareform(1 - self.matrix, checks=False)
        return float(cophenet(linkage(apart, "average"), apart)[0]) if np.ptp(apart) else np.nan


def resample(
    geometry: Geometry, algorithm: AlgorithmName, ks: Sequence[int], seed: int, settings: Protocol
) -> dict[int, Consensus]:
    """Cluster random 80% subsets. A subset, and so its tree, serves every k."""
    n = geometry.n_samples
    # Averaging over resamples does the work of several starts.
    one_start = settings.model_copy(update={"kmeans_starts": 1})
    labels = np.zeros((len(ks), settings.resamples, n), dtype=np.int16)
    for replicate in with_progress(range(1, settings.resamples + 1), f"resampling {algorithm}"):
        drawn = random_stream(seed, "resample", 0, replicate).permutation(n)[
            : round(SHARE_DRAWN * n)
        ]
        drawn.sort()
        subset = geometry.subset(drawn)
        for place, k in enumerate(ks):
            cell = fit_cell(subset, algorithm, k, seed, one_start, replicate)
            if cell.labels is not None:
                labels[place, replicate - 1, drawn] = cell.labels
    return dict(zip(ks, map(Consensus, labels), strict=True))


def consensus_tables(
    embedding: Embedding, algorithm: AlgorithmName, seed: int, settings: Protocol
) -> dict[str, pd.DataFrame]:
    """PAC, the distribution of consensus values, and the matrices for the first 200 samples."""
    geometry = embedding.geometry.subsample
    samples = embedding.samples[embedding.geometry.subsample_rows]
    if geometry.n_samples > MOST_RESAMPLED:
        samples = samples[:MOST_RESAMPLED]
        geometry = geometry.subset(np.arange(MOST_RESAMPLED))
    results = resample(geometry, algorithm, settings.ks, seed, settings)
    scores, matrices = [], []
    curves: list[tuple] = []
    grid = np.arange(101) / 100
    shown = list(samples[:MOST_SHOWN])
    for k, result in results.items():
        note = "failed: no resample reached this k" if np.isnan(result.pac) else ""
        scores.append((algorithm, k, "pac", result.pac, note))
        if "cophenetic" in settings.criteria:
            scores.append((algorithm, k, "cophenetic", result.cophenetic, note))
        if not note:
            pairs = np.sort(result.matrix[np.triu_indices(len(samples), 1)])
            shares = pairs.searchsorted(grid, side="right") / len(pairs)
            curves += zip([k] * len(grid), grid, shares.round(5), strict=True)
            corner = result.matrix[: len(shown), : len(shown)].round(3).tolist()
            matrices += [(k, sample, *row) for sample, row in zip(shown, corner, strict=True)]
    folder = f"resampling/{algorithm}"
    return {
        f"{folder}/pac": pd.DataFrame(scores, columns=["algorithm", "k", "index", "value", "note"]),
        f"{folder}/consensus_cdf": pd.DataFrame(curves, columns=["k", "consensus", "share"]),
        f"{folder}/consensus": pd.DataFrame(
            matrices, columns=["k", "sample", *map(str, range(1, len(shown) + 1))]
        ),
    }


@dataclass(frozen=True)
class Resampling:
    """The consensus tables that a protocol asks for, made only if and when they are needed."""

    embedding: Embedding
    settings: Protocol
    seed: int

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables: dict[str, pd.DataFrame] = {}
        for algorithm in self.settings.resampled:
            tables |= consensus_tables(self.embedding, algorithm, self.seed, self.settings)
        return tables

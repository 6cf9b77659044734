"""One timed piece of work in Python: `contenders.py NAME FOLDER`, as speed.py calls it.

Like peers.R, it reads FOLDER/values.tsv and labels.tsv, and writes seconds.txt and answer.tsv.
Imports and loading are not timed.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from scipy.stats import mannwhitneyu

import kvote
from kvote.geometry.embedding import embed
from kvote.geometry.programs import find_programs
from kvote.prepare.pipeline import prepare
from kvote.settings.config import built_in
from kvote.settings.study import Study


def floor(values, labels):
    return pdist(values).argsort()[:1]


def score(values, labels):
    return kvote.score(values, dict(enumerate(labels)), ["c_index", "goodman_kruskal"])


def mann_whitney(values, labels):
    """Right only without ties."""
    distances, rows = pdist(values), []
    for partition in labels:
        same = pdist(partition[:, None]) == 0
        within, between, ordered = distances[same], distances[~same], np.sort(distances)
        low, high = ordered[: len(within)].sum(), ordered[-len(within) :].sum()
        area = mannwhitneyu(between, within).statistic / len(within) / len(between)
        rows.append(((within.sum() - low) / (high - low), 2 * area - 1))
    return rows


def consensus(algorithm, ks=range(2, 11), resamples=100):
    def run(values, labels):
        results = kvote.consensus(values, algorithm, ks, resamples)
        return {k: result.matrix for k, result in results.items()}[len(set(labels[0]))]

    return run


def discover(values, labels):
    found = kvote.discover(pd.DataFrame(values))
    assert "consensus" in found.figures  # which waits until it is asked for
    return [found.k]


def gene_sets(values, members):
    """Each row of `members` lists one set's columns."""
    sets = {f"set{row}": [f"g{gene}" for gene in genes] for row, genes in enumerate(members)}
    return kvote.score_sets(pd.DataFrame(values).add_prefix("g"), sets)


def programs(values, labels):
    """From the values to the scores, with the preparation and the embedding."""
    protocol = built_in()["discover"]
    preparation = prepare(kvote.Dataset.from_frame(pd.DataFrame(values)), Study(), protocol)
    embedding = embed(preparation, protocol)
    found = find_programs(embedding, preparation.layer.cleaned.values, protocol.programs)
    return pd.DataFrame(found.scores, embedding.samples.astype(int)).sort_index()


WORK = {function.__name__: function for function in (floor, score, mann_whitney, discover)}
WORK |= {"gene_sets": gene_sets, "programs": programs}
WORK |= {"consensus_hc": consensus("hierarchical-average"), "consensus_km": consensus("kmeans")}
WORK |= {"consensus_pam": consensus("pam"), "consensus_nmf": consensus("nmf", range(2, 7), 10)}

if __name__ == "__main__":
    work, folder = WORK[sys.argv[1]], Path(sys.argv[2])
    values = np.loadtxt(folder / "values.tsv")
    labels = np.loadtxt(folder / "labels.tsv", dtype=int, ndmin=2)
    work(values[:40], labels[:, :40])  # loads the libraries
    times = []
    while len(times) < 5 and sum(times) < 5:
        start = time.perf_counter()
        answer = work(values, labels)
        times.append(time.perf_counter() - start)
    (folder / "seconds.txt").write_text(str(np.median(times)))
    np.savetxt(folder / "answer.tsv", answer)

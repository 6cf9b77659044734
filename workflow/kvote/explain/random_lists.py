"""Random gene lists like a signature's, to see how special its link with survival is."""

import numpy as np
import pandas as pd

from kvote.arrays import random_stream
from kvote.cluster.centroids import kmeans
from kvote.cluster.grid import extend_labels
from kvote.geometry.space import Geometry
from kvote.prepare.layer import Layer
from kvote.settings.protocol import Clustering

LISTS = 100
BINS = 20  # of mean expression, within which a gene is replaced
MIN_POOL = 5  # other genes for each that is listed
MAX_SAMPLES = 2000
KMEANS = Clustering(kmeans_starts=3)


def random_clusters(layer: Layer, ks: list[int]) -> dict[int, pd.DataFrame]:
    """For each k, samples x lists: each list's k-means clusters. Empty without a gene list."""
    recipe, listed = layer.recipe, layer.recipe.chosen
    others = np.setdiff1d(np.flatnonzero(recipe.background), listed)
    if not layer.provenance.facts["listed"] or len(others) < MIN_POOL * len(listed):
        return {}
    bins = np.array_split(
        others[np.argsort(recipe.means[others], kind="stable")],
        min(BINS, len(others) // len(listed)),
    )
    edges = [recipe.means[genes[0]] for genes in bins[1:]]
    wanted = np.bincount(np.searchsorted(edges, recipe.means[listed]), minlength=len(bins))
    rng, found = random_stream(0, "random lists"), []
    for _ in range(LISTS):
        drawn = [
            rng.choice(genes, count, replace=False)
            for genes, count in zip(bins, wanted, strict=True)
        ]
        values = layer.cleaned.values[:, np.concatenate(drawn)] - layer.offsets[:, None]
        if (recipe.normalisation.spread != 1).any():
            values /= values.std(axis=0).clip(1e-12)
        geometry = Geometry(values, most=MAX_SAMPLES)
        found.append(
            {k: extend_labels(geometry, kmeans(geometry.subsample, k, rng, KMEANS) + 1) for k in ks}
        )
    return {
        k: pd.DataFrame([labels[k] for labels in found], columns=layer.cleaned.samples).T
        for k in ks
    }

"""model.json: what is needed to assign a new sample without the training matrix."""

from dataclasses import dataclass

import numpy as np

from kvote import __version__
from kvote.arrays import Floats, group_means
from kvote.errors import InputError
from kvote.files import PathLike, read_json, write_json
from kvote.prepare.pipeline import Preparation
from kvote.prepare.recipe import Recipe
from kvote.results import Results

FORMAT = "kvote-model"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Model:
    """Distances are root mean squares over genes, so that they compare across gene sets."""

    recipe: Recipe
    centroids: Floats  # row 0 is cluster 1
    radii: Floats  # each cluster's typical distance from a sample to the centroid of the rest
    spread: float  # the deviation of log(distance / radius) over the training samples

    def save(self, path: PathLike) -> None:
        content = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "kvote_version": __version__,
            "k": len(self.centroids),
            "radii": self.radii.tolist(),
            "spread": self.spread,
            "centroids": self.centroids.tolist(),
            "preparation": self.recipe.as_json(),
        }
        write_json(path, content, indent=None)


def fit_model(preparation: Preparation, run: Results) -> Model:
    """Summarise a run's clusters, on the samples as they were prepared."""
    recipe, values = preparation.recipe, preparation.prepared.values
    labels = run.labels[preparation.prepared.samples].to_numpy()
    centroids = group_means(values, labels)
    sizes = np.bincount(labels)[labels]
    distances = np.sqrt(((values - centroids[labels - 1]) ** 2).mean(axis=1))
    distances *= sizes / (sizes - 1).clip(1)  # as if the sample had been left out
    usable = distances > 1e-9 * np.abs(values).max()
    overall = np.median(distances[usable]) if usable.any() else values.std() or 1.0
    members = [usable & (labels == cluster) for cluster in range(1, len(centroids) + 1)]
    radii = np.array([np.median(distances[m]) if m.sum() > 2 else overall for m in members])
    logs = np.log(distances[usable] / radii[labels[usable] - 1])
    freedom = max(1, len(logs) - len(centroids))
    return Model(recipe, centroids, radii, float(np.sqrt(logs @ logs / freedom)))


def load_model(path: PathLike) -> Model:
    remedy = "Give the model.json of a `discover` run."
    try:
        saved = read_json(path)
        if saved["format"] != FORMAT:
            raise ValueError
        if saved["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path}: this model was saved by a later kvote. Upgrade kvote.")
        recipe = Recipe.from_json(saved["preparation"])
        radii = np.array(saved["radii"], dtype=float)
        centroids = np.array(saved["centroids"], dtype=float)
        if centroids.shape != (len(radii), len(recipe.chosen)) or not np.isfinite(centroids).all():
            raise ValueError
        return Model(recipe, centroids, radii, float(saved["spread"]))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. {remedy}") from None
    except (KeyError, TypeError, ValueError, IndexError, AttributeError, RecursionError):
        raise InputError(f"{path}: this is not a whole kvote model. {remedy}") from None

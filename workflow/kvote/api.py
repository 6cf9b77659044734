"""The Python interface. Matrices are samples x genes, and bad input raises `InputError`."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kvote.analyse import analyse, discovery
from kvote.arrays import Floats, Ints
from kvote.choose.consensus import Consensus, resample
from kvote.errors import InputError
from kvote.estimator import KVote
from kvote.files import PathLike
from kvote.geometry.sampling import require_memory_for_pairs
from kvote.geometry.space import Geometry
from kvote.indices.scores import CRITERIA, score_partitions
from kvote.model.classify import classify_samples
from kvote.model.fitted import Model, load_model
from kvote.model.matching import read_new_samples
from kvote.model.validate import Validation, validate_cohort
from kvote.prepare.order import canonical_order
from kvote.read.dataset import Dataset
from kvote.read.limits import check_limit
from kvote.read.load import read_dataset
from kvote.run import Run
from kvote.settings.config import Seeded
from kvote.settings.protocol import ON_THE_GRAPH, Protocol, refuse_pairings, suits
from kvote.settings.reading import Reading
from kvote.settings.study import Annotations

__all__ = [
    "Dataset",
    "KVote",
    "Run",
    "classify",
    "consensus",
    "discover",
    "read_dataset",
    "score",
    "validate",
]


def discover(data: Any, seed: int = 0, *, samples: Any = None, **settings: Any) -> Run:
    """Find the groups of samples in a matrix, and explain them.

    Args:
        data: a samples x genes DataFrame, array or AnnData, a `Dataset`, or the path of a file.
        samples: a DataFrame of annotations, indexed as the samples; or, with a path, a sheet's.
        seed: the seed of every random step.
        settings: a protocol's keys, such as `k` or `genes`, and a dataset's, such as `batch`.

    Returns:
        The `Run` that the workflow would give.

    Example:
        >>> found = kvote.discover(kvote.read_dataset("counts.tsv", "sheet.csv"), batch="plate")
        >>> found.labels
    """
    reading = {key: settings.pop(key) for key in Reading.keys() if key in settings}
    study, protocol = discovery(settings)
    return analyse(_dataset(data, samples, reading), study, protocol, _checked_seed(seed))


def _dataset(data: Any, samples: Any, reading: dict[str, Any]) -> Dataset:
    if isinstance(data, str | os.PathLike):
        return read_dataset(data, samples, **reading)
    if reading:
        raise InputError(f"`{min(reading)}` is for reading a file, and the data is not a path.")
    if isinstance(data, np.ndarray) and data.ndim == 2:
        has_rows = isinstance(samples, pd.DataFrame) and len(samples) == len(data)
        data = pd.DataFrame(data, samples.index if has_rows else None, copy=False)
    if isinstance(data, pd.DataFrame):
        return Dataset.from_frame(data, samples)
    if samples is not None:
        raise InputError("`samples` goes with a path, a DataFrame or an array.")
    if hasattr(data, "obs"):
        return Dataset.from_anndata(data)
    if not isinstance(data, Dataset):
        raise InputError(
            f"expected a samples x genes DataFrame, array or AnnData, not {type(data).__name__}."
        )
    return data


def classify(
    model: Model | PathLike,
    data: Any,
    level: int | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Assign new samples to the clusters of a model.

    Samples like the training data are assigned one at a time. A cohort that is shifted as a whole,
    or on another scale, is aligned first, and each row's `note` says so.

    Args:
        model: a result's `.model`, or a saved model.json.
        data: anything that `discover` takes.
        level: the number of clusters of the level to use; by default the headline's.
        settings: for a file, the keywords of `read_dataset`.

    Returns:
        A row for each sample. Its `cluster` is an integer, or the text "unassigned".
    """
    return classify_samples(*_model_and_data(model, data, settings), level=level)


def validate(
    model: Model | PathLike,
    data: Any,
    level: int | None = None,
    **settings: Any,
) -> Validation:
    """Test whether each cluster of a model is found again, as a group, in another cohort.

    The arguments are those of `classify`; `settings` may also name the cohort's `class`, `batch`
    and `survival` columns.

    Returns:
        A `Validation`, with `.replicated`, `.answer`, `.groups` and `.assignments`.

    Example:
        >>> kvote.validate(found.model, "arrays.txt.gz", samples="arrays.csv").groups
    """
    settings = {"class" if key == "class_" else key: it for key, it in settings.items()}
    about = Annotations.checked({key: settings.pop(key, None) for key in Annotations.keys()})
    return validate_cohort(*_model_and_data(model, data, settings), about, level)


def _model_and_data(
    model: Model | PathLike, data: Any, reading: dict[str, Any]
) -> tuple[Model, Dataset]:
    if not isinstance(model, Model | str | os.PathLike):
        raise InputError("`model` must be a result's `.model`, or the path of a model.json.")
    fitted = model if isinstance(model, Model) else load_model(model)
    if isinstance(data, str | os.PathLike):
        return fitted, read_new_samples(fitted, data, **reading)
    samples = reading.pop("samples", None)
    return fitted, _dataset(data, samples, reading)


def score(
    X: ArrayLike,
    partitions: Mapping[Any, ArrayLike] | pd.DataFrame,
    indices: Iterable[str] | None = None,
    metric: str = "euclidean",
) -> pd.DataFrame:
    """Score partitions of the rows of `X`, a samples x genes matrix.

    `partitions` maps a name to one label for each sample. `indices` defaults to all that suit
    the metric. The result has a row for each partition and a column for each index. An undefined
    score is NaN, and `result.attrs["notes"][name, index]` says why. Samples labelled -1, as
    DBSCAN marks noise, are left out.
    """
    if indices is None:
        indices = [name for name, it in CRITERIA.items() if it.score and suits(name, metric)]
        indices = [name for name in indices if name not in ON_THE_GRAPH]
    wanted = [indices] if isinstance(indices, str) else list(dict.fromkeys(indices))
    settings = Protocol.checked({"metric": metric, "indices": wanted})
    names = settings.indices
    if replicated := [name for name in names if not CRITERIA[name].score]:
        raise InputError(f"`indices` cannot include {replicated[0]!r}: it scores no one partition.")
    refuse_pairings(metric, names)
    if not isinstance(partitions, Mapping | pd.DataFrame):
        raise InputError("`partitions` must map a name to a label vector, as in {'k2': labels}.")
    values = _values(X)
    labels = {name: _codes(name, partitions[name], X, len(values)) for name in partitions}
    geometry = Geometry(values, settings.metric)
    whole = {name: codes for name, codes in labels.items() if codes.min() >= 0}
    found = dict(zip(whole, score_partitions(geometry, list(whole.values()), names), strict=True))
    for name in labels.keys() - whole.keys():
        rows = np.flatnonzero(labels[name] >= 0)
        (some,) = score_partitions(
            Geometry(values[rows], settings.metric), [labels[name][rows]], names
        )
        left_out = f"{len(values) - len(rows)} samples labelled -1 were left out as noise"
        found[name] = {index: (value, note or left_out) for index, (value, note) in some.items()}
    scores = [found[name] for name in labels]
    table = pd.DataFrame(
        [[row[index][0] for index in names] for row in scores], list(labels), names, dtype=float
    )
    table.attrs["notes"] = {
        (name, index): note
        for name, row in zip(labels, scores, strict=True)
        for index, (_, note) in row.items()
        if note
    }
    return table


def consensus(
    X: ArrayLike,
    algorithm: str,
    ks: Iterable[int] | int,
    resamples: int = 100,
    seed: int = 0,
    metric: str = "euclidean",
) -> dict[int, Consensus]:
    """Cluster random 80% subsets of the rows of `X` at each k.

    Each result's `.matrix` holds, in the order of the rows, how often two samples fell together,
    `.pac` the share of those values strictly between 0.1 and 0.9, and `.cophenetic` how
    tree-like they are.
    """
    given = {"algorithms": [algorithm], "metric": metric, "resamples": resamples}
    settings = Protocol.checked(given)
    refuse_pairings(metric, [algorithm])
    wanted = [Protocol.checked({"k": k}).ks[0] for k in (ks if isinstance(ks, Iterable) else [ks])]
    if not settings.resamples:
        raise InputError("`resamples` cannot be 0. Give at least 1.")
    values = _values(X)
    rows, _ = canonical_order(values, *(np.zeros(size, dtype=str) for size in values.shape))
    geometry = Geometry(values[rows], settings.metric)
    results = resample(geometry, settings.algorithms[0], wanted, _checked_seed(seed), settings)
    return {k: Consensus(result.labels[:, rows.argsort()]) for k, result in results.items()}


def _checked_seed(seed: object) -> int:
    """None is refused: it would ask for results that cannot be repeated."""
    return Seeded.checked({"seed": "none" if seed is None else seed}).seed


def _values(X: ArrayLike) -> Floats:
    try:
        values = np.ascontiguousarray(X, dtype=float)
    except (TypeError, ValueError):
        raise InputError("`X` must hold only numbers, as samples x genes.") from None
    if values.ndim != 2 or len(values) < 3 or not values.size:
        raise InputError(f"`X` has shape {values.shape}. Give at least 3 samples x 1 gene.")
    check_limit("samples to cluster", len(values))
    require_memory_for_pairs(len(values), "Give a subsample, or call `kvote.discover`.")
    if not np.isfinite(values).all():
        raise InputError("`X` has missing or infinite values. Fill or drop them first.")
    return values


def _codes(name: object, labels: Any, X: object, n: int) -> Ints:
    """A Series that has the ids of X's rows is matched to them; anything else goes by position."""
    if isinstance(labels, pd.Series) and isinstance(X, pd.DataFrame):
        ids, by_id = X.index.astype(str), labels.rename(str)
        known = ids.isin(by_id.index)
        if by_id.index.is_unique and known.all():
            labels = by_id.loc[ids]
        elif known.any() and not isinstance(labels.index, pd.RangeIndex):
            raise InputError(f"Partition {name!r} has only some of X's ids, or repeats them.")
    if np.shape(labels) != (n,):
        raise InputError(f"Partition {name!r} has shape {np.shape(labels)}. Give {n} labels.")
    codes = pd.Series(labels).factorize()[0]
    if (codes < 0).any():
        raise InputError(f"Partition {name!r} has missing labels. Give every sample one.")
    is_noise = pd.Series(labels).astype(str).isin(["-1", "-1.0"]).to_numpy()
    return np.where(is_noise, -1, codes) if codes.max() > 1 else codes  # -1 and 1 are two classes

"""Score partitions and resample algorithms on any samples x genes matrix."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kvote.arrays import Floats, Ints
from kvote.choose.resampling import Consensus, resample
from kvote.errors import InputError
from kvote.geometry.sampling import require_memory_for_pairs
from kvote.geometry.space import Geometry
from kvote.indices.scores import CRITERIA, score_partitions
from kvote.limits import check_limit
from kvote.prepare.order import canonical_order
from kvote.settings.config import checked_seed
from kvote.settings.protocol import ON_THE_GRAPH, Protocol, refuse_pairings, suits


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
        suitable = [name for name in CRITERIA if CRITERIA[name].score and suits(name, metric)]
        indices = [name for name in suitable if name not in ON_THE_GRAPH]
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
        without_noise = Geometry(values[rows], settings.metric)
        (row,) = score_partitions(without_noise, [labels[name][rows]], names)
        left_out = f"{len(values) - len(rows)} samples labelled -1 were left out as noise"
        found[name] = {index: (value, note or left_out) for index, (value, note) in row.items()}
    numbers = [[found[name][index][0] for index in names] for name in labels]
    notes = {(name, index): found[name][index][1] for name in labels for index in names}
    table = pd.DataFrame(numbers, list(labels), names, dtype=float)
    table.attrs["notes"] = {key: note for key, note in notes.items() if note}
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
    results = resample(geometry, settings.algorithms[0], wanted, checked_seed(seed), settings)
    return {k: Consensus(result.labels[:, rows.argsort()]) for k, result in results.items()}


def _values(X: ArrayLike) -> Floats:
    try:
        values = np.ascontiguousarray(X, dtype=float)
    except TypeError, ValueError:
        raise InputError("`X` must hold only numbers, as samples x genes.") from None
    if values.ndim != 2 or len(values) < 3 or not values.size:
        raise InputError(f"`X` has shape {values.shape}. Give at least 3 samples x 1 gene.")
    check_limit("samples", len(values))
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

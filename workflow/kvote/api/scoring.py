"""`kvote.score` and `kvote.consensus`, which take a matrix as it is, without preparation."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kvote.arrays import Floats, Ints
from kvote.choose.consensus import Consensus, resample
from kvote.errors import InputError
from kvote.geometry.space import Geometry
from kvote.indices.registry import INDICES
from kvote.indices.scores import score_partitions
from kvote.read.limits import check_limit
from kvote.settings.check import checked, checked_seed
from kvote.settings.protocols import refuse_pairings, suits
from kvote.settings.schema import defaults


def score(
    X: ArrayLike,
    partitions: Mapping[Any, ArrayLike] | pd.DataFrame,
    indices: Iterable[str] | None = None,
    metric: str = "euclidean",
) -> pd.DataFrame:
    """Score partitions of the rows of `X`, a samples x genes matrix.

    `partitions` maps a name to one label for each sample. `indices` defaults to all that suit
    the metric. The result has a row for each partition and a column for each index. An undefined
    score is NaN, and `result.attrs["notes"][name, index]` says why.
    """
    checked({"metric": metric}, "protocol")
    if indices is None:
        names = [name for name in INDICES if suits(name, metric) and not INDICES[name].graph]
    else:
        names = [indices] if isinstance(indices, str) else list(indices)
    if unknown := [name for name in names if name not in INDICES]:
        raise InputError(f"`indices` cannot include {unknown[0]!r}. Use: {', '.join(INDICES)}.")
    refuse_pairings(metric, names)
    if not isinstance(partitions, Mapping | pd.DataFrame):
        raise InputError("`partitions` must map a name to a label vector, as in {'k2': labels}.")
    values = _values(X)
    labels = {name: _codes(name, partitions[name], X, len(values)) for name in partitions}
    scores = score_partitions(Geometry({"values": values}, metric), list(labels.values()), names)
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
    ks: Iterable[int],
    resamples: int = 100,
    seed: int = 0,
    metric: str = "euclidean",
) -> dict[int, Consensus]:
    """Cluster random 80% subsets of the rows of `X` at each k.

    Each result's `.matrix` holds, in the order of the rows, how often two samples fell together,
    and `.pac` the share of those values strictly between 0.1 and 0.9.
    """
    from kvote.prepare.order import canonical_order

    given = {"algorithms": [algorithm], "metric": metric, "resamples": resamples}
    settings = defaults("protocol") | checked(given, "protocol")
    refuse_pairings(metric, [algorithm])
    wanted = [checked({"k": k}, "protocol")["k"] for k in ks]
    if not settings["resamples"]:
        raise InputError("`resamples` cannot be 0. Give at least 1.")
    values = _values(X)
    rows, _ = canonical_order(values, *(np.zeros(size, dtype=str) for size in values.shape))
    geometry = Geometry({"values": values[rows]}, metric)
    results = resample(geometry, algorithm, wanted, checked_seed(seed), settings)
    return {k: Consensus(result.labels[:, rows.argsort()]) for k, result in results.items()}


def _values(X: ArrayLike) -> Floats:
    try:
        values = np.ascontiguousarray(X, dtype=float)
    except (TypeError, ValueError):
        raise InputError("`X` must hold only numbers, as samples x genes.") from None
    if values.ndim != 2 or len(values) < 3 or not values.size:
        raise InputError(f"`X` has shape {values.shape}. Give at least 3 samples x 1 gene.")
    check_limit("samples to cluster", len(values))
    if not np.isfinite(values).all():
        raise InputError("`X` has missing or infinite values. Fill or drop them first.")
    return values


def _codes(name: object, labels: Any, X: object, n: int) -> Ints:
    """A Series that has the ids of X's rows is matched to them; anything else goes by position."""
    if isinstance(labels, pd.Series) and isinstance(X, pd.DataFrame):
        known = X.index.isin(labels.index)
        if labels.index.is_unique and known.all():
            labels = labels.loc[X.index]
        elif known.any() and not isinstance(labels.index, pd.RangeIndex):
            raise InputError(f"Partition {name!r} has only some of X's ids, or repeats them.")
    if np.shape(labels) != (n,):
        raise InputError(f"Partition {name!r} has shape {np.shape(labels)}. Give {n} labels.")
    codes = pd.Series(labels).factorize()[0]
    if (codes < 0).any():
        raise InputError(f"Partition {name!r} has missing labels. Give every sample one.")
    return codes

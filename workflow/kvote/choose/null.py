"""The test against "no clusters"."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kvote.geometry.space import Geometry
from kvote.seeds import stream


def null_statistics(
    geometry: Geometry, ks: Sequence[int], seed: int, replicates: int
) -> pd.DataFrame:
    points = geometry.coordinates
    n = len(points)
    rows = []
    for replicate in range(replicates + 1):
        x = points
        if replicate:
            g = stream(seed, "null", 0, replicate).standard_normal(points.shape)
            x = np.linalg.qr(g - g.mean(0))[0] * np.linalg.norm(points, axis=0)
        values = Geometry({"values": x}).eigenvalues
        rows.append(np.log(values[[k - 1 for k in ks if k < n]].clip(1e-6)))
    table = np.array(rows)
    z = (table.mean(0) - table) / table.std(0).clip(1e-9)
    return pd.DataFrame({"replicate": range(replicates + 1), "statistic": z.max(1)})


def p_value(statistics: pd.DataFrame) -> float:
    """(1 + b) / (B + 1), where b of the B replicates are at least as clustered as the data."""
    values = statistics["statistic"].to_numpy()
    return float((values >= values[0]).mean())

"""Expected values come from R: see reference.R."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from kvote.explain.associations import association_table, false_discovery_rates

GROUPS = np.repeat([1, 2, 3], [6, 5, 4])
VALUES = np.array([2, 3, 3, 5, 8, 9, 1, 3, 4, 4, 7, 5, 6, 10, 12], float)
SPARSE = np.array([[4, 1, 0], [1, 3, 1], [0, 1, 3]])


def kruskal_wallis(values, groups):
    return association_table(pd.DataFrame({"x": values}), pd.Series(groups)).iloc[0]


def chi_squared(counts):
    clusters, levels = (it.ravel().repeat(counts.ravel()) for it in np.indices(counts.shape))
    return association_table(pd.DataFrame({"x": levels.astype(str)}), pd.Series(clusters)).iloc[0]


def test_kruskal_wallis_with_ties():
    result = kruskal_wallis(VALUES, GROUPS)
    assert (result.statistic, result.p_value) == pytest.approx(
        (4.42933212996391, 0.109189970515888)
    )
    assert result.strength == pytest.approx((4.42933212996391 / 14) ** 0.5)


def test_chi_squared():
    counts = np.array([[30, 12, 8], [10, 20, 15]])
    result = chi_squared(counts)
    assert (result.statistic, result.p_value) == pytest.approx((13.9057971014493, 9.55860524219e-4))
    assert result.strength == pytest.approx(stats.contingency.association(counts))


def test_small_counts_are_simulated():
    result = chi_squared(SPARSE)
    assert result.statistic == pytest.approx(10.395)
    assert result.p_value == pytest.approx(0.03336, abs=0.005)  # three standard errors
    assert chi_squared(SPARSE[::-1, [1, 2, 0]]).p_value == result.p_value


def test_false_discovery_rates_leave_out_missing_values():
    rates = false_discovery_rates([0.01, 0.04, np.nan, 0.03, 0.005, 0.9, 0.04])
    np.testing.assert_allclose(rates, [0.03, 0.048, np.nan, 0.048, 0.03, 0.9, 0.048])

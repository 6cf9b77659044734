"""Centre and scale the chosen genes."""

from dataclasses import dataclass

import numpy as np

from kvote.arrays import Floats, Settings
from kvote.prepare.account import Account

WORDS = {
    "centre": "Each gene was centred on its mean.",
    "standardise": "Each gene was scaled to mean 0 and deviation 1.",
    "median_iqr": "Each gene became (x - median) / IQR, dividing by 1 where the IQR is 0.",
}


@dataclass(frozen=True)
class Normalisation:
    centre: Floats
    spread: Floats

    def apply(self, values: Floats) -> Floats:
        return (values - self.centre) / self.spread


def fit_normalisation(values: Floats, settings: Settings, account: Account) -> Normalisation:
    method = settings["normalise"]
    centre, spread = np.zeros(values.shape[1]), np.ones(values.shape[1])
    if method == "median_iqr":
        lower, centre, upper = np.quantile(values, [0.25, 0.5, 0.75], axis=0)
        spread = upper - lower
    elif method != "none":
        centre = values.mean(axis=0)
        spread = values.std(axis=0, ddof=1) if method == "standardise" else spread
    if method in WORDS:
        account.steps.append(WORDS[method])
    normalisation = Normalisation(centre, _never_zero(spread))
    for when, matrix in (("before", values), ("after", normalisation.apply(values))):
        account.facts |= {f"mean_{when}": matrix.mean(), f"sd_{when}": matrix.std(ddof=1)}
    if settings["unit_range"]:  # this cancels any earlier shift and scale
        account.steps.append("Each gene was then scaled to the range 0 to 1.")
        return Normalisation(values.min(axis=0), _never_zero(np.ptp(values, axis=0)))
    return normalisation


def _never_zero(spread: Floats) -> Floats:
    return np.where(spread > 0, spread, 1.0)

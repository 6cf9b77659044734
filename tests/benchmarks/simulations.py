"""Run `discover` on simulated data, and print the tables of docs/accuracy.md."""

import argparse

import numpy as np
import pandas as pd
from measure import header, row
from simulated import SINGLE_GROUPS, planted, single_group, two_subtypes
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

import kvote

VERDICTS = ("distinct", "continuous", "none")
DESIGNS = ((3, 0.03), (20, 0.03), (20, 0.2))  # the imbalance, and each group's share of markers


def false_alarms(sizes):
    header("One group, with", *(f"`{it}`" for it in VERDICTS))
    for number, kind in enumerate(SINGLE_GROUPS):
        rng = np.random.default_rng(number)
        verdicts = [
            kvote.discover(pd.DataFrame(single_group(kind, n, rng, 200)), seed).verdict
            for seed, n in enumerate(sizes)
        ]
        row(kind, *map(verdicts.count, VERDICTS))


def power(repeats):
    sizes = (20, 50, 200, 1000)
    header("Deviations apart", *(f"n = {n:,}" for n in sizes))
    for apart in (3, 3.5, 4, 5, 7):
        rng = np.random.default_rng(0)
        verdicts = [
            [kvote.discover(two_subtypes(rng, n, apart)[0]).verdict for _ in range(repeats)]
            for n in sizes
        ]
        row(apart, *(f"{found.count('distinct')} of {repeats}" for found in verdicts))


def planted_groups(sizes):
    header("2 to 9 planted groups", "Exact k", "Exact at some level", "Mean ARI", "Groups split")
    for imbalance, markers in DESIGNS:
        exact, anywhere, agreement, split = [], [], [], []
        for seed, n in enumerate(sizes):
            values, labels = planted(2 * n, 2000, 2 + seed % 8, seed, imbalance, markers)
            found = kvote.discover(pd.DataFrame(values))
            exact.append(found.k == len(set(labels)))
            anywhere.append(len(set(labels)) in found.levels)
            agreement.append(adjusted_rand_score(found.labels, labels))
            split += list(found.levels.iloc[:, -1].groupby(labels).nunique() > 1)
        shares = [f"{sum(it)} of {len(it)}" for it in (exact, anywhere, split)]
        design = f"sizes up to {imbalance}-fold apart, {markers:.0%} markers"
        row(design, *shares[:2], f"{np.mean(agreement):.3f}", shares[2])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=60, help="datasets of each kind")
    sizes = np.geomspace(20, 300, parser.parse_args().repeats).round().astype(int).tolist()
    with threadpool_limits(1):
        false_alarms(sizes)
        power(len(sizes) // 6)
        planted_groups(sizes)

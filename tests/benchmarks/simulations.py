"""Run `discover` on simulated data, and print the tables of docs/accuracy.md."""

import argparse
import itertools

import numpy as np
import pandas as pd
from measure import header, row
from simulated import SINGLE_GROUPS, planted, single_group
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

import kvote

DESIGNS = ((3, 0.03), (20, 0.03), (20, 0.2))  # the imbalance, and each group's share of markers


def false_alarms(sizes):
    header("One group, with", "k above 1")
    for number, kind in enumerate(SINGLE_GROUPS):
        rng = np.random.default_rng(number)
        alarms = [
            kvote.discover(pd.DataFrame(single_group(kind, n, rng)), seed).k > 1
            for seed, n in enumerate(sizes)
        ]
        row(kind, f"{sum(alarms)} of {len(alarms)} ({np.mean(alarms):.0%})")


def planted_groups(sizes):
    header("2 to 9 planted groups", "Bonus", "Exact k", "Mean ARI")
    for (imbalance, markers), bonus in itertools.product(DESIGNS, ("with", "without")):
        settings = {"null_replicates": 0} | ({} if bonus == "with" else {"clean_split": 0})
        exact, agreement = [], []
        for seed, n in enumerate(sizes):
            values, labels = planted(2 * n, 2000, 2 + seed % 8, seed, imbalance, markers)
            found = kvote.discover(pd.DataFrame(values), **settings)
            exact.append(found.best_k == len(set(labels)))
            agreement.append(adjusted_rand_score(found.labels, labels))
        scores = f"{sum(exact)} of {len(exact)}", f"{np.mean(agreement):.3f}"
        row(f"sizes up to {imbalance}-fold apart, {markers:.0%} markers", bonus, *scores)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=60, help="datasets of each kind")
    sizes = np.geomspace(20, 300, parser.parse_args().repeats).round().astype(int).tolist()
    with threadpool_limits(1):
        false_alarms(sizes)
        planted_groups(sizes)

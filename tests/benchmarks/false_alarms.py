"""How often `discover` finds clusters in one simulated group; a table of docs/accuracy.md."""

import argparse

import numpy as np
import pandas as pd
from measure import header, row
from simulated import SINGLE_GROUPS, single_group
from threadpoolctl import threadpool_limits

import kvote

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=60, help="datasets of each kind")
    sizes = np.geomspace(20, 300, parser.parse_args().repeats).round().astype(int)
    threadpool_limits(1)
    header("One group of 20 to 300 samples, with", "k above 1")
    for number, kind in enumerate(SINGLE_GROUPS):
        rng = np.random.default_rng(number)
        alarms = [
            kvote.discover(pd.DataFrame(single_group(kind, n, rng)), seed).k > 1
            for seed, n in enumerate(sizes.tolist())
        ]
        row(kind, f"{sum(alarms)} of {len(alarms)} ({np.mean(alarms):.0%})")

"""Time kvote beside its peers, and print the tables of docs/performance.md.

The peers need R with fpc, cluster and ConsensusClusterPlus. Name parts to run only those.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from measure import header, measure, row
from simulated import planted, write_tsv
from sklearn.metrics import adjusted_rand_score

from kvote.files import PROJECT, read_json

HERE = Path(__file__).resolve().parent
CORES = "2"


class Result(NamedTuple):
    seconds: float
    megabytes: float
    answer: np.ndarray

    def __str__(self):
        return f"{self.seconds:.3g} s, {self.megabytes:.0f} MB"


class Problem:
    def __init__(self, folder, values, labels):
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        np.savetxt(self.folder / "values.tsv", values)
        np.savetxt(self.folder / "labels.tsv", np.atleast_2d(labels), fmt="%d")

    def python(self, name):
        return self._run(sys.executable, HERE / "contenders.py", name)

    def r(self, name):
        return self._run("Rscript", HERE / "peers.R", name)

    def _run(self, *command):
        megabytes = measure([*command, self.folder]).megabytes
        seconds = float((self.folder / "seconds.txt").read_text())
        return Result(seconds, megabytes, np.loadtxt(self.folder / "answer.tsv"))


def compare(work, ours, against, theirs, target, agreement):
    ratio = f"{theirs.seconds / ours.seconds:.0f}x faster"
    if "most" in target:
        ratio = f"{ours.seconds / theirs.seconds:.2f}x"
    row(work, ours, against, theirs, ratio, target, agreement)


def indices(folder):
    header("Work", "kvote", "Against", "Theirs", "Ratio", "Target", "Answers")
    for n, whole in ((3000, False), (3000, True), (200, False)):
        rng = np.random.default_rng(n)
        values = rng.integers(5, size=(n, 50)) if whole else rng.normal(size=(n, 50))
        # Each partition gives samples to the nearest of k random directions.
        labels = [(values - 2 * whole) @ rng.normal(size=(50, k)) for k in [*range(2, 11)] * 3]
        problem = Problem(folder, values, [pd.factorize(it.argmax(axis=1))[0] for it in labels])
        work, ours = f"27 partitions of {n:,}{', integers' * whole}", problem.python("score")
        if n > 200:
            target = "at most 2.5x" if whole else "at most 1.5x"
            compare(work, ours, "`pdist` and `argsort`", problem.python("floor"), target, "")
        if not whole:
            peer = ("`mannwhitneyu`", "30x") if n > 200 else ("fpc", "200x")
            theirs = problem.python("mann_whitney") if n > 200 else problem.r("fpc")
            np.testing.assert_allclose(ours.answer, theirs.answer, atol=1e-9)
            compare(work, ours, peer[0], theirs, peer[1], "equal to 1e-9")


def consensus(folder):
    header("Work", "kvote", "Against", "Theirs", "Ratio", "Target", "Answers")
    for name, n, target in (("consensus_hc", 1000, "20x"), ("consensus_km", 200, "10x")):
        values, labels = planted(n, 2000, 4)
        problem = Problem(folder, values, labels)
        ours, theirs = problem.python(name), problem.r(name)
        errors = [np.abs(it.answer - (labels[:, None] == labels)).mean() for it in (ours, theirs)]
        agreement = "mean error at the true k: {:.4f} and {:.4f}".format(*errors)
        work = f"Consensus, {'hierarchical' if n > 200 else 'k-means'}, {n:,}"
        compare(work, ours, "ConsensusClusterPlus", theirs, target, agreement)
    ours, gap = problem.python("discover"), problem.r("gap")
    both = Result(theirs.seconds + gap.seconds, max(theirs.megabytes, gap.megabytes), gap.answer)
    agreement = f"k = {ours.answer:.0f} and {gap.answer:.0f}; 4 planted"
    compare("`kvote.discover`, 200", ours, "the same and `clusGap`", both, "5x", agreement)


def reading(folder):
    header("Reading 1,000 x 20,000", "Seconds", "MB beyond the imports")
    write_tsv(folder / "read.tsv", planted(1000, 20000, 4)[0])
    imports = "import sys, pandas, kvote.read.load"
    base = measure([sys.executable, "-c", imports])
    for call in ("kvote.read_dataset(sys.argv[1])", "pandas.read_csv(sys.argv[1], sep='\\t')"):
        found = measure([sys.executable, "-c", f"{imports}; {call}", folder / "read.tsv"])
        cost = f"{found.seconds - base.seconds:.2f}", f"{found.megabytes - base.megabytes:.0f}"
        row(f"`{call.partition('(')[0]}`", *cost)


def run_cohort(folder, n, k, *options):
    values, labels = planted(n, 20000, k)
    write_tsv(folder / "cohort.tsv", values)
    del values
    out = folder / f"cohort{n}"
    command = [sys.executable, "-m", "kvote", "run", folder / "cohort.tsv", "--out", out]
    cost = measure([*command, "--cores", CORES, *options], {})
    run = out / "results/datasets/cohort/discover"
    clusters = pd.read_csv(run / "assignments.tsv", sep="\t")["cluster"]
    return cost, read_json(run / "summary.json")["k"], adjusted_rand_score(clusters, labels)


def workflow(folder):
    unit = [measure([sys.executable, "-c", "import sklearn.cluster"], {}) for _ in range(7)]
    unit = statistics.median(it.seconds for it in unit)
    header("Work", "Seconds", f"Imports of {unit:.2f} s", "Target")

    def show(work, cost, target):
        row(work, f"{cost.seconds:.1f}", f"{cost.seconds / unit:.1f}", target)

    snakemake = [sys.executable, "-m", "snakemake", "-s", PROJECT / "Snakefile", "-c", CORES, "-d"]
    show("`snakemake papers`, cold", measure([*snakemake, folder / "papers", "papers"], {}), 50)
    show("`snakemake`, cold", measure([*snakemake, folder / "all"], {}), "120, aiming at 60")
    show("`snakemake`, nothing to do", measure([*snakemake, folder / "all"], {}), 2.5)
    show("`kvote run`, 200 x 20,000", run_cohort(folder, 200, 4)[0], 25)


def scale(folder):
    header("Samples x 20,000", "Largest k", "Seconds", "MB", "Planted", "Found", "ARI")
    for n, k, most in ((100, 3, 10), (1000, 8, 10), (10000, 30, 35)):
        cost, found, ari = run_cohort(folder, n, k, "--k", f"2-{most}")
        row(f"{n:,}", most, f"{cost.seconds:.0f}", f"{cost.megabytes:.0f}", k, found, f"{ari:.3f}")


PARTS = {part.__name__: part for part in (indices, consensus, reading, workflow, scale)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    for part in [PARTS[name] for name in parser.parse_args().parts or PARTS]:
        with tempfile.TemporaryDirectory() as scratch:
            part(Path(scratch))

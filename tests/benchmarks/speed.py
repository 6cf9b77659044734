"""Time kvote beside its peers, and print the tables of docs/performance.md.

The peers need R with fpc, cluster, NMF, ConsensusClusterPlus, GSVA and WGCNA.
"""

import argparse
import functools
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from measure import header, measure, row
from simulated import planted, with_programs, write_tsv
from sklearn.metrics import adjusted_rand_score

from kvote.files import PROJECT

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


def compare(work, ours, against, theirs, agreement):
    ratio = theirs.seconds / ours.seconds
    row(
        work,
        ours,
        against,
        theirs,
        f"{ratio:.0f}x faster" if ratio > 3 else f"{1 / ratio:.2f}x the time",
        agreement,
    )


def indices(folder):
    header("Work", "kvote", "Against", "Theirs", "Ratio", "Answers")
    for n, whole in ((3000, False), (3000, True), (200, False)):
        rng = np.random.default_rng(n)
        values = rng.integers(5, size=(n, 50)) if whole else rng.normal(size=(n, 50))
        # Each partition gives samples to the nearest of k random directions.
        labels = [(values - 2 * whole) @ rng.normal(size=(50, k)) for k in [*range(2, 11)] * 3]
        problem = Problem(folder, values, [pd.factorize(it.argmax(axis=1))[0] for it in labels])
        work, ours = f"27 partitions of {n:,}{', integers' * whole}", problem.python("score")
        if n > 200:
            compare(work, ours, "`pdist` and `argsort`", problem.python("floor"), "")
        if not whole:
            peer = "`mannwhitneyu`" if n > 200 else "fpc"
            theirs = problem.python("mann_whitney") if n > 200 else problem.r("fpc")
            np.testing.assert_allclose(ours.answer, theirs.answer, atol=1e-9)
            compare(work, ours, peer, theirs, "equal to 1e-9")


def consensus(folder):
    header("Work", "kvote", "Against", "Theirs", "Ratio", "Answers")
    for name, title, n in (
        ("nmf", "NMF", 200),
        ("pam", "PAM", 500),
        ("hc", "hierarchical", 1000),
        ("km", "k-means", 200),
    ):
        values, labels = planted(n, 2000, 4)
        problem = Problem(folder, values, labels)
        ours, theirs = problem.python(f"consensus_{name}"), problem.r(f"consensus_{name}")
        errors = [np.abs(it.answer - (labels[:, None] == labels)).mean() for it in (ours, theirs)]
        agreement = "mean error at the true k: {:.4f} and {:.4f}".format(*errors)
        peer = "NMF" if name == "nmf" else "ConsensusClusterPlus"
        compare(f"Consensus, {title}, {n:,}", ours, peer, theirs, agreement)
    ours, gap = problem.python("discover"), problem.r("gap")
    both = Result(theirs.seconds + gap.seconds, max(theirs.megabytes, gap.megabytes), gap.answer)
    agreement = f"k = {ours.answer:.0f} and {gap.answer:.0f}; 4 planted"
    compare("`kvote.discover`, 200", ours, "the same and `clusGap`", both, agreement)


def random_sets(genes, count=200, size=100):
    rng = np.random.default_rng(0)
    return np.array([rng.choice(genes, size, replace=False) for _ in range(count)])


def programs(folder):
    header("Work", "kvote", "Against", "Theirs", "Ratio", "Answers")
    problem = Problem(folder, with_programs(300, 15_000)[0], random_sets(15_000))
    ours, theirs = problem.python("gene_sets"), problem.r("gene_sets")
    np.testing.assert_allclose(ours.answer, theirs.answer, atol=1e-6)
    compare("200 gene sets, 300 x 15,000", ours, "GSVA", theirs, "equal to 1e-6")
    values, scores = with_programs(300, 5000)
    problem = Problem(folder, values, [0])
    ours, theirs = problem.python("programs"), problem.r("programs")
    worst = [
        np.abs(np.corrcoef(scores.T, it.answer.T)[:5, 5:]).max(axis=1).min()
        for it in (ours, theirs)
    ]
    agreement = "five planted, the worst found at r = {:.3f} and {:.3f}".format(*worst)
    compare("Programs, 300 x 5,000", ours, "WGCNA", theirs, agreement)


STUDY = """
import sys, time, kvote
data, times = kvote.read_dataset(sys.argv[1]), []
def timed(function, *arguments, **settings):
    start, result = time.perf_counter(), function(*arguments, **settings)
    times.append(time.perf_counter() - start)
    return result
found = timed(kvote.discover, data, gene_sets=sys.argv[2])
timed(kvote.describe, data, found.partitions[2], gene_sets=sys.argv[2])
timed(kvote.score_sets, data, sys.argv[2])
timed(kvote.project, found.model, data)
found.partitions[2].rename("given").to_csv(sys.argv[3], sep="\\t")
open(sys.argv[4], "w").write(" ".join(map(str, times)))
"""


def study(folder):
    """Programs, gene sets and outside labels, through Python and the command line."""
    header("Work, on 15,000 genes", "Samples", "Python, s", "Command line, s")
    matrix, sets, sheet, times = (folder / name for name in ("a.tsv", "s.gmt", "b.tsv", "times"))
    rows = ([f"set{i}", "", *(f"g{j}" for j in it)] for i, it in enumerate(random_sets(15_000)))
    sets.write_text("\n".join(map("\t".join, rows)))
    for n in (300, 3000):
        write_tsv(matrix, with_programs(n, 15_000)[0])
        measure([sys.executable, "-c", STUDY, matrix, sets, sheet, times], {})
        run = ["run", matrix, "--gene-sets", sets, "--cores", CORES, "--out"]
        commands = {
            "`discover` with 200 gene sets": [*run, folder / f"a{n}"],
            "`describe`": [*run, folder / f"b{n}", "--samples", sheet, "--labels", "given"],
            "`score_sets`": ["score-sets", matrix, sets],
            "`project`": [
                "project",
                folder / f"a{n}/results/datasets/a/discover/model.json",
                matrix,
            ],
        }
        for (work, command), seconds in zip(
            commands.items(), times.read_text().split(), strict=True
        ):
            cost = measure([sys.executable, "-m", "kvote", *command], {})
            row(work, f"{n:,}", f"{float(seconds):.2f}", f"{cost.seconds:.1f}")


def reading(folder):
    header("Reading 1,000 x 20,000", "Seconds", "MB beyond the imports")
    write_tsv(folder / "read.tsv", planted(1000, 20000, 4)[0])
    imports = "import sys, pandas, kvote.read.load"
    base = measure([sys.executable, "-c", imports])
    for call in ("kvote.read_dataset(sys.argv[1])", "pandas.read_csv(sys.argv[1], sep='\\t')"):
        found = measure([sys.executable, "-c", f"{imports}; {call}", folder / "read.tsv"])
        cost = f"{found.seconds - base.seconds:.2f}", f"{found.megabytes - base.megabytes:.0f}"
        row(f"`{call.partition('(')[0]}`", *cost)


@functools.cache
def one_import():
    command = [sys.executable, "-c", "import sklearn.cluster"]
    return statistics.median(measure(command, {}).seconds for _ in range(7))


def show(work, cost, *more):
    row(
        work,
        f"{cost.seconds:.1f}",
        f"{cost.seconds / one_import():.1f}",
        f"{cost.megabytes / 1000:.1f}",
        *more,
    )


def run_cohort(folder, n, genes, k):
    """`kvote run` from a TSV to the report: its cost, and what it found."""
    values, labels = planted(n, genes, k)
    write_tsv(folder / "cohort.tsv", values)
    del values
    out = folder / f"cohort{n}"
    command = [sys.executable, "-m", "kvote", "run", folder / "cohort.tsv", "--out", out]
    cost = measure([*command, "--cores", CORES], {})
    clusters = pd.read_csv(out / "results/datasets/cohort/discover/assignments.tsv", sep="\t")[
        "cluster"
    ]
    shutil.rmtree(out)
    found = f"{clusters.max()} of {k} groups, ARI {adjusted_rand_score(clusters, labels):.3f}"
    show(f"`kvote run`, {n:,} x {genes:,}", cost, f"{cost.silence:.0f}", found)


def workflow(folder):
    header("Work", "Seconds", f"Imports of {one_import():.2f} s", "GB")
    snakemake = [sys.executable, "-m", "snakemake", "-s", PROJECT / "Snakefile", "-c", CORES, "-d"]
    show("`snakemake papers`, cold", measure([*snakemake, folder / "papers", "papers"], {}))
    show("`snakemake`, cold", measure([*snakemake, folder / "all"], {}))
    show("`snakemake`, nothing to do", measure([*snakemake, folder / "all"], {}))
    kvote, matrix = [sys.executable, "-m", "kvote"], PROJECT / "data/colon/expression.tsv.gz"
    show("`kvote inspect`, 62 x 2,000", measure([*kvote, "inspect", matrix], {}))
    model = folder / "all/results/datasets/colon/discover/model.json"
    for command in ("classify", "validate"):
        show(f"`kvote {command}`, 62 x 2,000", measure([*kvote, command, model, matrix], {}))


def scale(folder):
    header(
        "Work", "Seconds", f"Imports of {one_import():.2f} s", "GB", "Longest silence, s", "Found"
    )
    for shape in ((200, 20_000, 4), (1000, 20_000, 8), (10_000, 20_000, 30), (500, 450_000, 4)):
        run_cohort(folder, *shape)


RARE_GROUP = """
import sys, numpy as np, pandas as pd, kvote
from sklearn.metrics import adjusted_rand_score
n, rng = int(sys.argv[1]), np.random.default_rng(0)
labels = np.r_[rng.integers(5, size=n - 300), [5] * 300]
centres = rng.normal(8, 1.5, 3000) + 2 * (rng.random((6, 3000)) < 0.03)
values = rng.standard_normal((n, 3000))
for row, label in zip(values, labels):
    row += centres[label]
found = kvote.discover(pd.DataFrame(values, copy=False))
smallest, agreement = min(found.summary["sizes"]), adjusted_rand_score(labels, found.labels)
said = f"{found.k} of 6 groups, the smallest of {smallest}, ARI {agreement:.3f}"
open(sys.argv[2], "w").write(said)
"""


def cohorts(folder):
    header("Work", "Seconds", f"Imports of {one_import():.2f} s", "GB", "Found")
    for n in (3000, 30_000, 100_000):
        cost = measure([sys.executable, "-c", RARE_GROUP, n, folder / "found"], {})
        show(f"`kvote.discover`, {n:,} x 3,000", cost, (folder / "found").read_text())


PARTS = {
    part.__name__: part
    for part in (indices, consensus, programs, reading, workflow, scale, study, cohorts)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    for part in [PARTS[name] for name in parser.parse_args().parts or PARTS]:
        with tempfile.TemporaryDirectory() as scratch:
            part(Path(scratch))

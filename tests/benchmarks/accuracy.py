"""Score `discover` on labelled datasets, and print the tables of docs/accuracy.md.

Each FOLDER has a folder for each dataset, holding expression.tsv.gz and samples.tsv (with `class`).
Optional beside them: index.tsv (name, study) and peers.tsv (name, method, k, ari).
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from measure import header, row
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

import kvote

RIVALS = {
    "`vote: margin`": {"vote": "margin"},
    "K-means by silhouette, on kvote's matrix": {
        "algorithms": ["kmeans"],
        "indices": ["silhouette"],
        "kmeans_components": "all",
    },
}
SCORES = ("Exact k", "Mean error of k", "Headline ARI", "Best level", "As given")


class Problem(NamedTuple):
    name: str
    folder: str
    study: str
    data: kvote.Dataset
    classes: pd.Series


def read_problems(folder):
    index, studies = folder / "index.tsv", {}
    if index.exists():
        studies = pd.read_csv(index, sep="\t", index_col="name")["study"]
    for sheet in sorted(folder.glob("*/samples.tsv")):
        data = kvote.read_dataset(next(sheet.parent.glob("expression*")), sheet)
        name = sheet.parent.name
        yield Problem(
            name, folder.name, studies.get(name, name), data, data.column("class").dropna()
        )


def evaluate(problems, seeds, settings):
    """One row for each problem and seed."""
    return pd.DataFrame(judge(it, seed, settings) for it in problems for seed in range(seeds))


def judge(problem, seed, settings):
    classes, start = problem.classes, time.process_time()
    found = kvote.discover(problem.data, seed, **settings)
    seconds = time.process_time() - start
    levels = {k: adjusted_rand_score(it[classes.index], classes) for k, it in found.levels.items()}
    return {
        **{key: getattr(problem, key) for key in ("name", "folder", "study")},
        "true k": classes.nunique(),
        "k": found.best_k,
        "verdict": found.verdict,
        "levels": ", ".join(map(str, levels)),
        "ari": levels[found.best_k],
        "best": max(levels.values()),
        "given": adjusted_rand_score(found.labels[classes.index], classes),
        "seconds": seconds,
        "samples": misplaced(found, classes) if found.k > 1 else None,
    }


def misplaced(found, classes):
    """Wrong means outside the best one-to-one matching of clusters to classes."""
    table = pd.crosstab(found.labels, classes)
    rows, columns = linear_sum_assignment(table, maximize=True)
    meaning = dict(zip(table.index[rows], table.columns[columns], strict=True))
    wrong = found.labels[classes.index].map(meaning) != classes
    return pd.DataFrame({"confidence": found.confidence[classes.index], "wrong": wrong})


def by_dataset(results):
    error = (results["k"] - results["true k"]).abs()
    table = results.assign(exact=error == 0, error=error).groupby(["folder", "study", "name"])
    return table[["exact", "error", *results.columns.intersection(["ari", "best", "given"])]].mean()


def cells(scores):
    aris = (f"{it:.3f}" for it in scores.drop(columns=["exact", "error"]).mean())
    return f"{scores['exact'].sum():.3g} of {len(scores)}", f"{scores['error'].mean():.2f}", *aris


def show(method, results):
    scores = by_dataset(results)
    for folder, some in [("all", scores), *scores.groupby("folder")]:
        row(method, folder, *cells(some))


def interval(differences):
    """The mean, and its 95% interval when whole studies are resampled."""
    totals = differences.groupby("study").agg(["sum", "size"]).to_numpy()
    draws = totals[np.random.default_rng(0).integers(len(totals), size=(10_000, len(totals)))]
    low, high = np.quantile(draws[..., 0].sum(1) / draws[..., 1].sum(1), [0.025, 0.975])
    return f"{differences.mean():+.3f} ({low:+.3f} to {high:+.3f})"


def show_peers(peers, results):
    header("Peer", *SCORES[:2], "ARI", "Our headline's ARI minus theirs")
    facts = results.groupby("name")[["folder", "study", "true k"]].first()
    for method, theirs in peers.join(facts, on="name", how="inner").groupby("method"):
        scores = by_dataset(theirs)
        row(method, *cells(scores), interval((by_dataset(results) - scores)["ari"].dropna()))


def show_trust(results):
    samples = pd.concat(results["samples"].dropna().tolist())
    bands = pd.cut(samples["confidence"], [0, 0.25, 0.5, 0.75, 1], include_lowest=True)
    header("Confidence", "Share of samples", "Wrong")
    for band, wrong in samples.groupby(bands, observed=True)["wrong"]:
        row(f"to {band.right}", f"{len(wrong) / len(samples):.0%}", f"{wrong.mean():.0%}")

    header("Dataset", "True k", "Headline k", "Levels", "Verdict", "Headline ARI", "Best level")
    for (_, name), runs in results.groupby(["folder", "name"]):
        seen = runs[["true k", "k", "levels", "verdict"]].astype(str)
        aris = (f"{runs[it].mean():.2f}" for it in ("ari", "best"))
        row(name, *(" or ".join(seen[it].unique()) for it in seen), *aris)
    is_stable = (results.groupby("name")[["k", "verdict"]].nunique() == 1).all(axis=1)
    print(f"\nThe same k and verdict with every seed: {is_stable.sum()} of {len(is_stable)}.")
    print(f"Median CPU time: {results['seconds'].median():.2f} s.")


def show_stability(problems, repeats=3):
    """The headline of nine tenths of the samples, against that of all."""
    rng, rows = np.random.default_rng(0), []
    for problem in problems:
        whole, data = kvote.discover(problem.data, null_replicates=0), problem.data
        for _ in range(repeats):
            kept = rng.permutation(len(data.samples)) >= len(data.samples) / 10
            part = replace(data, expression=data.expression[kept], samples=data.samples[kept])
            labels = kvote.discover(part, null_replicates=0).labels
            agreement = adjusted_rand_score(labels, whole.labels[labels.index])
            same_k = labels.max() == whole.k
            rows.append(
                (problem.folder, whole.certainty, whole.k_support[whole.k], agreement, same_k)
            )
    table = pd.DataFrame(rows, columns=["folder", "certainty", "support", "ari", "same k"])
    header("Sets", "Runs", "Certainty", "ARI with all samples", "Support of k", "Same k")
    bands = pd.cut(table["certainty"], [0, 0.7, 0.85, 1])
    for name, runs in [*table.groupby("folder"), *table.groupby(bands, observed=True)]:
        means = runs[["certainty", "ari", "support", "same k"]].mean()
        row(name, len(runs), *(f"{mean:.2f}" for mean in means))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument(
        "--stability", action="store_true", help="drop a tenth of the samples instead"
    )
    arguments = parser.parse_args()
    problems = [it for folder in arguments.folders for it in read_problems(folder)]
    if not problems:
        parser.error("no FOLDER has a folder with a samples.tsv")
    if arguments.stability:
        return show_stability(problems)

    results = evaluate(problems, arguments.seeds, {})
    header("Method", "Sets", *SCORES)
    show("`discover`", results)
    for name, settings in RIVALS.items():
        show(name, evaluate(problems, 1, settings | {"null_replicates": 0}))
    files = [it for folder in arguments.folders for it in folder.glob("peers.tsv")]
    if files:
        show_peers(pd.concat(pd.read_csv(it, sep="\t") for it in files), results)
    return show_trust(results)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()

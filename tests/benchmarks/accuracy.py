"""Score `discover` on labelled datasets, and print the tables of docs/accuracy.md.

Each FOLDER has a folder for each dataset, holding expression.tsv.gz and samples.tsv (with `class`).
Optional beside them: index.tsv (name, study) and peers.tsv (name, method, k, ari).
"""

import argparse
import time
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from measure import header, row
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

import kvote

RIVALS = {
    "The vote alone": {},
    "K-means by silhouette, on kvote's matrix": {
        "algorithms": ["kmeans"],
        "indices": ["silhouette"],
        "kmeans_components": "all",
    },
}
ALGORITHMS = ["spectral", "kmeans", "hierarchical-ward"]
EIGENGAPS = ["eigengap", "eigengap_quarter", "eigengap_sixteenth"]
# Settings, or constants of the library by their dotted names.
VARIANTS = {
    "the vote alone": {"null_replicates": 0},
    **{
        f"the vote weighs {weight}": {"kvote.choose.tree.VOTE_WEIGHT": weight}
        for weight in (1, 1.4)
    },
    "clarity is the silhouette alone": {"kvote.choose.separation.GAP_POWER": 0},
    "only the eigengaps vote": {"indices": EIGENGAPS},
    "only the silhouettes vote": {"indices": ["silhouette"]},
    **{
        f"`{name}` votes too": {"algorithms": [*ALGORITHMS, name]}
        for name in ("pam", "diana", "skmeans", "nmf")
    },
}
SCORES = ("Exact k", "Mean error of k", "Headline ARI", "Best level", "As given")
SUBSETS = 2  # drawn from each dataset of three or more classes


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


def class_subsets(problem, rng):
    """Smaller problems, each of some of a dataset's classes."""
    names = problem.classes.unique()
    sizes = rng.integers(2, len(names), SUBSETS) if len(names) > 2 else []
    for kept in sorted({tuple(sorted(rng.choice(names, size, replace=False))) for size in sizes}):
        classes = problem.classes[problem.classes.isin(kept)]
        if len(classes) >= 12:
            data = kvote.Dataset.from_frame(problem.data.expression.loc[classes.index])
            yield Problem(f"{problem.name} {kept}", "subsets", problem.study, data, classes)


def evaluate(problems, seeds, changes):
    """One row for each problem and seed."""
    settings = {key: value for key, value in changes.items() if "." not in key}
    with ExitStack() as stack:
        for constant in changes.keys() - settings.keys():
            stack.enter_context(patch(constant, changes[constant]))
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


def show_ablation(problems):
    """On one seed, with subsets of the classes as further problems."""
    rng = np.random.default_rng(0)
    problems = problems + [it for problem in problems for it in class_subsets(problem, rng)]

    def show_variant(name, scores):
        is_subset = scores.index.get_level_values("folder") == "subsets"
        both = cells(scores[~is_subset]), cells(scores[is_subset])
        row(name, *(cell for exact, _, ari, *_ in both for cell in (exact, ari)))

    header("Variant", "Exact k", "Headline ARI", "Subsets: exact k", "Subsets: ARI")
    pool = []
    for name, changes in {"`discover`": {}, **VARIANTS}.items():
        pool.append(by_dataset(evaluate(problems, 1, changes)))
        show_variant(name, pool[-1])
    studies = pool[0].index.get_level_values("study")
    held_out = [
        max(pool, key=lambda it: it["ari"][studies != study].mean())[studies == study]
        for study in studies.unique()
    ]
    show_variant("for each study, the variant that is best on the others", pd.concat(held_out))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--ablate", action="store_true", help="change one part at a time instead")
    arguments = parser.parse_args()
    problems = [it for folder in arguments.folders for it in read_problems(folder)]
    if not problems:
        parser.error("no FOLDER has a folder with a samples.tsv")
    if arguments.ablate:
        return show_ablation(problems)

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

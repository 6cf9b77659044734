"""Score `discover` on labelled datasets, and print the tables of docs/accuracy.md.

FOLDER has a folder for each dataset, holding expression.tsv.gz and samples.tsv (with `class`).
Optional beside them: index.tsv (name, study) and peers.tsv (name, method, k, ari).
"""

import argparse
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from measure import header, row
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

import kvote

PLAIN = {
    "offset": 1,
    "sample_scaling": "none",
    "outliers": False,
    "kmeans_components": "all",
    "vote": "rank",
    "clean_split": 0,
}
RIVALS = {
    "The 2006 vote": PLAIN
    | {
        "algorithms": ["kmeans", "hierarchical-complete", "som"],
        "indices": ["c_index", "goodman_kruskal"],
    },
    "K-means by silhouette": PLAIN | {"algorithms": ["kmeans"], "indices": ["silhouette"]},
}
EIGENGAPS = ["eigengap", "eigengap_quarter", "eigengap_sixteenth"]
# Settings, or constants of the library by their dotted names.
VARIANTS = {
    "log2(x + 1)": {"offset": 1},
    "samples not scaled": {"sample_scaling": "none"},
    "samples only centred": {"sample_scaling": "centre"},
    "one view": {"kvote.geometry.graph.GENE_SHARES": (1,)},
    "all components": {"kvote.geometry.graph.FEWEST_COMPONENTS": 500},
    "plain Euclidean neighbours": {"kvote.geometry.graph.RADIUS_POWER": 1},
    "one size of neighbourhood": {"kvote.geometry.graph.NEIGHBOURHOODS": (1,)},
    "overlap not squared": {"kvote.geometry.graph.OVERLAP_POWER": 1},
    "only the eigengaps vote": {"indices": EIGENGAPS},
    "only the silhouettes vote": {"indices": ["silhouette"]},
    "only spectral clustering": {"algorithms": ["spectral"]},
    "no bonus for a clean split": {"clean_split": 0},
    "votes by rank": {"vote": "rank"},
    "the central partition": {"final_partition": "central"},
    "PAC votes too": {"indices": [*EIGENGAPS, "silhouette", "pac"], "resamples": 20},
    "the gap statistic votes too": {
        "indices": [*EIGENGAPS, "silhouette", "gap"],
        "gap_references": 5,
    },
    "C-index and Goodman-Kruskal vote too": {
        "indices": [*EIGENGAPS, "silhouette", "c_index", "goodman_kruskal"]
    },
}


def evaluate(datasets, seeds, changes):
    """One row for each dataset and seed, from `best_k` and its partition."""
    settings = {key: value for key, value in changes.items() if "." not in key}
    rows = []
    with ExitStack() as stack:
        for constant in changes.keys() - settings.keys():
            stack.enter_context(patch(constant, changes[constant]))
        for name, dataset in datasets.items():
            classes = dataset.column("class").dropna()
            for seed in range(seeds):
                found = kvote.discover(dataset, seed, **settings)
                labels = found.partitions.loc[classes.index, found.best_k]
                rows.append(
                    {
                        "name": name,
                        "true k": classes.nunique(),
                        "k": found.best_k,
                        "ari": adjusted_rand_score(labels, classes),
                        "no evidence": found.k == 1,
                        "samples": misplaced(found, classes) if found.k > 1 else None,
                    }
                )
    return pd.DataFrame(rows)


def misplaced(found, classes):
    """Wrong means outside the best one-to-one matching of clusters to classes."""
    table = pd.crosstab(found.labels, classes)
    rows, columns = linear_sum_assignment(table, maximize=True)
    meaning = dict(zip(table.index[rows], table.columns[columns], strict=True))
    wrong = found.labels[classes.index].map(meaning) != classes
    return pd.DataFrame({"confidence": found.confidence[classes.index], "wrong": wrong})


def by_dataset(results):
    error = (results["k"] - results["true k"]).abs()
    table = results.assign(exact=error == 0, error=error)
    return table.groupby("name")[["exact", "error", "ari"]].mean()


def show(method, scores):
    exact, error, ari = scores["exact"].sum(), scores["error"].mean(), scores["ari"].mean()
    row(method, f"{exact:.3g}", f"{error:.2f}", f"{ari:.3f}")


def interval(differences, studies):
    """The mean, and its 95% interval when whole studies are resampled."""
    totals = differences.groupby(studies).agg(["sum", "size"]).to_numpy()
    draws = totals[np.random.default_rng(0).integers(len(totals), size=(10_000, len(totals)))]
    low, high = np.quantile(draws[..., 0].sum(1) / draws[..., 1].sum(1), [0.025, 0.975])
    return f"{differences.mean():+.3f} ({low:+.3f} to {high:+.3f})"


def show_peers(peers, results, studies):
    header(
        "Peer",
        "Exact k",
        "Mean error of k",
        "Mean ARI",
        "Our ARI minus theirs",
        "Our error minus theirs",
    )
    ours, truth = by_dataset(results), results.groupby("name")["true k"].first()
    for method, theirs in peers.join(truth, on="name", how="inner").groupby("method"):
        scores = by_dataset(theirs)
        gains = [interval((ours - scores)[key].dropna(), studies) for key in ("ari", "error")]
        means = f"{scores['error'].mean():.2f}", f"{scores['ari'].mean():.3f}"
        row(method, f"{scores['exact'].sum():.0f}", *means, *gains)


def show_trust(results):
    samples = pd.concat(results["samples"].dropna().tolist())
    bands = pd.cut(samples["confidence"], [0, 0.25, 0.5, 0.75, 1], include_lowest=True)
    header("Confidence", "Share of samples", "Wrong")
    for band, wrong in samples.groupby(bands, observed=True)["wrong"]:
        row(f"to {band.right}", f"{len(wrong) / len(samples):.0%}", f"{wrong.mean():.0%}")
    header("Dataset", "True k", "Best k", "ARI", "Seeds with k = 1")
    for name, runs in results.groupby("name"):
        ks = ", ".join(map(str, runs["k"].unique()))
        row(
            name, runs["true k"].iloc[0], ks, f"{runs['ari'].mean():.2f}", runs["no evidence"].sum()
        )


def show_ablation(datasets, seeds, ours, studies):
    header("Variant", "Exact k", "Mean error of k", "Mean ARI")
    pool = [ours]
    for name, changes in VARIANTS.items():
        pool.append(by_dataset(evaluate(datasets, seeds, changes | {"null_replicates": 0})))
        show(name, pool[-1])
    held_out = [
        max(pool, key=lambda it: it["ari"][studies != study].mean())[studies == study]
        for study in studies.unique()
    ]
    show("for each study, the variant with the best ARI on the other studies", pd.concat(held_out))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--ablate", action="store_true", help="also change one part at a time")
    arguments = parser.parse_args()
    folder, seeds = arguments.folder, arguments.seeds
    datasets = {
        sheet.parent.name: kvote.read_dataset(next(sheet.parent.glob("expression*")), sheet)
        for sheet in sorted(folder.glob("*/samples.tsv"))
    }
    if not datasets:
        parser.error(f"{folder} has no folders with a samples.tsv")
    studies = pd.Series(list(datasets), list(datasets))
    if (folder / "index.tsv").exists():
        studies.update(pd.read_csv(folder / "index.tsv", sep="\t", index_col="name")["study"])

    results = evaluate(datasets, seeds, {})
    header(f"Method, on {len(datasets)} datasets", "Exact k", "Mean error of k", "Mean ARI")
    show("`discover`", by_dataset(results))
    for name, settings in RIVALS.items():
        show(name, by_dataset(evaluate(datasets, seeds, settings | {"null_replicates": 0})))
    if (folder / "peers.tsv").exists():
        show_peers(pd.read_csv(folder / "peers.tsv", sep="\t"), results, studies)
    show_trust(results)
    if arguments.ablate:
        show_ablation(datasets, seeds, by_dataset(results), studies)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()

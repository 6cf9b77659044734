"""Score `discover` on cohorts with several layers, and print the table of docs/layers.md.

FOLDER has index.tsv (name, layers) and peers.tsv (name, method, ari, permutation_p). Each cohort's
folder has LAYER.tsv.gz and samples.tsv, with any `class`, `time` and `event`.
"""

import argparse
import io
import time
from contextlib import redirect_stdout
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
from measure import header, row
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

import kvote
from kvote.explain.survival import permutation_p_value

PEERS = {"snf": "SNF", "nemo": "NEMO", "kmeans_concat": "k-means", "mofa": "MOFA"}


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def judge(layers, sheet):
    found, seconds = timed(kvote.discover, layers)
    classes, scores = sheet.get("class", pd.Series()).dropna(), {"seconds": seconds}
    if classes.nunique() > 1:
        aris = found.levels.loc[classes.index].apply(adjusted_rand_score, args=(classes,))
        scores |= {"ari": aris[found.best_k], "best": aris.max()}
    if "time" in sheet:
        rows = sheet[["time", "event"]].assign(cluster=found.partitions[found.best_k]).dropna()
        scores["p"] = permutation_p_value(rows) if len(rows) else np.nan
    return scores


def mofa(layers):
    """Ten factors, as in peers.tsv."""
    from mofapy2.run.entry_point import entry_point

    model = entry_point()
    model.set_data_options(scale_views=True)
    model.set_data_matrix(
        [[values.to_numpy()] for values in layers.values()], likelihoods=["gaussian"] * len(layers)
    )
    model.set_model_options(factors=10)
    model.set_train_options(seed=0, quiet=True)
    model.build()
    model.run()


def main(folder, against_mofa):
    results = {}
    for name, names in pd.read_csv(folder / "index.tsv", sep="\t")[["name", "layers"]].to_numpy():
        files = {layer: folder / name / f"{layer}.tsv.gz" for layer in names.split(",")}
        layers = {layer: kvote.read_dataset(file).expression for layer, file in files.items()}
        shared = reduce(pd.Index.intersection, (values.index for values in layers.values()))
        layers = {layer: values.loc[shared] for layer, values in layers.items()}
        sheet = (
            pd.read_csv(folder / name / "samples.tsv", sep="\t", index_col=0)
            .rename(str)
            .loc[shared]
        )
        alone = judge(next(iter(layers.values())), sheet)
        results[name] = judge(layers, sheet) | {
            f"lead {key}": value for key, value in alone.items()
        }
        results[name]["cohort"] = f"{name}, {len(shared)} x {len(layers)}"
        if against_mofa:
            with redirect_stdout(io.StringIO()):
                results[name]["mofa seconds"] = timed(mofa, layers)[1]
    table, peers = pd.DataFrame(results).T, pd.read_csv(folder / "peers.tsv", sep="\t")
    peers = peers[peers["method"].isin(PEERS)].pivot(index="name", columns="method")
    aris = table[["ari", "best", "lead ari"]].join(peers["ari"][list(PEERS)]).astype(float)
    header(
        "Cohort, samples x layers",
        "kvote",
        "Best level",
        "Lead alone",
        *PEERS.values(),
        "Survival, p",
    )
    for name, scores in aris.iterrows():
        cells = [*(f"{ari:.2f}" for ari in scores), f"{table['p'][name]:.2g}"]
        row(table["cohort"][name], *(cell.replace("nan", "") for cell in cells))
    row("**mean**", *(f"{ari:.3f}" for ari in aris.mean()), "")
    p_values = table[["p", "lead p"]].join(peers["permutation_p"][list(PEERS)])
    print("\nSurvival differs at p < 0.05:", (p_values < 0.05).sum().to_dict())
    print(table.set_index("cohort").filter(like="seconds").astype(float).round(2).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--against-mofa", action="store_true", help="time mofapy2 as well")
    with threadpool_limits(1):
        main(**vars(parser.parse_args()))

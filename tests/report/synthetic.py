"""Saved runs with planted groups, for testing pages and figures without the workflow."""

from itertools import cycle, islice

import numpy as np
import pandas as pd
from kvote.report.saved import SavedRun
from scipy.cluster.hierarchy import fcluster, linkage

from kvote.arrays import Matrix
from kvote.explain.explanation import explain
from kvote.files import write_json
from kvote.geometry.space import Geometry
from kvote.report.gallery import save_figures
from kvote.report.page import write_report
from kvote.report.workbook import write_workbook
from kvote.tables import write_table

TRICKY = [
    "<b>x</b>",
    "$v_$",
    "=1+1",
    "Müller",
    "患者",
    "1-Mar",
    "001",
    "NA",
    "</script>",
    "_" + "long" * 20,
]
COLUMNS = {"class": "<B>type</B>", "survival": {"time": "$t_$", "event": "status"}}
ABOUT = {"title": "<b>title</b>", "caveat": "Only <i>an</i> example."}
ALGORITHMS, INDICES = ["kmeans", "hierarchical-ward", "spectral"], ["c_index", "silhouette", "dunn"]


def names(prefix, count):
    return np.array([*TRICKY, *(f"{prefix}{i}" for i in range(count))][:count])


def by_size(labels):
    order = pd.Series(labels).value_counts().index
    return order.get_indexer(labels) + 1


def save_run(folder, n=30, groups=3, k=3, largest_k=5, genes=80, columns=COLUMNS):
    """Write a run on `n` samples and one outlier. Return the planted groups and the values."""
    random = np.random.default_rng(0)
    planted = by_size((np.linspace(0, 1, n, endpoint=False) ** 1.3 * groups).astype(int))
    values = random.normal(size=(n, genes))
    values += 3 * (np.arange(genes) % (groups + 1) == planted[:, None])
    ids, ks = names("s", n), range(2, largest_k + 1)
    geometry = Geometry({"values": values[:, :500]})
    tree = linkage(geometry.distances, "ward")
    splits = {each: by_size(fcluster(tree, each, "maxclust")) for each in ks}

    assignments = pd.DataFrame({"sample": ids, "cluster": splits.get(k, 1), "outlier": False})
    assignments["confidence"] = random.uniform(0.7, 1, n)
    assignments = assignments.assign(**{f"k{each}": labels for each, labels in splits.items()})
    outlier = assignments[:1].assign(sample="failed array", outlier=True, confidence=0.0)
    assignments = pd.concat([outlier, assignments[::-1]], ignore_index=True)
    sheet = {
        "sample": ids,
        "<b>type</b>": names("class ", groups)[planted - 1],
        "=batch": list(islice(cycle("12"), n)),
        "age": (random.normal(50, 8, n) + 4 * planted).round().astype(str),
        "$t_$": random.exponential(10 * planted).round(1).astype(str),
        "status": random.choice(["dead", "alive"], n),
    }
    cells = pd.MultiIndex.from_product([ALGORITHMS, ks], names=["algorithm", "k"]).to_frame(False)
    scores = cells.merge(pd.DataFrame({"index": INDICES}), how="cross")
    scores["value"] = random.normal(1 / (1 + abs(scores["k"] - groups)), 0.05)
    votes = scores.assign(vote=scores.groupby(["algorithm", "index"])["value"].rank())
    partitions = [
        pd.DataFrame({"sample": ids, "algorithm": algorithm, "k": each, "cluster": splits[each]})
        for algorithm, each in cells.to_numpy()
    ]
    tables = {
        "assignments": assignments,
        "samples": pd.DataFrame(sheet),
        "quality": pd.DataFrame({"sample": ids, "depth": np.nan, "outlier": False}),
        "partitions": pd.concat(partitions),
        "cells": cells.assign(status="ok", note=""),
        "indices": scores.assign(note=""),
        "votes": votes,
        "null": pd.DataFrame(
            {"null": "gaussian", "replicate": range(50), "statistic": [5, *random.normal(size=49)]}
        ),
        "classified": pd.DataFrame(
            {"sample": ["<i>new</i>", "odd"], "cluster": [1, "unassigned"], "confidence": [0.9, 0]}
        ).assign(note=["", "unlike any cluster"]),
        **_consensus(ids, splits, random),
    }
    for name, table in tables.items():
        write_table(folder / f"{name}.tsv", table)
    _save_descriptions(folder, ids, genes, k, groups, votes.groupby("k")["vote"].mean().to_dict())
    gene_ids = names("g", genes)
    explain(
        cleaned=Matrix(values, ids, gene_ids, np.full(genes, ""), gene_ids),
        geometry=geometry,
        **{name: tables[name] for name in ("partitions", "assignments", "samples", "quality")},
        columns=columns,
        supervised=False,
    ).save(folder)
    return pd.Series(planted, ids), values


def _consensus(ids, splits, random):
    rows = np.unique(np.linspace(0, len(ids) - 1, 200).astype(int))
    matrices, curves, grid = [], [], np.linspace(0, 1, 51)
    for k, labels in splits.items():
        doubt = random.uniform(0, 0.3, (len(rows), len(rows))).round(2)
        matrix = abs((labels[rows, None] == labels[rows]) - np.minimum(doubt, doubt.T))
        heads = pd.DataFrame({"k": k, "sample": ids[rows]})
        matrices.append(heads.join(pd.DataFrame(matrix, columns=range(1, len(rows) + 1))))
        share = [(matrix <= value).mean() for value in grid]
        curves.append(pd.DataFrame({"k": k, "consensus": grid, "share": share}))
    return {"consensus": pd.concat(matrices), "consensus_cdf": pd.concat(curves)}


def _save_descriptions(folder, ids, genes, k, groups, mean_votes):
    shape = {"n_samples": len(ids), "n_genes": genes}
    examples = {"example_samples": TRICKY, "example_genes": TRICKY}
    write_json(folder.parent / "input.json", shape | examples | {"notes": ["Read <b>x</b>."]})
    write_json(folder / "preparation.json", shape | {"steps": ["Logged."], "warnings": []})
    summary = {
        "k": k,
        "best_k": groups,
        "forced": False,
        "p_value": 0.02 if k > 1 else 0.6,
        "runner_up": 2,
        "also_supported": [],
        "mean_votes": mean_votes,
        "outliers": ["failed array"],
        "answer": f"The answer is k = {k}.",
        "warnings": ["Mind <b>x</b>."],
        "notes": [],
        "method": ["The highest mean vote chose k."],
        "settings": {"seed": 0, "genes": {"file": str(folder / "genes.txt")}},
        "versions": {"kvote": "0.0", "numpy": np.__version__},
    }
    write_json(folder / "summary.json", summary)


def load_run(folder, **about):
    files = [folder.parent / "input.json", *folder.glob("*.json"), *folder.glob("*.tsv")]
    return SavedRun(folder.parent.name, folder.name, files, about)


def save_report(folder, **about):
    run = load_run(folder, **about)
    write_report(folder / "report.html", run, save_figures(run, folder / "figures"))
    write_workbook(folder / "results.xlsx", run)
    return run

"""Raza's Tables 1 and 2 and Figure 1."""

from collections.abc import Sequence
from string import ascii_lowercase

import pandas as pd
from matplotlib.figure import Figure

from kvote.cluster.registry import ALGORITHMS
from kvote.explain.agreement import partition_agreement
from kvote.explain.tree import tree_method, tree_table
from kvote.geometry.store import load_geometry
from kvote.papers.checks import Claim
from kvote.papers.notation import percentages
from kvote.papers.runs import Run
from kvote.papers.shelf import Shelf
from kvote.report.figures.dendrogram import draw_dendrogram
from kvote.report.style import new_figure

K = 2


def rebuild(shelf: Shelf, runs: Sequence[Run], claims: Sequence[Claim]) -> None:
    plain = [run for run in runs if run.protocol == runs[0].protocol]
    shelf.table(
        "table1",
        "Table 1. The datasets before and after normalisation",
        "Over all values, before and after (x - median) / IQR for each gene. The published values "
        "have not survived.",
        pd.DataFrame(map(_describe, plain)),
    )
    shelf.table(
        "table2",
        "Table 2. Percentage of samples in each of two clusters",
        "Without and with the t-test. ARI is the adjusted Rand index against the known classes; it "
        "is circular, and so no evidence, where those classes chose the genes. The paper describes "
        "DBSCAN, but its density column matches Weka's density-based method. Its ovarian row "
        "repeats its colon row, probably by mistake.",
        pd.DataFrame(map(_sizes, runs)),
        _published(claims),
    )
    shelf.figure(
        "figure1",
        "Figure 1. Hierarchical clustering, cut at two clusters",
        "Single linkage, without the t-test. The strips show the cut and the known classes.",
        _dendrograms(plain),
    )


def _describe(run: Run) -> dict[str, object]:
    facts = run.preparation
    row = {"Dataset": run.label, "Samples": facts["n_samples"], "Attributes": facts["n_genes"]}
    return row | {
        f"{title} {when}": f"{facts[f'{key}_{when}']:.4f}"
        for key, title in (("sd", "Deviation"), ("mean", "Mean"))
        for when in ("before", "after")
    }


def _sizes(run: Run) -> dict[str, object]:
    circular = run.preparation["supervised"]
    agreement = partition_agreement(run.partitions, run.classes, circular)
    ari = agreement.set_index(["algorithm", "k"])["ari"]
    sizes, scores = {}, {}
    for name in run.summary["settings"]["algorithms"]:
        title, labels = ALGORITHMS[name].title, run.outcome.labels.get((name, K))
        sizes[title] = "none" if labels is None else percentages(labels)
        scores[f"ARI {title}"] = "none" if labels is None else f"{ari[name, K]:.3f}"
    about = {"Dataset": run.label, "Protocol": run.protocol, "Genes": run.preparation["n_genes"]}
    return about | sizes | scores | {"ARI is": "circular" if circular else "independent"}


def _published(claims: Sequence[Claim]) -> pd.DataFrame:
    rows: dict[str, dict[str, str]] = {}
    for claim in claims:
        if claim["check"] == "shares":
            row = rows.setdefault(claim["datasets"], {"Dataset": claim["datasets"]})
            row[ALGORITHMS[claim["algorithm"]].title] = claim["published"]
    return pd.DataFrame(rows.values(), columns=None if rows else ["Dataset"]).fillna("-")


def _dendrograms(runs: Sequence[Run]) -> Figure:
    figure = new_figure(1.75 * len(runs))
    for place, run in enumerate(runs):
        axes = figure.add_subplot(len(runs), 1, place + 1)
        distances = load_geometry(run.folder / "work" / "geometry.npz").distances
        method = tree_method(run.summary["settings"]["algorithms"])
        tree = tree_table(distances, run.classes.index, method)
        labels = run.outcome.labels.get((f"hierarchical-{method}", K))
        clusters = None if labels is None else pd.Series(labels, run.classes.index)
        draw_dendrogram(axes, tree, clusters, run.classes, cut=K)
        axes.set_title(f"({ascii_lowercase[place % 26]}) {run.label}, {len(run.classes)} samples")
    return figure

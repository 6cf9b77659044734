"""Raza's Tables 1 and 2 and Figure 1."""

from collections.abc import Sequence
from string import ascii_lowercase

import pandas as pd

from kvote.cluster.grid import ALGORITHMS
from kvote.explain.names import COLOURS
from kvote.papers.checks import Claim, percentages
from kvote.papers.runs import PaperOutputs, PaperRun
from kvote.report.figures.strips import (
    annotation_tracks,
    choose_palettes,
    cluster_track,
    draw_dendrogram,
)
from kvote.report.levels import Partition
from kvote.report.style import EDGE, Drawing
from kvote.words import joined

TITLE = "Raza 2014: Clustering analysis of cancerous microarray data"
TERMS = (
    "The protocol raza2014 clusters all the genes, and raza2014_ttest only those that pass the "
    "paper's t-test. EM is a Gaussian mixture, fitted by expectation maximisation. 71/29 is the "
    "percentage of samples in each of two clusters."
)
K = 2


def summarise(runs: Sequence[PaperRun], verdicts: pd.DataFrame) -> list[str]:
    """Whether the cluster sizes reproduce, without the t-test and with it."""
    sentences = []
    sizes = verdicts[(verdicts["check"] == "shares") & (verdicts["verdict"] != "not comparable")]
    for name, rows in sizes.groupby("datasets"):
        plain, tested = ((rows[key] == "reproduced").sum() for key in ("verdict", "other_verdict"))
        only = "The paper's figures reproduce only without the t-test that it describes. "
        sentences.append(
            f"{only * bool(plain == len(rows) > tested)}For {name}, the published cluster sizes "
            f"come back for {plain} of {len(rows)} algorithms without the t-test, and for {tested} "
            "with it."
        )
    if stand_ins := list(dict.fromkeys(run.name for run in runs if run.stand_in)):
        sentences.append(
            f"For {joined(stand_ins)}, another study's data stands in for Raza's, so those "
            "results cannot be compared."
        )
    return sentences


def rebuild(outputs: PaperOutputs, runs: Sequence[PaperRun], claims: Sequence[Claim]) -> None:
    plain = [run for run in runs if run.protocol == runs[0].protocol]
    outputs.table(
        "table1",
        "Table 1. The datasets before and after normalisation",
        "Over all values, before and after (x - median) / IQR for each gene. The published values "
        "have not survived.",
        pd.DataFrame(map(_describe, plain)),
    )
    outputs.table(
        "table2",
        "Table 2. Percentage of samples in each of two clusters",
        "Without and with the t-test. ARI is the adjusted Rand index against the known classes; it "
        "is circular, and so no evidence, where those classes chose the genes. The paper describes "
        "DBSCAN, but its density column matches Weka's density-based method. Its ovarian row "
        "repeats its colon row, probably by mistake.",
        pd.DataFrame(map(_sizes, runs)),
        _published(claims),
    )
    outputs.figure(
        "figure1",
        "Figure 1. Hierarchical clustering, cut at two clusters",
        "Single linkage, without the t-test. The strips show the cut and the known classes.",
        _dendrograms(plain),
    )


def _describe(run: PaperRun) -> dict[str, object]:
    facts = run.results.preparation
    row = {"Dataset": run.label, "Samples": facts["n_samples"], "Attributes": facts["n_genes"]}
    return row | {
        f"{title} {when}": f"{facts[f'{key}_{when}']:.4f}"
        for key, title in (("sd", "Deviation"), ("mean", "Mean"))
        for when in ("before", "after")
    }


def _sizes(run: PaperRun) -> dict[str, object]:
    circular = run.results.circular
    ari = run.results.agreement.set_index(["algorithm", "k"])["ari"]
    sizes, scores = {}, {}
    for name in run.settings.algorithms:
        title, labels = ALGORITHMS[name].title, run.outcome.labels.get((name, K))
        sizes[title] = "none" if labels is None else percentages(labels)
        scores[f"ARI {title}"] = "none" if labels is None else f"{ari[name, K]:.3f}"
    about = {
        "Dataset": run.label,
        "Protocol": run.protocol,
        "Genes": run.results.preparation["n_genes"],
    }
    return about | sizes | scores | {"ARI is": "circular" if circular else "independent"}


def _published(claims: Sequence[Claim]) -> pd.DataFrame:
    rows: dict[str, dict[str, str]] = {}
    for claim in claims:
        if claim["check"] == "shares":
            row = rows.setdefault(claim["datasets"], {"Dataset": claim["datasets"]})
            row[ALGORITHMS[claim["algorithm"]].title] = claim["published"]
    return pd.DataFrame(rows.values(), columns=None if rows else ["Dataset"]).fillna("-")


def _dendrograms(runs: Sequence[PaperRun]) -> Drawing:
    figure = Drawing()
    for place, run in enumerate(runs):
        tree, method = run.results.dendrogram, run.results.linkage
        labels = run.outcome.labels.get((f"hierarchical-{method}", K))
        colours, cut = dict(enumerate(COLOURS[:K], 1)), None
        palettes = choose_palettes({"Class": run.classes}, colours.values())
        tracks = annotation_tracks(run.classes.to_frame("Class"), palettes)
        if labels is not None:
            cut = Partition(pd.Series(labels, run.classes.index), colours, {})
            tracks.insert(0, cluster_track(cut))
        title = f"({ascii_lowercase[place % 26]}) {run.label}, {len(run.classes)} samples"
        figure.write(EDGE, figure.extend(0.35) + 0.2, title, 8.5)
        draw_dendrogram(figure, tree, cut, tracks, height=1, cut=K)
    return figure

"""Which figures a run has, and from which tables."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from kvote.files import PathLike
from kvote.report.figures import consensus, votes
from kvote.report.figures.dendrogram import dendrogram
from kvote.report.figures.meaning import marker_heatmap, survival_plot
from kvote.report.figures.samples import components_plot, silhouette_plot, splits_plot
from kvote.report.headline import (
    caveats_of,
    clusters_of,
    followed_of,
    resampled,
    splits_of,
)
from kvote.report.style import CATEGORY_COLOURS, add_footnote, label_stand_in, save_figure
from kvote.results import Results, by_k

MOST_ANNOTATIONS = 3


def save_figures(run: Results, folder: PathLike) -> dict[str, Path]:
    """Save the figures that apply, as PNG and PDF, and return the PNG files by name."""
    saved = {}
    for name, figure in (*_evidence(run), *_clusters(run)):
        if run.summary["study"]["stand_in"]:
            label_stand_in(figure)
        save_figure(figure, Path(folder, name))
        saved[name] = Path(folder, f"{name}.png")
    return saved


def _evidence(run: Results) -> Iterator[tuple[str, Figure]]:
    k = run.k
    if run.indices["k"].nunique() > 1:
        yield "index_curves", votes.index_curves(run.indices, k)
    if run.votes["k"].nunique() > 1:
        yield "votes", votes.vote_heatmap(run.votes, k, run.summary["mean_votes"])
    if len(run.null) > 1:
        yield "null", votes.null_histogram(run.null)
    if pictures := consensus.consensus_pictures(resampled(run, "consensus"), splits_of(run)):
        yield "consensus", consensus.consensus_heatmaps(pictures, k)
    if len(resampled(run, "consensus_cdf")):
        yield "consensus_cdf", consensus.consensus_cdfs(resampled(run, "consensus_cdf"), k)
    if splits_of(run).shape[1] > 1:
        yield "splits", splits_plot(splits_of(run), clusters_of(run), k)


def _clusters(run: Results) -> Iterator[tuple[str, Figure]]:
    facts, clusters = run.explanation, clusters_of(run)
    yield "components", components_plot(run.components, clusters, facts["variance_shares"])
    coloured = clusters if run.k > 1 else None
    yield "dendrogram", dendrogram(run.dendrogram, coloured, run.classes, facts["linkage"])
    if run.k in (widths := by_k(run.silhouettes)):
        yield "silhouettes", silhouette_plot(widths[run.k], clusters)
    if len(expression := run.marker_expression):
        yield "markers", marker_heatmap(expression, clusters, _annotations(run))
    if test := facts["survival"]:
        time = facts["columns"]["time"]
        figure = survival_plot(run.survival, time, test["p_value"])
        for caveat in caveats_of(run):
            add_footnote(figure, caveat)
        yield "survival", figure


def _annotations(run: Results) -> pd.DataFrame:
    """The known classes and the categories that the clusters follow, if few colours tell them."""
    followed = followed_of(run).loc[followed_of(run)["kind"] == "category", "column"]
    names = dict.fromkeys([run.explanation["columns"].get("class"), *followed])
    columns = [run.sheet[name].dropna() for name in names if name in run.sheet]
    legible = [column for column in columns if 0 < column.nunique() <= len(CATEGORY_COLOURS)]
    return pd.DataFrame(
        {c.name: c for c in legible[:MOST_ANNOTATIONS]}, index=clusters_of(run).index
    )

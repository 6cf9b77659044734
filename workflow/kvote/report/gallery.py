"""Which figures a run has, and from which tables."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from kvote.explain.sheet import known_values
from kvote.explain.splits import by_k
from kvote.files import PathLike
from kvote.report.figures import consensus, votes
from kvote.report.figures.dendrogram import dendrogram
from kvote.report.figures.markers import marker_heatmap
from kvote.report.figures.samples import components_plot, silhouette_plot
from kvote.report.figures.splits import splits_plot
from kvote.report.figures.survival import survival_plot
from kvote.report.palette import CATEGORY_COLOURS
from kvote.report.saved import SavedRun
from kvote.report.style import add_footnote, label_stand_in, save_figure

MOST_ANNOTATIONS = 3


def save_figures(run: SavedRun, folder: PathLike) -> dict[str, Path]:
    """Save the figures that apply, as PNG and PDF, and return the PNG files by name."""
    saved = {}
    for name, figure in (*_evidence(run), *_clusters(run)):
        if run.stand_in:
            label_stand_in(figure)
        save_figure(figure, Path(folder, name))
        saved[name] = Path(folder, f"{name}.png")
    return saved


def _evidence(run: SavedRun) -> Iterator[tuple[str, Figure]]:
    k = run.k
    if run.table("indices")["k"].nunique() > 1:
        yield "index_curves", votes.index_curves(run.table("indices"), k)
    if run.table("votes")["k"].nunique() > 1:
        yield "votes", votes.vote_heatmap(run.table("votes"), k, run.summary["mean_votes"])
    if len(run.table("null")) > 1:
        yield "null", votes.null_histogram(run.table("null"))
    if pictures := consensus.consensus_pictures(run.table("consensus"), run.splits):
        yield "consensus", consensus.consensus_heatmaps(pictures, k)
    if len(run.table("consensus_cdf")):
        yield "consensus_cdf", consensus.consensus_cdfs(run.table("consensus_cdf"), k)
    if run.splits.shape[1] > 1:
        yield "splits", splits_plot(run.splits, run.clusters, k)


def _clusters(run: SavedRun) -> Iterator[tuple[str, Figure]]:
    facts, clusters = run.explanation, run.clusters
    yield "components", components_plot(run.table("components"), clusters, facts["variance_shares"])
    coloured = clusters if run.k > 1 else None
    yield "dendrogram", dendrogram(run.table("tree"), coloured, run.classes, facts["linkage"])
    if run.k in (widths := by_k(run.table("silhouettes"))):
        yield "silhouettes", silhouette_plot(widths[run.k], clusters)
    if len(expression := run.table("marker_expression")):
        yield "markers", marker_heatmap(expression, clusters, _annotations(run))
    if test := facts["survival"]:
        time = facts["columns"]["time"]
        figure = survival_plot(run.table("survival"), time, test["p_value"])
        for caveat in run.caveats:
            add_footnote(figure, caveat)
        yield "survival", figure


def _annotations(run: SavedRun) -> pd.DataFrame:
    """The known classes and the categories that the clusters follow, if few colours tell them."""
    followed = run.followed.loc[run.followed["kind"] == "category", "column"]
    names = dict.fromkeys([run.explanation["columns"].get("class"), *followed])
    columns = [known_values(run.sheet[name]) for name in names if name in run.sheet]
    legible = [column for column in columns if 0 < column.nunique() <= len(CATEGORY_COLOURS)]
    return pd.DataFrame({c.name: c for c in legible[:MOST_ANNOTATIONS]}, index=run.clusters.index)

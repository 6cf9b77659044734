"""What the clusters mean: the marker heatmap and Kaplan-Meier curves."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from kvote.report.figures.parts import bare, name_samples, paint_clusters, paint_strip, swatches
from kvote.report.html import p_statement
from kvote.report.style import category_colours, cluster_colour, new_figure, shorten

LIMIT = 2.5
STRIP_INCHES = 0.16
MOST_BANDS = 2
MOST_AT_RISK_ROWS = 10
DASHES = ("solid", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (8, 2)))


def marker_heatmap(expression: pd.DataFrame, clusters: pd.Series, sheet: pd.DataFrame) -> Figure:
    """Z-scores from marker_expression.tsv, under strips of `clusters` and `sheet`'s columns."""
    genes, samples = expression.drop_duplicates("row"), expression["sample"].unique()
    z = expression["z"].to_numpy(float).reshape(len(genes), len(samples))
    shown = clusters[samples]
    keys = {name: category_colours(sheet[name].dropna()) for name in sheet}
    legend_inches = 0.17 * sum(len(key) + 1.5 for key in keys.values())
    body = max(len(genes) * (0.115 if len(genes) <= 40 else 0.092), legend_inches - 0.8, 1.5)
    heights = [STRIP_INCHES] * (1 + len(keys)) + [body]
    figure = new_figure(sum(heights) + 1.1)
    figure.set_layout_engine("constrained", h_pad=0.015, hspace=0)
    *strips, axes = figure.subplots(len(heights), height_ratios=heights)

    paint_clusters(strips[-1], shown)
    legend = []
    for strip, (name, key) in zip(strips, keys.items(), strict=False):
        paint_strip(strip, sheet.loc[samples, name], key, name)
        legend += [Patch(visible=False, label=f"{shorten(name, 18)}:"), *swatches(key)]
    if legend:
        figure.legend(handles=legend, loc="outside right upper", handlelength=1, labelspacing=0.35)

    extent = (0, len(samples), len(genes), 0)
    image = axes.imshow(z, cmap="RdBu_r", vmin=-LIMIT, vmax=LIMIT, aspect="auto", extent=extent)
    thickness = 1 if shown.nunique() <= 12 else 0.4
    axes.vlines(np.flatnonzero(np.diff(shown)) + 1, 0, len(genes), colors="w", lw=thickness)
    axes.hlines(
        np.flatnonzero(np.diff(genes["cluster"])) + 1, *extent[:2], colors="w", lw=thickness
    )
    names = [shorten(name) for name in genes["symbol"].fillna(genes["gene"]).fillna("(no id)")]
    # Texts cost a fraction of what as many ticks do.
    for row, name in enumerate(names):
        place, size = axes.get_yaxis_transform(), 6.5 if len(genes) <= 40 else 5.5
        axes.text(-0.016, row + 0.5, name, transform=place, ha="right", va="center", size=size)
    colours = [cluster_colour(cluster) for cluster in genes["cluster"]]
    rows = np.arange(len(genes))
    axes.vlines(
        np.full(len(rows), -0.008), rows, rows + 1, colors=colours, lw=3, transform=place
    ).set_clip_on(False)
    axes.set(yticks=[], xlim=extent[:2], ylim=extent[2:])
    name_samples(axes, list(samples))
    if len(samples) < len(clusters):
        axes.set_xlabel(f"{len(samples):,} of {len(clusters):,} samples")
    bare(axes)
    bar = figure.colorbar(
        image, ax=axes, location="bottom", shrink=0.3, aspect=18, pad=0.02, ticks=[-2, 0, 2]
    )
    bar.set_label("Expression (z-score)")
    bar.ax.spines[:].set_visible(False)
    return figure


def survival_plot(curves: pd.DataFrame, time_name: str, p_value: float | None) -> Figure:
    """Curves from survival.tsv, with ticks at censored times and the numbers at risk beneath."""
    by_cluster = curves.groupby("cluster")
    k = by_cluster.ngroups
    tabled = k <= MOST_AT_RISK_ROWS
    heights = [3, 0.16 * k] if tabled else [3.6]
    figure = new_figure(sum(heights) + 0.8)
    axes, *below = figure.subplots(len(heights), height_ratios=heights, squeeze=False).ravel()
    for cluster, curve in by_cluster:
        colour, time = cluster_colour(cluster), np.r_[0, curve["time"]]
        label = f"{cluster} ({curve['at_risk'].iloc[0]:,})"
        dashes = DASHES[(cluster - 1) // 8 % len(DASHES)]
        axes.step(time, np.r_[1, curve["survival"]], where="post", c=colour, ls=dashes, label=label)
        if tabled:
            censored = curve[curve["censored"] > 0]
            axes.plot(censored["time"], censored["survival"], "|", c=colour, ms=5, mew=0.7)
        if k <= MOST_BANDS:
            band = np.r_[1, curve["lower"]], np.r_[1, curve["upper"]]
            axes.fill_between(time, *band, step="post", color=colour, alpha=0.12, linewidth=0)
    end = curves["time"].max() * 1.02 or 1
    axes.set(xlim=(0, end), ylim=(0, 1.03), xlabel=shorten(time_name, 60))
    axes.set_ylabel("Share without the event")
    if p_value is not None:
        axes.set_title(f"Log-rank {p_statement(p_value)}", size=8)
    figure.legend(title="Cluster (samples)", loc="outside right upper", ncols=-(-k // 20))
    for table in below:
        times = [time for time in axes.get_xticks() if 0 <= time <= end]
        for row, (_, curve) in enumerate(by_cluster):
            at_risk = np.r_[curve["at_risk"], 0][np.searchsorted(curve["time"], times)]
            for time, count in zip(times, at_risk, strict=True):
                table.text(time, row, str(count), ha="center", va="center", size=7)
        table.set_yticks(range(k), [f"Cluster {cluster}" for cluster in by_cluster.groups])
        table.set(xlim=(0, end), ylim=(k - 0.5, -0.5), xticks=[])
        table.set_title("Number at risk", size=7.5)
        table.tick_params(pad=14)
        bare(table)
    return figure

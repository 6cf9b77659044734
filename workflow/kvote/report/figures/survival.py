"""Kaplan-Meier curves."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from kvote.report.figures.parts import bare
from kvote.report.palette import cluster_colour
from kvote.report.style import new_figure, shorten
from kvote.report.wording import p_statement

MOST_BANDS = 2
MOST_AT_RISK_ROWS = 10
DASHES = ("solid", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (8, 2)))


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

"""Kaplan-Meier curves, and the forest plot of a Cox model."""

from typing import Any

import numpy as np
import pandas as pd

from kvote.outputs import SurvivalTests
from kvote.report.html import endpoint_title, interval, p_statement, probability
from kvote.report.levels import Partition
from kvote.report.style import EDGE, FAINT, INK, LINE, MUTED, WIDTH, Drawing, shorten, widest

MOST_BANDS = 2
MOST_AT_RISK_ROWS = 10
DASHES = ("solid", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (8, 2)))
ROW = 0.21  # inches for a term
WIDEST_RATIO = 100  # an interval beyond this, or its inverse, runs off the axis


def survival_plot(curves: pd.DataFrame, partition: Partition, tests: SurvivalTests) -> Drawing:
    """Curves from survival.tsv, with ticks at censored times and the numbers at risk beneath."""
    by_cluster, figure = dict(list(curves.groupby("cluster"))), Drawing()
    tabled = len(by_cluster) <= MOST_AT_RISK_ROWS
    titles = {cluster: shorten(partition.title(cluster)) for cluster in by_cluster}
    if tests.p_value is not None:
        figure.write(EDGE, figure.extend(0.2) + 0.06, f"Log-rank {p_statement(tests.p_value)}")
    left = max(0.72, widest(titles.values()) + 0.55) if tabled else 0.72
    axes = figure.plot(2.6, left)
    marks: list[dict[str, Any]] = []
    for cluster, curve in by_cluster.items():
        colour, time = partition.colours[cluster], np.r_[0, curve["time"]]
        marks.append({"linestyle": DASHES[(cluster - 1) // 8 % len(DASHES)], "linewidth": 1.4})
        axes.step(time, np.r_[1, curve["survival"]], where="post", color=colour, **marks[-1])
        if tabled:
            censored = curve[curve["censored"] > 0]
            axes.plot(censored["time"], censored["survival"], "|", c=colour, ms=5, mew=0.7)
        if len(by_cluster) <= MOST_BANDS:
            band = np.r_[1, curve["lower"]], np.r_[1, curve["upper"]]
            axes.fill_between(time, *band, step="post", color=colour, alpha=0.12, linewidth=0)
    end = curves["time"].max() * 1.02 or 1
    axes.set(xlim=(0, end), ylim=(0, 1.03), yticks=[0, 0.25, 0.5, 0.75, 1])
    axes.set(xlabel=shorten(tests.unit.capitalize() or "Time"), ylabel=endpoint_title(tests))
    colours = {title: partition.colours[cluster] for cluster, title in titles.items()}
    if not tabled:
        figure.key("Cluster", colours, marks)
        return figure
    times = [time for time in axes.get_xticks() if 0 <= time <= end]
    figure.write(EDGE, figure.extend(LINE) + 0.05, "Number at risk, by cluster", color=MUTED)
    for cluster, curve in by_cluster.items():
        y = figure.extend(LINE) + LINE / 2
        figure.boxes([(EDGE, y - 0.055, EDGE + 0.11, y + 0.045)], partition.colours[cluster])
        figure.write(EDGE + 0.16, y, titles[cluster])
        at_risk = np.r_[curve["at_risk"], 0][np.searchsorted(curve["time"], times)]
        for time, count in zip(times, at_risk, strict=True):
            figure.write(left + time / end * (WIDTH - 2 * EDGE - left), y, str(count), ha="center")
    return figure


def forest_plot(cox: pd.DataFrame, partition: Partition, tests: SurvivalTests) -> Drawing:
    """Each term of cox.tsv, with its hazard ratio and 95% interval on a log scale."""
    clusters = {f"cluster {cluster}": cluster for cluster in partition.colours}
    names = [
        shorten(f"Cluster {partition.title(clusters[it])}" if it in clusters else it, 40)
        for it in cox["term"]
    ]
    figure, left, right = Drawing(), EDGE + widest(names) + 0.2, WIDTH - 2.25
    y = figure.extend(0.2) + 0.08
    figure.write(right + 0.15, y, "Hazard ratio (95% CI)", color=MUTED)
    figure.write(WIDTH - EDGE, y, "p", ha="right", color=MUTED)
    top = figure.extend(ROW * len(cox) + 0.46)
    axes = figure.panel(left, top, right, ROW * len(cox))
    axes.axvline(0, color=FAINT, linewidth=0.8)
    logs = np.log2(cox[["lower", "hazard_ratio", "upper"]].to_numpy(float).clip(1e-9, 1e9))
    for place, (name, row) in enumerate(zip(names, cox.itertuples(), strict=True)):
        colour = partition.colours[clusters[row.term]] if row.term in clusters else INK
        axes.plot(logs[place], [place] * 3, "s-", color=colour, markevery=[1], markersize=4.5)
        y = top + ROW * (place + 0.5)
        figure.write(EDGE, y, name)
        figure.write(right + 0.15, y, interval(row.hazard_ratio, row.lower, row.upper))
        figure.write(WIDTH - EDGE, y, probability(row.p_value), ha="right")
    reach = min(np.abs(logs[np.isfinite(logs)]).max(initial=1) * 1.08, np.log2(WIDEST_RATIO))
    step = int(reach // 3) + 1
    ticks = [power for power in range(-2 * step, 2 * step + 1, step) if abs(power) <= reach]
    axes.set_xticks(ticks, [f"{2.0**power:.3g}" for power in ticks])
    axes.set(
        xlim=(-reach, reach),
        ylim=(len(cox) - 0.5, -0.5),
        yticks=[],
        xlabel=f"Hazard ratio, {endpoint_title(tests).lower()}",
    )
    axes.spines["left"].set_visible(False)
    reference = shorten(partition.title(tests.reference or 1))
    figure.footnote(f"Clusters are compared with cluster {reference}.")
    return figure

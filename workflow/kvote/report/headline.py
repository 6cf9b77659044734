"""The first screen of a report: what a reader should know before anything else."""

from typing import NamedTuple

import pandas as pd

from kvote.report.html import decimal, p_statement
from kvote.results import Results
from kvote.words import counted

DOUBTFUL = 0.5


class Tile(NamedTuple):
    label: str
    value: str
    detail: str


def verdict(summary: dict) -> str:
    """The answer in a few words."""
    if summary["forced"]:
        return f"{counted(summary['k'], 'group')}, as requested"
    return "No evidence of groups" if summary["k"] == 1 else f"{summary['k']} groups of samples"


def title_of(run: Results) -> str:
    return run.summary["study"].get("title") or run.summary["dataset"]


def caveats_of(run: Results) -> list[str]:
    return [
        it["caveat"] for it in (run.summary["study"], run.summary["settings"]) if "caveat" in it
    ]


def clusters_of(run: Results) -> pd.Series:
    return run.labels.drop(run.outliers)


def splits_of(run: Results) -> pd.DataFrame:
    return run.partitions.drop(run.outliers)


def followed_of(run: Results) -> pd.DataFrame:
    """The associations that are significant."""
    return run.associations[run.associations["fdr"] < run.explanation["significance"]]


def resampled(run: Results, name: str) -> pd.DataFrame:
    """The first algorithm's `consensus` or `consensus_cdf`."""
    algorithm = run.summary["settings"]["algorithms"][0]
    return run.details.get(f"resampling/{algorithm}/{name}", pd.DataFrame())


def tiles(run: Results) -> list[Tile]:
    """How sure the answer is, in up to four figures."""
    return [tile for make in (_test, _runner_up, _fit, _agreement) if (tile := make(run))]


def _test(run: Results) -> Tile:
    p_value = run.summary.get("p_value")
    if p_value is None:
        return Tile("Better than chance?", "Not tested", "this run would also split pure noise")
    return Tile(
        "Better than chance?", p_statement(p_value), "against simulated data without groups"
    )


def _runner_up(run: Results) -> Tile | None:
    summary = run.summary
    if summary["best_k"] not in (run.k, None):
        label = "The vote prefers" if summary["forced"] else "Best split, unsupported"
        return Tile(label, f"k = {summary['best_k']}", "the winner of the vote")
    if summary["runner_up"] is None:
        return None
    votes = [summary["mean_votes"].get(str(k)) for k in (summary["runner_up"], run.k)]
    detail = f"mean vote {decimal(votes[0])} against {decimal(votes[1])}"
    return Tile("Runner-up", f"k = {summary['runner_up']}", detail)


def _fit(run: Results) -> Tile | None:
    confidence = run.assignments.set_index("sample")["confidence"][clusters_of(run).index]
    if run.k == 1 or confidence.isna().all():
        return None
    doubtful = counted((confidence < DOUBTFUL).sum(), "sample")
    detail = f"median, out of 1; {doubtful} below {DOUBTFUL}"
    return Tile("Samples' confidence", decimal(confidence.median()), detail)


def _agreement(run: Results) -> Tile | None:
    ari = run.splits.set_index("k")["ari"].dropna().get(run.k)
    if ari is None:
        return None
    circular = run.explanation["circular"]
    detail = (
        "circular: the classes chose the genes"
        if circular
        else "adjusted Rand index: 1 is a perfect match, 0 is chance"
    )
    return Tile("Match to known classes", decimal(ari), detail)

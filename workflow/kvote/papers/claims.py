"""Set each published number and claim beside ours, with a computed verdict."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kvote.cluster.grid import ALGORITHMS
from kvote.errors import InputError
from kvote.files import PathLike
from kvote.papers.checks import CHECKS, UNCHECKABLE, Claim, Evidence, Finding, NoResult
from kvote.papers.runs import PaperRun
from kvote.tables import read_table
from kvote.words import joined

COLUMNS = [
    *("paper", "source", "claim", "dataset", "protocol", "published", "ours", "verdict", "reason"),
    *("seeds", "share_one_start", "share_ten_starts", "datasets", "check", "table"),
    *("other_protocol", "other_ours", "other_verdict"),
]


def read_claims(path: PathLike) -> list[Claim]:
    if not Path(path).is_file():
        raise InputError(
            f"{path}: there is no such file. Correct `papers.claims`, or leave it out."
        )
    return read_table(path, text=True).fillna("").to_dict("records")


def judge_claims(claims: Sequence[Claim], runs: Sequence[PaperRun]) -> pd.DataFrame:
    """One row for each claim, judged by its first protocol, with any second one's result beside.

    Claims about other runs than these are left out.
    """
    by_name = {(run.name, run.protocol): run for run in runs}
    rows = []
    for claim in claims:
        judged = []
        for protocol in claim["protocols"].split():
            keys = [(dataset, protocol) for dataset in claim["datasets"].split()]
            if all(key in by_name for key in keys):
                theirs = [by_name[key] for key in keys]
                dataset = ", ".join(run.label for run in theirs)
                judged.append({"dataset": dataset, "protocol": protocol} | _judge(claim, theirs))
        if judged:
            other = {f"other_{key}": value for row in judged[1:2] for key, value in row.items()}
            rows.append(claim | judged[0] | other)
    return pd.DataFrame(rows, columns=COLUMNS).astype({"seeds": "Int64"})


def _judge(claim: Claim, runs: list[PaperRun]) -> dict[str, Any]:
    """A claim that depends on the seed is reproduced if it holds for most seeds."""
    if claim["check"] in UNCHECKABLE:
        return {"verdict": "not comparable", "reason": UNCHECKABLE[claim["check"]]}
    settings = runs[0].settings
    ours, holds = _find(claim, [(run, run.outcome) for run in runs])
    row: dict[str, Any] = {"ours": ours}
    reason = f"our result {'agrees' if holds else 'differs'}, and does not depend on the seed"

    algorithms = settings.algorithms if claim["check"] == "vote" else claim["algorithm"].split()
    if any(ALGORITHMS[name].random for name in algorithms):
        held: dict[int, list[bool]] = {}
        for starts, seed in runs[0].sweep:
            evidence = [(run, run.sweep[starts, seed]) for run in runs]
            held.setdefault(starts, []).append(_find(claim, evidence)[1])
        own = held[settings.kmeans_starts]
        row |= {
            "seeds": len(own),
            "share_one_start": np.mean(held[1]).round(3),
            "share_ten_starts": np.mean(held[10]).round(3),
        }
        for_most = sum(own) > len(own) / 2
        reason = f"holds for {sum(own)} of {len(own)} seeds"
        if holds != for_most:
            reason += f", {'including' if holds else 'but not'} the seed shown"
        holds = for_most

    if stand_ins := [run.name for run in runs if run.stand_in]:
        reason = f"a stand-in replaces this paper's data for {joined(stand_ins)}; {reason}"
        return row | {"verdict": "not comparable", "reason": reason}
    if not holds and settings.caveat:
        reason += f". {settings.caveat}"
    return row | {"verdict": "reproduced" if holds else "not reproduced", "reason": reason}


def _find(claim: Claim, evidence: Evidence) -> Finding:
    try:
        return CHECKS[claim["check"]](claim, evidence)
    except NoResult:
        return "no partition", False

"""Warn when clusters follow a technical factor."""

import re

import pandas as pd

from kvote.explain.associations import DEPTH
from kvote.explain.statistics import SIGNIFICANT

BATCH_WORDS = re.compile(
    r"batch|flow ?cell|\b(plate|run|lane|chip|slide|array|pool|lot|kit|lab|laboratory|cent(er|re)"
    r"|platform|instrument|scanner|sequencer|operator|technician|tss|source site"
    r"|(scan|hyb\w*|seq\w*|processing|extraction|library) ?(date|day))(s|id)?\b"
)
DEPTH_WORDS = re.compile(r"\b((seq\w*|read) ?depth|lib(rary)? ?size|(total|n) ?(reads|counts?))\b")
NOTICEABLE = 0.3
STRONG = 0.5


def _words(name: str) -> str:
    """A column's name as lower-case words: "scanDate_2" gives "scan date "."""
    return re.sub(r"[^a-z]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def named_like_batch(name: str) -> bool:
    return bool(BATCH_WORDS.search(_words(name)))


def confounding_warnings(associations: pd.DataFrame, removed: str | None) -> list[str]:
    """A sentence for each technical column that the clusters follow.

    `removed` is the batch column whose effect was taken out before clustering.
    """
    followed = (associations["fdr"] < SIGNIFICANT) & (associations["strength"] >= NOTICEABLE)
    warnings = []
    for name, strength in associations.loc[followed, ["column", "strength"]].to_numpy():
        follow = "follow" if strength >= STRONG else "partly follow"
        size = f"(strength {strength:.2f} out of 1)"
        if name == removed:
            warnings.append(
                f"The clusters still {follow} the batch column {name!r} {size} although its mean "
                "effect was removed, so they may be technical."
            )
        elif name == DEPTH or DEPTH_WORDS.search(_words(name)):
            where = "" if name == DEPTH else f" in the column {name!r}"
            warnings.append(
                f"The clusters {follow} sequencing depth{where} {size}, so they may be technical. "
                "Check the shallowest libraries."
            )
        elif named_like_batch(name):
            warnings.append(
                f"The clusters {follow} the column {name!r} {size}, which looks like a batch, so "
                f"they may be technical. To remove it, set “batch: {name}” for this dataset."
            )
    return warnings

"""The answer, and the way it was reached, in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from kvote.choose.consensus import MOST_RESAMPLED
from kvote.choose.null import MOST_TESTED
from kvote.cluster.grid import ALGORITHMS, Cell
from kvote.indices.scores import CRITERIA
from kvote.settings.protocol import Protocol
from kvote.words import counted, joined

LEVEL = 0.05
NULL = "one Gaussian group with the data's own covariance, and against a gradient"
VOTING = {"rank": "each by its rank of k", "margin": "each in proportion to its best score"}


def state_answer(summary: Mapping[str, Any]) -> str:
    """Claim no more than the test shows."""
    k, p = summary["k"], summary["p_value"]
    if p is None:
        evidence = "Whether there are any clusters at all was not tested."
    else:
        evidence = (
            f"The samples split {'more' if p <= LEVEL else 'no more'} cleanly than a single group "
            f"would (p = {p:.2g} against {NULL})."
        )
    if k == 1:
        best = f"The best split, if one is needed, is into {summary['best_k']}."
        return f"No evidence of clusters. {evidence} {best}"
    sizes = joined([f"{size:,}" for size in summary["sizes"]])
    how = ", as the settings asked," if summary["forced"] else ""
    return f"{k} clusters{how} of {sizes} samples. {evidence}"


def remarks(
    summary: Mapping[str, Any], cells: Sequence[Cell], largest_k: int, settings: Protocol
) -> dict[str, list[str]]:
    """The `warnings` that a reader must not miss, and the lesser `notes`."""
    warnings, notes = [], []
    asked, n = max(cell.k for cell in cells), sum(summary["sizes"])
    if largest_k < asked:
        notes.append(f"k was capped at {largest_k}, the most that {n} samples can support.")
    elif summary["k"] == asked > min(cell.k for cell in cells):
        warnings.append(
            f"{asked} is the largest k tried: raise `k` to see if there are more groups."
        )
    if summary["clean_splits"] and not summary["forced"]:
        ks = joined([str(k) for k in summary["clean_splits"]])
        notes.append(f"An all but perfect split adds 1 to the mean vote at k = {ks}.")
    if settings.null_replicates and n > MOST_TESTED:
        notes.append(f"The p-value comes from a random subsample of {MOST_TESTED} samples.")
    if settings.resamples and n > MOST_RESAMPLED:
        notes.append(f"Consensus and PAC used a random subsample of {MOST_RESAMPLED} samples.")
    notes += [
        f"{ALGORITHMS[cell.algorithm].title} has no partition at k = {cell.k}: {cell.note}."
        for cell in cells
        if cell.status == "failed"
    ]
    return {"warnings": warnings, "notes": notes}


def describe_method(settings: Protocol) -> list[str]:
    k = settings.k
    ks = f"k = {k}" if isinstance(k, int) else f"k = {k.min} to {k.max}"
    algorithms = [ALGORITHMS[name].title for name in settings.algorithms]
    sentences = [
        f"Samples were clustered at {ks}, on {settings.metric.title()} distance, by "
        f"{counted(len(algorithms), 'algorithm')}: {joined(algorithms)}."
    ]
    if not isinstance(k, int):
        criteria = joined([CRITERIA[name].title for name in settings.indices])
        sentences.append(
            f"The criteria ({criteria}) voted on k, {VOTING[settings.vote]}, and the highest "
            "mean vote won."
        )
    if settings.clean_split and not isinstance(k, int):
        sentences.append(
            f"Where the C-index dipped under {settings.clean_split:g}, that partition was kept "
            "and, unless coarser than the vote's choice, added 1 to the vote for its k."
        )
    kept = {"first": f"of the first algorithm ({algorithms[0]})", "central": "most like the others"}
    sentences.append(f"At each k, the partition {kept[settings.final_partition]} was kept.")
    if settings.null_replicates:
        sentences.append(
            f"The structure was tested at the {LEVEL:.0%} level against {NULL}, with "
            f"{settings.null_replicates} random rotations of the samples for each."
        )
    return sentences

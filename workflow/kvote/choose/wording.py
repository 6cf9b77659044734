"""The answer, and the way it was reached, in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from kvote.choose.consensus import MOST_RESAMPLED
from kvote.choose.evidence import LEVEL, MOST_TESTED, Evidence
from kvote.cluster.grid import ALGORITHMS, Cell
from kvote.indices.scores import CRITERIA
from kvote.settings.protocol import Protocol
from kvote.words import counted, joined

NULL = "one group with the data's covariance, even along its main axis and skewed along the rest"
MOST_LISTED = 10  # sizes in the answer
FINDINGS = {
    "distinct": "They are distinct groups, not slices of one.",
    "continuous": "No gap separates them: they may be subtypes that overlap, or a gradient.",
    "none": "They differ no more than noise would.",
    None: "Whether there are any clusters at all was not tested.",
}
VOTING = {"rank": "each by its rank of k", "margin": "each in proportion to its best score"}


def state_answer(summary: Mapping[str, Any]) -> str:
    """In plain words, and claiming no more than the test shows."""
    k, best_k, verdict = summary["k"], summary["best_k"], summary["verdict"]
    best = f"The best split, if one is needed, is into {best_k}."
    if k == 1 and summary["too_few"]:
        return f"Too few independent samples to tell whether there are distinct groups. {best}"
    if k == 1 and verdict == "none":
        return f"No evidence of clusters: the samples differ no more than noise would. {best}"
    if k == 1:
        return (
            "No distinct clusters: the samples differ in consistent ways, but no gap separates "
            f"them. They may be subtypes that overlap, or a gradient. {best}"
        )

    sizes, tied = summary["sizes"], summary["tied_level"]
    if len(sizes) > MOST_LISTED:
        each = " to ".join(f"{size:,}" for size in sorted({min(sizes), max(sizes)}))
    else:
        each = joined([f"{size:,}" for size in sizes])
    how = ", as the settings asked," if summary["forced"] else ""
    tie = f", though {tied} clusters describe them about as well" if tied else ""
    finding = "They are too small to test." if summary["too_few"] else FINDINGS[verdict]
    if summary["touching"]:
        finding = "They are not slices of one group, but some may touch: the closest are {} and {}."
        finding = finding.format(*summary["touching"])
    sentences = [f"{k} clusters{how} of {each} samples{tie}.", finding]
    if coarser := [str(it) for it in summary["levels"] if it < k]:
        sentences.append(f"They fall into {joined(coarser)} broader groups.")
    if finer := [str(it) for it in summary["levels"] if it > k]:
        sentences.append(f"Looked at more closely, they divide into {' and then '.join(finer)}.")
    return " ".join(sentences)


def state_evidence(evidence: Evidence | None, k: int) -> str:
    """The statistics behind the answer."""
    if evidence is None:
        return "No test was made."
    if not evidence.replicates:
        return (
            f"No p-value below {LEVEL} was possible: the test needs two clusters of at least "
            "three independent samples."
        )
    is_distinct = evidence.verdict == "distinct"
    halves = "agree" if evidence.verdict == "continuous" else "do not agree"
    return (
        f"The {k} clusters are {'better' if is_distinct else 'no better'} separated than the best "
        f"found in {NULL} (p = {evidence.p_value:.2g}, {evidence.replicates:,} replicates)."
    ) + ("" if is_distinct else f" Two halves of the genes {halves} on which samples are alike.")


def remarks(
    summary: Mapping[str, Any], cells: Sequence[Cell], largest_k: int, settings: Protocol
) -> dict[str, list[str]]:
    """The `warnings` that a reader must not miss, and the lesser `notes`."""
    warnings, notes = [], []
    asked, n = max(cell.k for cell in cells), sum(summary["sizes"])
    grows = settings.k_grows and settings.null_replicates
    if largest_k < asked:
        notes.append(f"k was capped at {largest_k}, the most that {n} samples can support.")
    elif summary["k"] == asked > min(cell.k for cell in cells) and not grows:
        warnings.append(
            f"{asked} is the largest k tried: raise `k` to see if there are more groups."
        )
    if summary["voted_k"] != summary["best_k"]:
        notes.append(
            f"The vote chose k = {summary['voted_k']}, but the level with {summary['best_k']} "
            "clusters is clearer."
        )
    if settings.null_replicates and n > MOST_TESTED:
        notes.append(f"Each p-value comes from a subsample of about {MOST_TESTED} samples.")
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
    ks = f"k = {k}" if isinstance(k, int) else f"k = {k.min} to {settings.ks[-1]}"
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
    kept = {"first": f"of the first algorithm ({algorithms[0]})", "central": "most like the others"}
    sentences.append(f"At each k, the partition {kept[settings.final_partition]} was kept.")
    if settings.null_replicates and not settings.forced:
        sentences.append(
            "The winning clusters were merged stepwise, and each was searched for subgroups by "
            "Ward linkage and k-means, with any most variable genes chosen again. The headline "
            "level was chosen by its silhouette and the distance of its closest clusters."
        )
    if settings.null_replicates:
        sentences.append(
            "Each split's separation was tested against the best found in at least "
            f"{settings.null_replicates} random rotations of its samples, each giving {NULL}. "
            f"The {LEVEL:.0%} level was shared among groups by size (Kimes et al. 2017)."
        )
    return sentences

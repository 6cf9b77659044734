"""The answer, and the way it was reached, in words."""

from kvote.arrays import Settings
from kvote.choose.criteria import CRITERIA
from kvote.cluster.registry import ALGORITHMS

LEVEL = 0.05
NULL = "one Gaussian group with the data's own covariance"


def state_answer(summary: Settings) -> str:
    """Claim no more than the test shows."""
    k, p = summary["k"], summary["p_value"]
    if k == 1:
        return (
            f"No evidence of clusters: the samples split no more cleanly than {NULL} would "
            f"(p = {p:.2g}). The best split, if one is needed, is into {summary['best_k']}."
        )
    sizes = _and([f"{size:,}" for size in summary["sizes"]])
    how = "as the settings asked" if summary["forced"] else "by the vote"
    if p is None:
        evidence = "Whether there are any clusters at all was not tested."
    else:
        more = "more" if p <= LEVEL else "no more"
        evidence = f"The samples split {more} cleanly than {NULL} would (p = {p:.2g})."
    return f"{k} clusters, {how}, of {sizes} samples. {evidence}"


def describe_method(settings: Settings) -> list[str]:
    k = settings["k"]
    ks = f"k = {k}" if isinstance(k, int) else f"k = {k['min']} to {k['max']}"
    algorithms = _and([ALGORITHMS[name].title for name in settings["algorithms"]])
    voters = _and([CRITERIA[name].title for name in settings["indices"]])
    sentences = [f"Samples were clustered at {ks} by {algorithms} ({settings['metric']} distance)."]
    if not isinstance(k, int):
        sentences.append(
            f"Each pairing of an algorithm with a criterion ({voters}) voted on k by "
            f"{settings['vote']}, and the highest mean vote won."
        )
    sentences.append("At each k, the partition that agreed best with the others was kept.")
    if settings["null_replicates"]:
        sentences.append(
            f"The structure was tested at the {LEVEL:.0%} level against {NULL}, with "
            f"{settings['null_replicates']} random rotations of the samples."
        )
    return sentences


def _and(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))

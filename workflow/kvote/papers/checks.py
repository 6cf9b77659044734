"""The kinds of claim. Each check gives our result in words, and whether the claim holds."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from kvote.arrays import Ints, adjusted_rand_index
from kvote.papers.runs import Outcome, PaperRun

BETWEEN_CLUSTERS = " | "
Claim = dict[str, Any]  # a row of the claims table
Evidence = Sequence[tuple[PaperRun, Outcome]]  # one pair for each of the claim's datasets
Finding = tuple[str, bool]
Clusters = list[Counter[str]]

# Claims that cannot be checked, and why.
UNCHECKABLE = {
    "lost": "the numbers are missing from the surviving copy of the paper",
    "not_given": "the paper gives no value",
}


def class_counts(labels: Ints, classes: pd.Series) -> list[Counter[str]]:
    """For each cluster, largest first, its samples of each class."""
    names = classes.to_numpy(dtype=object, na_value="unknown")
    return [Counter(names[labels == cluster]) for cluster in np.unique(labels)]


def write_cluster(counts: Counter[str]) -> str:
    """As in `27 ALL, 2 AML`."""
    ordered = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return ", ".join(f"{count} {name}" for name, count in ordered)


def read_clusters(text: str) -> list[Counter[str]]:
    return [
        Counter({name: int(n) for n, name in (part.split(" ", 1) for part in cluster.split(", "))})
        for cluster in text.split(BETWEEN_CLUSTERS)
    ]


def percentages(labels: Ints) -> str:
    """As in `71/29`, largest first, with halves rounded up as Weka does."""
    sizes = np.bincount(labels)[1:]
    return "/".join(str(int(100 * size / len(labels) + 0.5)) for size in sizes)


class NoResult(Exception):
    """The algorithm gave no partition at the claim's k."""


def shape(claim: Claim, evidence: Evidence) -> Finding:
    facts = evidence[0][0].results.preparation
    return _same(f"{facts['n_samples']} x {facts['n_genes']}", claim)


def narrower(claim: Claim, evidence: Evidence) -> Finding:
    before, after = (evidence[0][0].results.preparation[key] for key in ("sd_before", "sd_after"))
    return f"deviation {before:.4g} before, {after:.4g} after", after < before


def vote(claim: Claim, evidence: Evidence) -> Finding:
    return _same(str(evidence[0][1].best_k()), claim)


def best_k(claim: Claim, evidence: Evidence) -> Finding:
    """Holds if the published k has the index's best value, alone or tied."""
    votes = evidence[0][1].votes
    votes = votes[(votes["algorithm"] == claim["algorithm"]) & (votes["index"] == claim["index"])]
    best = [str(k) for k in votes["k"][votes["vote"] == votes["vote"].max()]]
    return ", ".join(best), claim["published"] in best


def shares(claim: Claim, evidence: Evidence) -> Finding:
    return _same(percentages(_labels(claim, evidence[0][1])), claim)


def no_common_best(claim: Claim, evidence: Evidence) -> Finding:
    """Best means the highest adjusted Rand index against the known classes, alone or tied."""
    algorithms = claim["algorithm"].split()
    always = set(algorithms)
    for run, outcome in evidence:
        known = run.classes.factorize(use_na_sentinel=False)[0]
        agreement = {
            name: adjusted_rand_index(_labels(claim | {"algorithm": name}, outcome), known)
            for name in algorithms
        }
        always &= {name for name in algorithms if agreement[name] == max(agreement.values())}
    return ", ".join(sorted(always)) or "none", not always


def _on_clusters(holds: Callable[[Clusters, str], bool]) -> Callable[[Claim, Evidence], Finding]:
    def check(claim: Claim, evidence: Evidence) -> Finding:
        run, outcome = evidence[0]
        clusters = class_counts(_labels(claim, outcome), run.classes)
        ours = BETWEEN_CLUSTERS.join(map(write_cluster, clusters))
        return ours, holds(clusters, claim["published"])

    return check


def _same_clusters(clusters: Clusters, published: str) -> bool:
    theirs = read_clusters(published)
    return sorted(map(write_cluster, clusters)) == sorted(map(write_cluster, theirs))


def _has_cluster(clusters: Clusters, published: str) -> bool:
    return read_clusters(published)[0] in clusters


def _mostly_together(clusters: Clusters, name: str) -> bool:
    counts = [cluster[name] for cluster in clusters]
    return max(counts) > sum(counts) / 2


def _mixed(clusters: Clusters, names: str) -> bool:
    return any(all(cluster[name] for name in names.split(", ")) for cluster in clusters)


def _labels(claim: Claim, outcome: Outcome) -> Any:
    if (labels := outcome.labels.get((claim["algorithm"], int(claim["k"])))) is None:
        raise NoResult
    return labels


def _same(ours: str, claim: Claim) -> Finding:
    return ours, ours == claim["published"]


CHECKS: dict[str, Callable[[Claim, Evidence], Finding]] = {
    "shape": shape,
    "narrower": narrower,
    "vote": vote,
    "best_k": best_k,
    "shares": shares,
    "no_common_best": no_common_best,
    "composition": _on_clusters(_same_clusters),
    "has_cluster": _on_clusters(_has_cluster),
    "mostly_together": _on_clusters(_mostly_together),
    "mixed": _on_clusters(_mixed),
}

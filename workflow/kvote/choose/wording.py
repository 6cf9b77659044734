"""The answer, and the way it was reached, in words."""

from collections.abc import Mapping, Sequence

from kvote.choose.evidence import Evidence
from kvote.choose.layers import Further, Fusion
from kvote.choose.resampling import MOST_RESAMPLED
from kvote.cluster.grid import ALGORITHMS, Cell
from kvote.geometry.fusion import COMPONENTS
from kvote.indices.scores import CRITERIA
from kvote.outputs import Choice
from kvote.settings.parameters import Parameters
from kvote.settings.protocol import Protocol
from kvote.words import counted, joined

NULL = "one evenly spread group with the data's covariance"
MAX_LISTED_SIZES = 10
FINDINGS = {
    "distinct": "They are distinct groups, not slices of one.",
    "continuous": "No gap separates them: they may be subtypes that overlap, or a gradient.",
    "none": "They differ no more than noise would.",
    None: "Whether there are any clusters at all was not tested.",
}
FRAGILE = "This split is fragile: slightly different samples may well give another."
VOTING = {"rank": "each by its rank of k", "margin": "each in proportion to its best score"}


def state_answer(choice: Choice, has_other_gap: bool) -> str:
    """In plain words, and claiming no more than the test shows.

    `has_other_gap` says that some split of the tree showed a gap when tested on its own.
    """
    k, sizes = choice.k, choice.sizes
    best = f"The best split, if one is needed, is into {choice.best_k}."
    fragile = [FRAGILE] * choice.fragile
    if k == 1 and choice.too_few:
        return f"Too few independent samples to tell whether there are distinct groups. {best}"
    if k == 1 and choice.verdict == "none":
        return f"No evidence of clusters: the samples differ no more than noise would. {best}"
    if k == 1:
        varied = (
            "No distinct clusters: the samples differ in consistent ways, but no gap separates "
            "them. They may be subtypes that overlap, or a gradient."
        )
        other = ["A gap does show in a split at another level."] * has_other_gap
        return " ".join([varied, best, *fragile, *other])

    if len(sizes) > MAX_LISTED_SIZES:
        counts = " to ".join(f"{size:,}" for size in sorted({min(sizes), max(sizes)}))
    else:
        counts = joined([f"{size:,}" for size in sizes])
    how = (", as labelled," if choice.given else ", as the settings asked,") * choice.forced
    tied = choice.tied_level
    tie = f", though {tied} clusters describe them about as well" if tied else ""
    finding = "They are too small to test." if choice.too_few else FINDINGS[choice.verdict]
    if choice.chains:
        chains = ", nor between ".join(joined(list(map(str, chain))) for chain in choice.chains)
        finding = "They are not slices of one group, but some may touch: no gap is shown between "
        finding += f"{chains}."
    sentences = [f"{k} clusters{how} of {counts} samples{tie}.", finding, *fragile]
    if coarser := [str(level) for level in choice.levels if level < k]:
        sentences.append(f"They fall into {joined(coarser)} broader groups.")
    if finer := [str(level) for level in choice.levels if level > k]:
        sentences.append(f"Looked at more closely, they divide into {' and then '.join(finer)}.")
    return " ".join(sentences)


def state_evidence(choice: Choice, evidence: Evidence | None) -> str:
    """The statistics behind the answer."""
    if evidence is None:
        return "No test was made."
    if evidence.too_few:
        return "No test was possible: it needs two clusters of at least three independent samples."
    is_distinct = choice.verdict == "distinct"
    halves = "agree" if choice.verdict == "continuous" else "do not agree"
    return (
        f"The density of samples falls {'further' if is_distinct else 'no further'} between the "
        f"{choice.best_k} clusters than between clusters cut from {NULL} "
        f"(p = {evidence.p_value:.2g}, {len(evidence.statistics) - 1:,} replicates)."
    ) + ("" if is_distinct else f" Two halves of the genes {halves} on which samples are alike.")


def remarks(
    choice: Choice, cells: Sequence[Cell], largest_k: int, settings: Protocol
) -> tuple[list[str], list[str]]:
    """The warnings that a reader must not miss, and the lesser notes."""
    if choice.given:
        return [], []
    warnings, notes, ks, n = [], [], settings.ks, sum(choice.sizes)
    if largest_k < ks[-1]:
        notes.append(f"k was capped at {largest_k}, the most that {n} samples can support.")
    elif choice.k == largest_k > ks[0]:
        warnings.append(
            f"{largest_k} is the largest k tried: raise `k` to see if there are more groups."
        )
    if choice.voted_k != choice.best_k and not choice.forced:
        notes.append(
            f"Candidates with k = {choice.voted_k} won the largest share of the vote, but the "
            f"split into {choice.best_k} agrees best with all the candidates together."
        )
    if settings.resamples and n > MOST_RESAMPLED:
        notes.append(f"Consensus and PAC used a random subsample of {MOST_RESAMPLED} samples.")
    notes += [
        f"{ALGORITHMS[cell.algorithm].title} has no partition at k = {cell.k}: {cell.note}."
        for cell in cells
        if cell.status == "failed" and cell.k in ks
    ]
    return warnings, notes


def describe_method(settings: Protocol, parameters: Parameters) -> list[str]:
    given = [f"The groups were those of the column {settings.labels!r}; nothing was clustered."]
    sentences = given if settings.labels else _clustering(settings, parameters)
    return sentences + [_gap_test(settings, parameters)] * bool(settings.null_replicates)


def describe_fusion(further: Mapping[str, Further], fusion: Fusion | None) -> list[str]:
    sentences = [
        f"The layer {name} was prepared on its own. {' '.join(layer.preparation.facts['steps'])}"
        + " It was no more than noise, and had no weight." * (not layer.varies)
        for name, layer in further.items()
    ]
    if fusion and fusion.cells:
        weights = joined([f"{name} {weight:.2f}" for name, weight in fusion.weights.items()])
        sentences.append(
            f"The layers' first {COMPONENTS} principal components, each less the variance of "
            "the next, were fused, weighted by the agreement of their neighbour graphs and "
            "their coverage "
            f"({weights}); a missing layer was imputed by regression with noise. Candidates from "
            "the fused layers shared the vote with the lead layer's, unless they showed more "
            "groups with a gap between each two. Gaps were tested in both, with the smaller "
            "p-value doubled."
        )
    return sentences


def _clustering(settings: Protocol, parameters: Parameters) -> list[str]:
    ks, algorithms = settings.grid_ks, [ALGORITHMS[name].title for name in settings.algorithms]
    span = f"k = {ks[0]}" + f" to {ks[-1]}" * (len(ks) > 1)
    sentences = [
        f"Samples were clustered at {span}, on {settings.metric.title()} distance, by "
        f"{counted(len(algorithms), 'algorithm')}: {joined(algorithms)}."
    ]
    if settings.vote == "soft":
        sentences += _soft_vote(settings, parameters)
    else:
        if not settings.forced:
            criteria = joined([CRITERIA[name].title for name in settings.indices])
            voted = f"The criteria ({criteria}) voted on k, {VOTING[settings.vote]}"
            sentences.append(f"{voted}, and the highest mean vote won.")
        kept = {
            "first": f"of the first algorithm ({algorithms[0]})",
            "central": "most like the others",
        }
        sentences.append(f"At each k, the partition {kept[settings.final_partition]} was kept.")
    return sentences


def _gap_test(settings: Protocol, parameters: Parameters) -> str:
    return (
        "To test for gaps, subjects and technical replicates were counted once, and all "
        "samples between two neighbouring clusters were projected on the line between their "
        "centroids. The fall in density there was scored by a Poisson likelihood ratio, "
        "allowing for curvature, raised for a wide separation, and pooled over the shallowest "
        "valleys that join all the clusters. The p-value came from a normal curve fitted to up to "
        f"{settings.null_replicates} replicates of {NULL}, multiplied by "
        f"{parameters.selection_factor:g} for the choice of k. Subgroups shared the "
        f"{parameters.alpha:.0%} level by size (Kimes et al. 2017). Without a gap, variation "
        "counted as continuous if two halves of the genes agreed on which samples are alike."
    )


def _soft_vote(settings: Protocol, parameters: Parameters) -> list[str]:
    sentences = []
    if settings.metric == "euclidean" and {"spectral", "kmeans"} & set(settings.algorithms):
        sentences.append(
            "Spectral clustering and k-means, where used, also ran on three views: the leading "
            "principal components of all the chosen genes, and of the most variable quarter and "
            "sixteenth."
        )
    if "hierarchical-ward" in settings.algorithms:
        sentences.append(
            "Further candidates were the clearly separated groups of Ward's tree, its cut at the "
            f"largest jump in height up to k = {parameters.max_k}, and the leading candidate "
            "divided into clear subgroups on genes chosen again."
        )
    chosen = (
        f"The cut into {settings.ks[0]} was taken, as specified"
        if settings.forced
        else (
            "The headline was the cut with the highest expected adjusted Rand index against the "
            f"candidates. Up to {parameters.max_levels - 1} further levels were the cuts that "
            "added most to it, without arbitrary mergers or cuts of clear groups"
        )
    )
    return [
        *sentences,
        "Each candidate got a share of the vote from a softmax of one fitted linear score: of log "
        "k, the share of tiny clusters, separation, the lumping of clear groups, eigengap, "
        "silhouette and the jump in Ward's heights. The weighted candidates made a consensus "
        "matrix, whose average-linkage tree gave nested cuts, with stray samples joining a larger "
        f"branch. {chosen}.",
    ]

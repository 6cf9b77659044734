"""The first screen, in plain words: what was found, whether to believe it, and what to do next."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from kvote.explain.associations import ALPHA
from kvote.explain.clinical import NOT_ANALYSED
from kvote.model.replication import ABSENT, DISTINCT, OVERLAPPING, UNKNOWN
from kvote.outputs import Choice, SurvivalTests, Validation
from kvote.report.html import decimal, endpoint_title
from kvote.report.levels import Partition, cross_table, followed, matches_class, split_verdicts
from kvote.results import Results
from kvote.words import counted, joined, listed

TIED = 0.95  # by convention, a runner-up with this share of the winner's mean vote ties with it
SURE = 0.9  # of the vote


class Belief(NamedTuple):
    """Whether the groups can be believed. The `tone` is yes, no or unsure."""

    word: str
    tone: str
    reason: str


class Pointer(NamedTuple):
    """A sentence, and the section of the page that it leads to."""

    text: str
    section: str
    label: str


def title_of(run: Results) -> str:
    return run.study.title or run.setup.dataset


def heading(choice: Choice) -> str:
    """The answer in a few words."""
    k, verdict = choice.k, choice.verdict
    if choice.forced:
        return f"{k} groups, as {'labelled' if choice.given else 'requested'}"
    if choice.chains:
        return f"{k} groups, some touching"
    if k > 1:
        return f"{k} distinct groups" if verdict else f"{k} groups, by vote"
    if choice.too_few:
        return "Too few samples to tell"
    return "Variation, but no distinct groups" if verdict == "continuous" else "No groups"


def tie(choice: Choice) -> str:
    """A sentence if the vote was too close to call."""
    if choice.forced or choice.verdict == "none" or choice.runner_up is None:
        return ""
    ks = choice.best_k if choice.certainty else choice.voted_k, choice.runner_up
    first, second = (choice.mean_votes.get(str(k), 0) for k in ks)
    if min(first, second) < TIED * max(first, second):
        return ""
    votes = f"{decimal(first)} to {decimal(second)}"
    return f"The vote was a tie between {ks[0]} and {ks[1]} groups ({votes})."


def certainty(choice: Choice) -> str:
    """How sure the number of groups is, and the runner-up."""
    if choice.forced or choice.verdict == "none" or choice.runner_up is None:
        return ""
    own, rival = (choice.mean_votes.get(str(k), 0) for k in (choice.best_k, choice.runner_up))
    if choice.certainty is None:
        return (
            f"{choice.best_k} has a mean vote of {decimal(own)}, and the runner-up, "
            f"{choice.runner_up}, has {decimal(rival)}."
        )
    word = "Unsure" if choice.fragile or rival >= TIED * own else "Fairly sure"
    return (
        f"{'Sure' if own >= SURE else word}: {choice.best_k} groups have {own:.0%} of the vote, "
        f"and the runner-up, {choice.runner_up}, has {rival:.0%}."
    ) + f" The split into {choice.best_k} agrees better with all the votes together." * (
        rival > own
    )


def belief(run: Results) -> Belief:
    """The verdict on the level that is shown, tempered by circularity, warnings and cohorts."""
    own = split_verdicts(run)
    cohorts = {name: found for name, found in run.cohorts.items() if not found.outcome.failed}
    verdicts = {found.verdict for found in cohorts.values()} - {UNKNOWN}
    warnings = [warning for warning in run.warnings if not warning.startswith(NOT_ANALYSED)]
    elsewhere = "".join(f" In {name}, {recurrence(found)}." for name, found in cohorts.items())
    word, tone, reason = _tested(own, run.choice.too_few, run.circular)
    is_headline = (run.shown or run.best_k) == run.best_k
    if tone == "yes" and ABSENT in verdicts:
        word, tone = "Only in part" if len(verdicts) > 1 else "Only in this cohort", "unsure"
    elif own == {"continuous"} and verdicts and ABSENT not in verdicts:
        word = "Perhaps distinct" if verdicts == {DISTINCT} else "As overlapping subtypes"
        tone = "unsure"
    elif tone == "yes" and run.choice.fragile and is_headline:
        word, tone = "Yes, but not their number", "unsure"
    elif tone == "yes" and run.choice.chains and is_headline:
        word, tone = "Yes, but some touch", "unsure"
    elif tone == "yes" and warnings:
        word, tone = "Yes, with care", "unsure"
        elsewhere += f" See the warning{'s' * (len(warnings) > 1)}."
    return Belief(word, tone, reason + elsewhere)


def recurrence(cohort: Validation) -> str:
    """As in "9 of 13 recur, 4 of them overlapping"."""
    counts = cohort.outcome.verdicts
    if not counts or set(counts) == {UNKNOWN}:
        return "it cannot be told whether they recur"
    overlapping, recurring = counts.get(OVERLAPPING, 0), counts.get(DISTINCT, 0)
    recurring += overlapping
    how = (
        ", as overlapping subtypes" if overlapping == recurring else f", {overlapping} overlapping"
    )
    verb = "recurs" if recurring == 1 else "recur"
    return f"{recurring} of {cohort.outcome.k} {verb}{how * bool(overlapping)}"


def _tested(verdicts: set[str | None], too_few: bool, circular: bool) -> Belief:
    if circular:
        reason = "The known classes chose the genes, so groups that match them are circular."
        return Belief("Not on this evidence", "unsure", reason)
    if verdicts == {None}:
        return Belief("Not tested", "unsure", "This protocol would also split pure noise.")
    if too_few:
        return Belief("Cannot tell", "unsure", "Even real groups could not pass the test here.")
    if verdicts == {"distinct"}:
        return Belief("Yes", "yes", "Data without groups seldom splits this cleanly.")
    if "distinct" in verdicts:
        return Belief("Only some", "unsure", "Not every split that makes them showed a gap.")
    if "continuous" in verdicts:
        reason = "The differences are real, but a single group would split as cleanly."
        return Belief("Not as distinct groups", "unsure", reason)
    return Belief("No", "no", "Pure noise would split as cleanly.")


def program_survival(run: Results) -> str:
    """Which programs predict each endpoint, and which way."""
    sentences = []
    for tests in run.endpoints if len(run.program_survival) else []:
        rows = run.program_survival[run.program_survival["endpoint"] == tests.endpoint]
        found = rows[rows["fdr"] < ALPHA]
        adjusted = f", allowing for {joined(tests.adjusted_for)}" if tests.adjusted_for else ""
        ways = [
            f"{way} with a high {joined(chosen.tolist())}"
            for way, is_worse in (("worse", True), ("better", False))
            if len(chosen := found.loc[(found["hazard_ratio"] > 1) == is_worse, "program"])
        ]
        claim = f"is {', and '.join(ways)}" if ways else "follows none of them"
        sentences.append(f"{endpoint_title(tests)} {claim}{adjusted}.")
    return " ".join(sentences)


def findings(level: Results, partition: Partition) -> Iterator[Pointer]:
    """A line on each thing that one level's clusters were compared with."""
    circular = " This is circular: the classes chose the genes." * level.circular
    if match := class_match(level, partition):
        yield Pointer(match + circular, "annotations", "Known classes")
    others = level.associations[level.associations["column"] != level.columns.get("class")]
    if others["p_value"].notna().any():
        names = listed(followed(others), 4)
        text = (
            f"The clusters follow {names}." if names else "The clusters follow no further column."
        )
        yield Pointer(text, "annotations", "Annotations")
    for tests in level.endpoints:
        yield Pointer(survival_finding(tests, partition.names), "survival", endpoint_title(tests))
    for name, cohort in level.cohorts.items():
        yield Pointer(cohort.answer, "validation", f"Validation in {name}")
    if len(level.classified):
        yield Pointer(classified_finding(level), "new-samples", "New samples")


def class_match(level: Results, partition: Partition) -> str:
    """Whether the clusters follow the known classes, and how many samples that accounts for."""
    classes = level.classes
    if classes is None or (counts := cross_table(partition.labels, classes)).shape[1] < 2:
        return ""
    if classes.name not in followed(level.associations):
        return "The clusters do not clearly follow the known classes."
    if counts.idxmax(axis=1).nunique() == 1:
        return "The classes are unevenly spread, but the same one is commonest in every cluster."
    return (
        f"{counts.max(axis=1).sum():,} of {counted(counts.sum().sum(), 'sample')} have the "
        f"commonest class of their cluster, against {counts.sum().max():,} without clusters."
    )


def survival_finding(tests: SurvivalTests, names: Mapping[int, str]) -> str:
    """Whether survival differs, whether that outlasts the clinical columns, and who does worst."""
    means = {
        row["cluster"]: row["restricted_mean"] for row in tests.clusters if "restricted_mean" in row
    }
    if not means or tests.p_value is None or tests.p_value >= ALPHA:
        return _survival_differs(tests)
    worst = min(means, key=means.__getitem__)
    title = f"Cluster {worst} ({names[worst]})" if names.get(worst) else f"Cluster {worst}"
    rank = "worse" if len(means) == 2 else "worst"
    return f"{title} has the {rank} {endpoint_title(tests).lower()}. {_survival_differs(tests)}"


def _survival_differs(tests: SurvivalTests) -> str:
    if tests.p_value is None:
        return "Survival could not be compared between the clusters."
    differs = tests.p_value < ALPHA
    text = "Survival differs" if differs else "There is no evidence that survival differs"
    allowed, p_value = tests.adjusted_for, tests.adjusted_p_value
    if tests.confounded_p_value is not None:
        allowed, p_value = allowed + tests.confounders, tests.confounded_p_value
    if not allowed or p_value is None:
        return f"{text} between the clusters, before any adjustment."
    remains, patients = p_value < ALPHA, tests.complete_samples or tests.cox_samples
    adjustment = f"allowing for {joined(allowed)} in {counted(patients, 'patient')}"
    if differs and not remains and (tests.complete_p_value or 0) >= ALPHA:
        return f"{text} between the clusters. Too many values are missing to judge by {adjustment}."
    turn = "even" if remains == differs else "but not" if differs else "but it does"
    return f"{text} between the clusters, {turn} after {adjustment}."


def classified_finding(level: Results) -> str:
    calls = level.classified["cluster"].astype(str)
    text = f"{calls.str.isdigit().sum():,} of {len(calls):,} were assigned to a cluster."
    matches = matches_class(level)
    right, known = matches.sum(), len(matches)
    return f"{right:,} of {known:,} match their known class. {text}" if known else text

"""What to do next: the steps that a run has not yet taken, each with the lines to paste."""

import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import yaml

from kvote.results import Results

MAX_STEPS, MAX_COVARIATES = 3, 3
CLINICAL = re.compile(r"(?i)(?<![a-z])(age|stage|grade)(?![a-z])")


class Step(NamedTuple):
    """A sentence, any `lines` for the dataset's entry in the config, and any section to read."""

    text: str
    lines: str = ""
    section: str = ""


def next_steps(run: Results) -> list[Step]:
    """The few most useful things to do."""
    return list(islice(_steps(run), MAX_STEPS))


def _lines(**keys: Any) -> str:
    """One line of YAML for each key, with any awkward text quoted."""
    style: dict[str, Any] = {"width": math.inf, "sort_keys": False, "allow_unicode": True}
    return yaml.safe_dump(keys, default_flow_style=True, **style).strip()[1:-1]


def _steps(run: Results) -> Iterator[Step]:
    if run.choice.too_few:
        yield Step("Add samples: each group needs at least three independent ones.")
    if not run.explained:
        yield Step("Treat the samples as one group, and report no subtypes.")
        yield Step("If you expected groups, check what was done to the input.", section="input")
        return
    if run.level.warnings:
        yield Step("Settle the warnings below before you interpret the groups.")
    if run.verdict is None:
        # A whole `protocols` line would replace the settings that the dataset already has there.
        yield Step("Test whether groups exist: add `null_replicates: 99` to this protocol.")
    elif run.verdict == "none":
        yield Step("Do not report these groups as subtypes.")
    else:
        yield from _naming(run)
        yield from _further_evidence(run)
        yield Step("Write it up, from the methods paragraph.", section="methods")


def _naming(run: Results) -> Iterator[Step]:
    programs = run.program_summary
    if run.k == 1 and len(programs):
        if not programs["name"].fillna("").astype(bool).any():
            genes = run.program_markers.head(2)
            names = {"My name": genes["symbol"].replace("", None).fillna(genes["gene"]).tolist()}
            yield Step("Read the programs, and name them.", _lines(program_names=names), "programs")
    elif len(unnamed := run.clusters[run.clusters["name"].fillna("") == ""]):
        cluster, group = unnamed[["cluster", "id"]].iloc[0]
        text = f"Read the markers, and name each group, as here for cluster {cluster}."
        given = run.study.model_dump(exclude_defaults=True).get("names", {})
        yield Step(text, _lines(names=given | {"My name": {"id": group}}), "markers")


def _further_evidence(run: Results) -> Iterator[Step]:
    study = run.study
    if not run.validations:
        cohort = {"my_cohort": {"expression": "other.tsv"}}
        yield Step("See whether they recur in another cohort.", _lines(validate=cohort))
    confounders = [name for tests in run.endpoints for name in tests.confounders]
    filled = run.sheet.dropna(axis=1, how="all")
    usual = [name for name in filled if name in confounders or CLINICAL.search(name)]
    if usual and study.endpoints and not any(end.adjust for end in study.endpoints.values()):
        ends = {
            name: end.model_dump(exclude_defaults=True) | {"adjust": usual[:MAX_COVARIATES]}
            for name, end in study.endpoints.items()
        }
        lines = _lines(survival=ends["survival"] if list(ends) == ["survival"] else ends)
        yield Step("Adjust survival for the clinical columns.", lines)
    if not study.gene_sets:
        yield Step("Find their pathways, with a file of gene sets.", _lines(gene_sets="sets.gmt"))
    if not study.endpoints:
        lines = _lines(survival={"time": "months", "event": "status"})
        yield Step("Compare survival, if the sample sheet has follow-up.", lines)

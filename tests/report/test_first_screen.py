"""What a report says first: each level's verdict, the programs, and the next steps."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import yaml
from matplotlib.colors import to_rgb

import kvote
from builders import planted
from kvote.explain.names import cluster_tables
from kvote.report.headline import belief, certainty, program_survival
from kvote.report.index import write_index
from kvote.report.methods import classified_origin, methods_paragraph, references
from kvote.report.steps import _steps
from kvote.settings.config import Entry
from report.studies import QUICK


def test_each_level_has_the_verdict_of_its_own_splits(study):
    run = replace(study.run, validations={})
    other = next(k for k in run.choice.levels if k != run.best_k)
    tree = run.tree.copy()
    parents = tree.loc[tree["level"] == run.choice.levels.index(other) + 1, "parent"]
    tree.loc[tree["group"].isin(parents), "verdict"] = "continuous"
    run = replace(run, tree=tree)
    assert belief(run).word.startswith("Yes")
    assert belief(run.at(other)).word in ("Only some", "Not as distinct groups")


@pytest.mark.parametrize(
    ("own", "rival", "fragile", "word"),
    [(0.95, 0.03, False, "Sure"), (0.6, 0.2, False, "Fairly sure"), (0.6, 0.2, True, "Unsure")],
)
def test_the_number_comes_with_its_runner_up(study, own, rival, fragile, word):
    votes = {"best_k": 3, "runner_up": 5, "mean_votes": {"3": own, "5": rival}, "fragile": fragile}
    assert certainty(replace(study.run.choice, **votes)) == (
        f"{word}: 3 groups have {own:.0%} of the vote, and the runner-up, 5, has {rival:.0%}."
    )


def test_a_program_that_predicts_survival_says_which_way(gradient):
    run = gradient.run
    lives_longer = run.programs["P1"].corr(run.sheet["time"].astype(float), "spearman") > 0
    way = "better" if lives_longer else "worse"
    assert program_survival(run) == f"Survival is {way} with a high P1."


def test_every_line_to_paste_is_a_setting_and_none_repeats_what_was_done(study, gradient):
    for run, expected in (
        (study.run, {"names"}),
        (gradient.run, {"program_names", "validate", "gene_sets"}),
    ):
        keys = yaml.safe_load("\n".join(step.lines for step in _steps(run)))
        assert set(keys) == expected
        Entry.checked({"expression": "matrix.tsv"} | keys)


def test_no_line_to_paste_replaces_a_datasets_protocols():
    *_, step = _steps(kvote.discover(planted([10, 10])[0], null_replicates=0, **QUICK))
    assert "`null_replicates: 99`" in step.text and not step.lines


def test_the_methods_admit_that_classified_samples_were_clustered(study):
    run = study.run
    calls = run.classified
    reused = calls.assign(sample=[*run.labels.index[:5], *calls["sample"][5:]])
    run = replace(run, by_level={run.best_k: replace(run.level, classified=reused)})
    assert "16 samples, of which 5 had taken part" in classified_origin(run)


def test_a_protocol_cites_its_paper():
    run = kvote.discover(planted([10, 10])[0], extends="raza2014")
    paragraph = methods_paragraph(run)
    assert "(Raza 2014)" in paragraph and "Raza K (2014)" in " ".join(references(run, paragraph))


@pytest.mark.parametrize("headline", [2, 13])
def test_thirteen_clusters_can_be_told_apart(headline):
    fine = np.arange(130) // 10 + 1
    tables = cluster_tables(pd.DataFrame({2: 1 + (fine > 11), 13: fine}).rename(str), headline)
    colours = np.array([to_rgb(colour) for colour in tables[13]["colour"]])
    assert min(np.linalg.norm(one - other) for one, other in combinations(colours, 2)) > 0.15
    assert set(tables[2]["colour"]) < set(tables[13]["colour"])


def test_the_index_shows_survival_and_validation(study, results, tmp_path):
    (tmp_path / "datasets").symlink_to(results / "datasets")
    write_index(tmp_path, {"study": {"protocols": ["discover"]}})
    page, k = (tmp_path / "index.html").read_text(encoding="utf-8"), study.run.best_k
    assert f"Validation in second.cohort: {k} of {k} recur" in page and "Survival differs" in page

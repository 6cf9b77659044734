"""Sheets that invite a wrong statement about survival."""

import numpy as np
import pandas as pd
import pytest

import kvote
from builders import planted
from kvote.report.headline import survival_finding
from places import CASES

PLAIN = {"k": 2, "null_replicates": 0, "algorithms": ["kmeans"], "indices": ["silhouette"]}
VALUES, GROUPS = planted([60, 60], genes=60)
SURVIVAL = {"time": "months", "event": "died"}


def patients(hazards):
    rng = np.random.default_rng(0)
    death, leaving = rng.exponential(40 / hazards) + 1, rng.uniform(30, 120, len(hazards))
    columns = {"months": np.minimum(death, leaving).round(1), "died": (death < leaving) * 1}
    return pd.DataFrame(columns, VALUES.index)


def analyse(sheet, survival=SURVIVAL, **settings):
    return kvote.discover(VALUES, samples=sheet, survival=survival, **PLAIN | settings)


def test_another_time_changes_nothing_about_the_named_one():
    sheet = patients(np.ones(120)).rename(columns={"months": "follow_up_months"})
    earlier = (sheet["follow_up_months"] * np.where(GROUPS, 0.3, 0.8)).where(sheet["died"] == 1)
    named = SURVIVAL | {"time": "follow_up_months"}
    alone, beside = (
        analyse(table, named) for table in (sheet, sheet.assign(months_to_recurrence=earlier))
    )
    assert alone.survival_tests == beside.survival_tests
    assert "months_to_recurrence" not in set(beside.associations["column"])


def test_a_completed_time_is_a_warning():
    sheet = patients(np.ones(120))
    sheet["months_to_death"] = sheet["months"].where(sheet["died"] == 1)
    sheet["months_to_last_contact"] = sheet.pop("months").where(sheet["died"] == 0)
    found = analyse(sheet, SURVIVAL | {"time": "months_to_death"})
    assert found.survival_tests.cox_samples == 120
    assert "taken from 'months_to_last_contact'" in found.warnings[0]


def test_a_code_for_an_unknown_age_is_no_age():
    age = (55 + 12 * GROUPS.to_numpy() + np.random.default_rng(1).normal(0, 7, 120)).round()
    sheet, adjusted = patients(np.exp(0.08 * (age - 60))), SURVIVAL | {"adjust": ["age"]}
    blank, coded = (
        analyse(sheet.assign(age=np.r_[gap, gap, age[2:]]), adjusted) for gap in (np.nan, -999)
    )
    assert blank.survival_tests == coded.survival_tests


def test_losing_patients_does_not_pass_for_confounding():
    sheet = patients(np.where(GROUPS, 2.5, 1))
    is_known = (sheet["months"] - 20).abs() < 3  # so alike that they cannot differ
    sheet["weight"] = np.where(is_known, np.random.default_rng(1).normal(70, 9, 120), np.nan)
    tests = analyse(sheet, SURVIVAL | {"adjust": ["weight"]}).survival_tests
    assert tests.p_value < 0.05 < min(tests.complete_p_value, tests.adjusted_p_value)
    assert f"to judge by allowing for weight in {is_known.sum()} patients" in survival_finding(
        tests, {}
    )


@pytest.mark.parametrize(
    ("name", "classes", "is_confounder"),
    [
        ("PAM50", ["a", "b"], False),
        ("Verhaak", ["Proneural", "Classical"], False),
        ("histological_subtype", ["ductal", "lobular"], True),
    ],
)
def test_another_tools_subtypes_are_no_confounder(name, classes, is_confounder):
    calls = GROUPS.to_numpy() ^ (np.arange(120) % 10 == 0)
    sheet = patients(np.where(calls, 3, 1)).assign(**{name: np.array(classes)[calls]})
    assert analyse(sheet).survival_tests.confounders == [name] * is_confounder


def test_only_the_subset_is_counted_as_lacking_follow_up():
    sheet = patients(np.ones(120)).assign(arm=["a", "b"] * 60)
    sheet.iloc[[0, 1, 3, 5], 0] = np.nan
    notes = analyse(sheet, subset={"arm": ["a"]}).survival_tests.notes
    assert "Samples left out for lack of a time or an event: 1." in notes


@pytest.mark.parametrize(
    ("time", "event"),
    [
        ("os_months", "os_status"),
        ("OS.time", "OS"),
        ("days_to_death", "vital_status"),
        ("time", "event"),
    ],
)
def test_follow_up_is_not_tested_as_plain_numbers(time, event):
    sheet = patients(np.ones(120)).set_axis([time, event], axis=1).assign(age_years=range(120))
    found = analyse(sheet, None)
    assert found.associations["column"].tolist() == ["age_years"]
    assert f"`survival: {{time: {time!r}, event: {event!r}}}`" in found.warnings[0]


def test_a_time_course_is_no_follow_up():
    sheet = pd.DataFrame({"time": range(120), "status": ["case", "control"] * 60}, VALUES.index)
    assert set(analyse(sheet, None).associations["column"]) == {"time", "status"}


def test_a_patient_with_several_samples_counts_once():
    folder = CASES.parent / "reported" / "survival-patient-counted-twice"
    survival = {"time": "OS.time", "event": "OS"}
    found = kvote.discover(
        folder / "matrix.tsv", samples=folder / "sheet.tsv", survival=survival, **PLAIN
    )
    assert found.survival_tests.cox_samples == 30
    assert found.survival_tests.p_value == pytest.approx(0.16, abs=0.02)
    assert "`subject: _PATIENT`" in " ".join(found.warnings)

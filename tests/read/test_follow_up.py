"""Survival times and events, as people write them."""

import pytest

from kvote import InputError
from kvote.read.follow_up import read_follow_up
from kvote.read.grid import as_text
from kvote.read.sheet import sample_frame


def sheet(**columns):
    ids = [f"s{n}" for n in range(len(next(iter(columns.values()))))]
    return sample_frame([(name, as_text(cells)) for name, cells in columns.items()], ids)[0]


def read(times, events, name="status"):
    return read_follow_up(sheet(**{"months": times, name: events}), "months", name)


@pytest.mark.parametrize(
    "events",
    [
        ["1", "0"],
        ["1.0", "0.0"],
        ["TRUE", "false"],
        ["Dead", " alive"],
        ["1:DECEASED", "0:LIVING"],
        ["1:Recurred/Progressed", "0:DiseaseFree"],
        ["1:DEAD WITH TUMOR", "0:ALIVE OR DEAD TUMOR FREE"],
        ["relapse", "non-relapse"],
        ["Dead of disease", "NED"],
        ["1 (dead)", "Alive with tumor"],
    ],
)
def test_events_as_people_spell_them(events):
    table, notes = read(["1,5", "20"], events)
    assert table.to_dict("list") == {"time": [1.5, 20], "event": [1, 0]}
    assert f"{events[0]} as an event" in notes[0]


def test_samples_without_follow_up_are_counted():
    table, notes = read(["1", "NA", "3", "4"], ["1", "0", None, "unknown"])
    assert len(table) == 1
    assert notes[1].endswith(": 3.")


@pytest.mark.parametrize(
    ("times", "events", "name", "named"),
    [
        (["1", "2"], ["1", "2"], "status", "'2'"),
        (["1", "2"], ["1", "0"], "censored", "'censored'"),
        (["1", "2"], ["dead", "lost"], "status", "'lost'"),
        (["1", "2"], ["dead", "alive/dead"], "status", "'alive/dead'"),
        (["-1", "-2"], ["1", "0"], "status", "negative"),
        (["1", "2 years"], ["1", "0"], "status", "'2 years'"),
        (["1,200", "3,300"], ["1", "0"], "status", "'1,200'"),
        (["NA", "3"], ["1", "NA"], "status", "No sample"),
    ],
)
def test_doubtful_coding_is_refused(times, events, name, named):
    with pytest.raises(InputError, match=named):
        read(times, events, name)


@pytest.mark.parametrize(
    ("name", "events"),
    [
        ("dfs event (0:censored, 1:relapse)", "10"),
        ("censor (1=censored)", "01"),
        ("status (alive=1, dead=2)", "21"),
    ],
)
def test_a_name_can_explain_the_codes(name, events):
    assert read(["1", "2"], list(events), name)[0]["event"].tolist() == [1, 0]


GDC = {
    "vital_status": ["Dead"] * 4 + ["Alive"] * 4 + ["Not Reported"],
    "days_to_birth": [-20000] * 9,
    "age_at_diagnosis": [20000] * 9,
    "year_of_death": [2010] * 4 + ["'--"] * 5,
    "days_to_diagnosis": [0] * 9,
    "days_to_death": [10, 20, 30, 40] + ["'--"] * 5,
    "days_to_last_follow_up": [5, "'--", 30, 0, 50, 60, 70, 80, 90],
}


@pytest.mark.parametrize("time", ["days_to_death", "days_to_last_follow_up"])
def test_either_half_of_a_split_time_gives_the_whole(time):
    table, _ = read_follow_up(sheet(**GDC), time, "vital_status")
    assert table["time"].tolist() == [10, 20, 30, 40, 50, 60, 70, 80]
    assert len(table.attrs["columns"]) == 3


def test_a_partner_in_another_unit_is_not_used():
    samples = sheet(**GDC).rename(columns={"days_to_last_follow_up": "follow_up_months"})
    with pytest.raises(InputError, match="empty for 4 of the 4 samples without an event"):
        read_follow_up(samples, "days_to_death", "vital_status")


def test_a_time_without_gaps_is_used_as_named():
    samples = sheet(**GDC | {"days_to_last_follow_up": [5, 6, 30, 0, 50, 60, 70, 80, 90]})
    table, _ = read_follow_up(samples, "days_to_last_follow_up", "vital_status")
    assert table["time"].tolist() == [5, 6, 30, 0, 50, 60, 70, 80]
    assert "'days_to_death' puts some events later" in table.attrs["warnings"][0]


def test_the_time_of_another_event_fills_no_gap():
    samples = sheet(**GDC).rename(columns={"days_to_death": "days_to_recurrence"})
    table, _ = read_follow_up(samples, "days_to_last_follow_up", "vital_status")
    assert table["time"].tolist() == [5, 30, 0, 50, 60, 70, 80]


@pytest.mark.parametrize(
    ("cells", "missing"),
    [
        *(([45, 50, 52, 61, 70, 88, code], 1) for code in (-999, "-999.0", -99, -9, -1, 999, 9999)),
        ([45, 50, 52, 61, 70, 88, 998, 999, -999], 3),
        ([1, 2, 3, 99], 1),
        (["early", "late", -999], 1),
        ([45, 50, 52, 61, 70, 88, 99], 0),
        ([10, 400, 999, 1500], 0),
        ([-1, 0, 1, 2], 0),
        ([-20000, -15000, -9999, -12000], 0),
    ],
)
def test_codes_for_missing_lie_far_from_the_other_values(cells, missing):
    assert sheet(column=cells)["column"].isna().sum() == missing
